package protobuf

import (
	"bytes"
	"encoding/base64"
	"encoding/binary"
	"slices"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/breakwater-graphql/breakwater/internal/value"
)

// Append appends the encoding of v to dst. Absent and null are the empty
// message. Any error is a [*FieldError], and comes with dst as it was.
func (m *Message) Append(dst []byte, v value.Value) ([]byte, error) {
	if v.Kind() == value.Absent || v.Kind() == value.Null && m.form != formValue {
		if m.form != formOrdinary {
			return dst, nil
		}
		v = value.EmptyObject()
	}
	encoded, err := m.write(dst, v)
	if err != nil {
		return dst, err
	}
	return encoded, nil
}

// given is a field that an object has set, and the key that did it.
type given struct {
	field *field
	key   []byte
}

// writeFields writes an object's members, except an Any's "@type" if inAny.
func (m *Message) writeFields(dst []byte, object value.Value, inAny bool) ([]byte, *FieldError) {
	if object.Kind() != value.Object {
		return nil, invalid("must be an object")
	}
	set := make([]given, 0, 16)
	for key, v := range object.Members() {
		f := m.named(key)
		switch {
		case inAny && string(key) == typeKey:
			continue
		case f == nil:
			return nil, invalid("is not a known field").under(string(key))
		case v.IsNil() && (f.repeated || !f.takesNull()):
			continue
		}
		for _, earlier := range set {
			if earlier.field == f || earlier.field.bit == f.bit && slices.Contains(f.rivals, earlier.field) {
				return nil, invalid("cannot be given together with " + string(earlier.key)).under(string(key))
			}
		}
		set = append(set, given{f, key})

		var err *FieldError
		if dst, err = f.write(dst, v); err != nil {
			return nil, err.under(string(key))
		}
	}
	for _, f := range m.required {
		if !slices.ContainsFunc(set, func(g given) bool { return g.field == f }) {
			return nil, invalid("is required").under(f.descriptor.JSONName())
		}
	}
	return dst, nil
}

func (f *field) write(dst []byte, v value.Value) ([]byte, *FieldError) {
	switch {
	case f.isMap:
		return f.writeMap(dst, v)
	case f.repeated && v.Kind() == value.List:
		return f.writeList(dst, v)
	}
	return f.writeTagged(dst, v)
}

func (f *field) writeList(dst []byte, list value.Value) ([]byte, *FieldError) {
	packed := f.descriptor.IsPacked() && list.Index(0).Kind() != value.Absent
	if packed {
		dst = f.open(dst)
	}
	start, position := len(dst), 0
	for item := range list.Items() {
		var err *FieldError
		switch {
		case item.IsNil() && !f.takesNull():
			err = invalid("must not be null")
		case packed:
			var bits uint64
			bits, err = f.numericBits(item)
			dst = f.appendBits(dst, bits)
		default:
			dst, err = f.writeTagged(dst, item)
		}
		if err != nil {
			return nil, err.at(position)
		}
		position++
	}
	if packed {
		dst = closeLength(dst, start)
	}
	return dst, nil
}

func (f *field) writeMap(dst []byte, object value.Value) ([]byte, *FieldError) {
	if object.Kind() != value.Object {
		return nil, invalid("must be an object")
	}
	keyField, itemField := f.message.numbered(1), f.message.numbered(2)
	keys := value.NewDoc()
	for key, item := range object.Members() {
		if item.IsNil() && !itemField.takesNull() {
			return nil, invalid("must not be null").under(string(key))
		}
		dst = f.open(dst)
		start := len(dst)
		keys.Reset()
		var err *FieldError
		if dst, err = keyField.writeTagged(dst, keys.String(string(key))); err != nil {
			return nil, invalid("has a key that " + err.Message)
		}
		if dst, err = itemField.writeTagged(dst, item); err != nil {
			return nil, err.under(string(key))
		}
		dst = closeLength(dst, start)
	}
	return dst, nil
}

// writeTagged writes one value, unless it is a zero that goes without saying.
func (f *field) writeTagged(dst []byte, v value.Value) ([]byte, *FieldError) {
	if f.isNumeric() {
		bits, err := f.numericBits(v)
		if err != nil || bits == 0 && f.implicit {
			return dst, err
		}
		return f.appendBits(protowire.AppendTag(dst, f.number, f.wireType), bits), nil
	}
	if f.wireType == protowire.StartGroupType {
		dst, err := f.message.write(protowire.AppendTag(dst, f.number, protowire.StartGroupType), v)
		return protowire.AppendTag(dst, f.number, protowire.EndGroupType), err
	}
	opened := f.open(dst)
	filled, err := f.writeContent(opened, v)
	if err != nil || len(filled) == len(opened) && f.implicit {
		return dst, err
	}
	return closeLength(filled, len(opened)), nil
}

func (f *field) writeContent(dst []byte, v value.Value) ([]byte, *FieldError) {
	switch f.kind {
	case protoreflect.MessageKind:
		return f.message.write(dst, v)
	case protoreflect.StringKind:
		return v.AppendText(dst), unless(v.Kind() == value.String || v.Kind() == value.Number, "must be a string")
	default:
		text := v.Text()
		encoding := base64.RawStdEncoding
		if bytes.ContainsAny(text, "-_") {
			encoding = base64.RawURLEncoding
		}
		dst, err := encoding.AppendDecode(dst, bytes.TrimRight(text, "="))
		return dst, unless(err == nil && v.Kind() == value.String, "must be a string in base64")
	}
}

func (f *field) appendBits(dst []byte, bits uint64) []byte {
	switch f.wireType {
	case protowire.Fixed32Type:
		return protowire.AppendFixed32(dst, uint32(bits))
	case protowire.Fixed64Type:
		return protowire.AppendFixed64(dst, bits)
	default:
		return protowire.AppendVarint(dst, bits)
	}
}

// open starts a value whose length is not known yet, and leaves a byte for it.
func (f *field) open(dst []byte) []byte {
	return append(protowire.AppendTag(dst, f.number, protowire.BytesType), 0)
}

// closeLength writes the length of dst[start:] before it.
func closeLength(dst []byte, start int) []byte {
	var room [binary.MaxVarintLen64]byte
	length := protowire.AppendVarint(room[:0], uint64(len(dst)-start))
	return slices.Replace(dst, start-1, start, length...)
}
