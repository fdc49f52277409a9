package protobuf

import (
	"math"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/breakwater-graphql/breakwater/internal/value"
)

// field is what the reader and the writer need of a field's descriptor.
type field struct {
	descriptor protoreflect.FieldDescriptor
	number     protowire.Number
	kind       protoreflect.Kind
	wireType   protowire.Type // of one value, unpacked
	repeated   bool           // a list or a map
	isMap      bool
	implicit   bool // no presence: zero is the same as unset
	strictUTF8 bool
	// mask has the bits of a value on the wire that count.
	mask uint64
	// bit marks the field in a set of those seen. The cases of a oneof share
	// one, and so may other fields of a wide message.
	bit uint64

	member  *value.Member
	message *Message
	enum    *enum
	rivals  []*field // the other cases of its oneof
}

// payloadKind is the bytes inside an Any, which wait there to be decoded.
const payloadKind protoreflect.Kind = -1

func (c *Codecs) compileField(fd protoreflect.FieldDescriptor) *field {
	f := &field{
		descriptor: fd,
		number:     fd.Number(),
		kind:       fd.Kind(),
		wireType:   wireTypeOf(fd.Kind()),
		repeated:   fd.Cardinality() == protoreflect.Repeated,
		isMap:      fd.IsMap(),
		strictUTF8: checksUTF8(fd),
		mask:       math.MaxUint64,
		bit:        bitOf(fd),
	}
	f.implicit = !f.repeated && !fd.HasPresence()
	switch f.kind {
	case protoreflect.MessageKind, protoreflect.GroupKind:
		f.message = c.compile(fd.Message())
	case protoreflect.EnumKind:
		f.enum, f.mask = c.compileEnum(fd.Enum()), math.MaxUint32
	case protoreflect.Int32Kind, protoreflect.Sint32Kind, protoreflect.Uint32Kind:
		f.mask = math.MaxUint32
	default:
	}
	if fd.FullName() == "google.protobuf.Any.value" {
		f.kind = payloadKind
	}
	return f
}

func bitOf(fd protoreflect.FieldDescriptor) uint64 { return 1 << (fd.Index() % 64) }

func wireTypeOf(kind protoreflect.Kind) protowire.Type {
	switch kind {
	case protoreflect.Fixed32Kind, protoreflect.Sfixed32Kind, protoreflect.FloatKind:
		return protowire.Fixed32Type
	case protoreflect.Fixed64Kind, protoreflect.Sfixed64Kind, protoreflect.DoubleKind:
		return protowire.Fixed64Type
	case protoreflect.StringKind, protoreflect.BytesKind, protoreflect.MessageKind:
		return protowire.BytesType
	case protoreflect.GroupKind:
		return protowire.StartGroupType
	default:
		return protowire.VarintType
	}
}

func checksUTF8(fd protoreflect.FieldDescriptor) bool {
	// protoreflect has no method for an edition's utf8_validation feature.
	if feature, ok := fd.(interface{ EnforceUTF8() bool }); ok && fd.Syntax() == protoreflect.Editions {
		return feature.EnforceUTF8()
	}
	return fd.Syntax() == protoreflect.Proto3
}

// isNumeric reports whether a list of f's values can be packed.
func (f *field) isNumeric() bool {
	return f.wireType != protowire.BytesType && f.wireType != protowire.StartGroupType
}

// takesNull reports whether null is a value of f's type, and not its absence.
func (f *field) takesNull() bool {
	return f.message != nil && f.message.form == formValue || f.enum != nil && f.enum.isNull
}

// unset returns what a record gives for f when nothing arrived.
func (f *field) unset(doc *value.Doc) value.Value {
	switch {
	case f.isMap:
		return value.EmptyObject()
	case f.repeated:
		return value.EmptyList()
	case f.implicit:
		return f.zero(doc)
	}
	return value.Value{}
}

// zero adds the zero value of a scalar field.
func (f *field) zero(doc *value.Doc) value.Value {
	switch {
	case f.enum != nil:
		return f.enum.read(doc, f.enum.first)
	case f.isNumeric():
		return f.readNumeric(doc, 0)
	}
	return doc.Span(0, 0)
}
