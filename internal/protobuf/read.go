package protobuf

import (
	"encoding/base64"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"unicode/utf8"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/breakwater-graphql/breakwater/internal/value"
)

var errTooDeep = errors.New("messages are nested too deeply")

// Read checks and indexes the message in doc.Bytes, and sets doc.Root.
//
// A value that has no JSON form, such as a Timestamp past the year 9999, is a
// null with a [value.Failure], so that it fails only where it is used. Extensions
// are skipped like unknown fields, and a missing required field is absent.
func (m *Message) Read(doc *value.Doc) error {
	r := m.codecs.readers.Get().(*reader)
	r.doc, r.wire = doc, doc.Bytes
	root := r.newRecord(m, 0)
	err := r.whole(m, root, 0, len(r.wire), 0)
	if err == nil {
		r.finishFrom(0)
		doc.Root = root
	}
	r.dropFrom(0)
	r.doc, r.wire = nil, nil
	m.codecs.readers.Put(r)
	return err
}

// reader first reads every message as a record, and every map as a list of
// entries. Only when no later bytes can be merged into them does it give maps
// and well-known types their JSON forms.
//
// Its methods take the offset to read at, and return the offset after what they
// read, or -1 with err set.
type reader struct {
	doc *value.Doc
	// wire stays as it is when doc.Bytes grows.
	wire       []byte
	err        error
	unfinished []unfinished
	entries    []mapEntry
}

func (r *reader) fail(err error) int {
	r.err = err
	return -1
}

func (r *reader) malformed(m *Message, at int) int {
	return r.fail(fmt.Errorf("%s is malformed near byte %d", m.descriptor.FullName(), at))
}

func (r *reader) newRecord(m *Message, depth int) value.Value {
	record := r.doc.Record(&m.shape)
	if m.form != formOrdinary {
		r.unfinished = append(r.unfinished, unfinished{record, m, depth})
	}
	return record
}

// whole reads wire[start:end] into a record that holds no field yet.
func (r *reader) whole(m *Message, record value.Value, start, end, depth int) error {
	if r.fields(m, record, r.wire[:end], start, scope{depth: depth}) < 0 {
		return r.err
	}
	return nil
}

// scope is the setting in which a message's fields are read.
type scope struct {
	// seen has the bit of each field that the record may hold already.
	seen  uint64
	depth int
	// endTag closes a group. Other messages end with their bytes, and have 0.
	endTag uint64
}

func (r *reader) fields(m *Message, record value.Value, wire []byte, i int, s scope) int {
	if s.depth >= protowire.DefaultRecursionLimit {
		return r.fail(errTooDeep)
	}
	var list value.Value
	var listed *field // whose list that is
	for i < len(wire) {
		at := i
		tag := uint64(wire[i])
		if i++; tag >= 0x80 {
			if tag, i = consume(wire, at, protowire.VarintType); i < 0 {
				return r.malformed(m, at)
			}
		}
		f, wireType := m.tagged(tag), protowire.Type(tag&7)
		if f == nil || wireType != f.wireType && (wireType != protowire.BytesType || !f.repeated || !f.isNumeric()) {
			if tag == s.endTag && tag != 0 {
				return i
			}
			if i = skip(wire, i, tag); i < 0 {
				return r.malformed(m, at)
			}
			continue
		}

		var bits uint64 // a number, or the length of what starts at i
		if i < len(wire) && wire[i] < 0x80 && wireType&^protowire.BytesType == protowire.VarintType {
			bits, i = uint64(wire[i]), i+1
		} else if bits, i = consume(wire, i, wireType); i < 0 {
			return r.malformed(m, at)
		}
		start := i
		if wireType == protowire.BytesType {
			if bits > uint64(len(wire)-i) {
				return r.malformed(m, at)
			}
			i += int(bits)
		}

		packed := wireType != f.wireType
		if packed && bits == 0 {
			continue
		}
		var item value.Value
		again := s.seen&f.bit != 0
		s.seen |= f.bit
		switch {
		case f.repeated && f != listed:
			list, listed = r.listOf(f, record, again), f
		case !f.repeated && again:
			item = f.makeRoom(record)
		}
		isNew := item == value.Value{}

		switch {
		case packed:
			if !r.packed(f, list, wire[:i], start) {
				return r.malformed(m, at)
			}
			continue
		case f.message != nil:
			inner, within := scope{seen: math.MaxUint64, depth: s.depth + 1}, wire[:i]
			if isNew {
				item, inner.seen = r.newRecord(f.message, inner.depth), 0
			}
			if wireType == protowire.StartGroupType {
				inner.endTag, within = protowire.EncodeTag(f.number, protowire.EndGroupType), wire
			}
			if i = r.fields(f.message, item, within, start, inner); i < 0 {
				return i
			}
		case f.implicit && bits&f.mask == 0:
			continue
		case wireType != protowire.BytesType:
			item = f.readNumeric(r.doc, bits)
		case f.kind == protoreflect.StringKind && utf8.Valid(wire[start:i]):
			item = r.doc.Span(start, i)
		case f.kind == protoreflect.StringKind && f.strictUTF8:
			return r.fail(fmt.Errorf("%s is not valid UTF-8", f.descriptor.FullName()))
		default:
			item = r.binary(f, start, i)
		}

		if f.repeated {
			list.Append(item)
		} else if isNew {
			record.Put(f.member, item)
		}
	}
	if s.endTag != 0 {
		return r.malformed(m, i)
	}
	return i
}

// makeRoom removes from record what another value of f replaces. A message is
// merged instead, so it is returned.
func (f *field) makeRoom(record value.Value) value.Value {
	for _, rival := range f.rivals {
		record.Delete(rival.member)
	}
	if f.message != nil {
		return record.Stored(f.member)
	}
	record.Delete(f.member)
	return value.Value{}
}

func (r *reader) listOf(f *field, record value.Value, mayExist bool) value.Value {
	if mayExist {
		if list := record.Stored(f.member); !list.IsNil() {
			return list
		}
	}
	list := r.doc.List()
	record.Put(f.member, list)
	if f.isMap {
		r.unfinished = append(r.unfinished, unfinished{value: list, message: f.message})
	}
	return list
}

func (r *reader) packed(f *field, list value.Value, wire []byte, i int) bool {
	for i < len(wire) {
		var bits uint64
		if bits, i = consume(wire, i, f.wireType); i < 0 {
			return false
		}
		list.Append(f.readNumeric(r.doc, bits))
	}
	return true
}

// binary adds wire[start:end], which is not text as it stands.
func (r *reader) binary(f *field, start, end int) value.Value {
	switch f.kind {
	case payloadKind:
		return r.doc.Int(int64(start)<<32 | int64(end))
	case protoreflect.StringKind:
		return r.doc.String(string([]rune(string(r.wire[start:end]))))
	default:
		return r.base64(start, end)
	}
}

func (r *reader) base64(start, end int) value.Value {
	return r.text(base64.StdEncoding.AppendEncode(r.doc.Bytes, r.wire[start:end]))
}

// text adds the string that has been appended to doc.Bytes to make grown.
func (r *reader) text(grown []byte) value.Value {
	start := len(r.doc.Bytes)
	r.doc.Bytes = grown
	return r.doc.Span(start, len(grown))
}

// consume reads the number or length at wire[i]. A group has neither.
func consume(wire []byte, i int, wireType protowire.Type) (bits uint64, next int) {
	rest := wire[i:]
	switch wireType {
	case protowire.StartGroupType:
		return 0, i
	case protowire.Fixed32Type:
		if len(rest) >= 4 {
			return uint64(binary.LittleEndian.Uint32(rest)), i + 4
		}
	case protowire.Fixed64Type:
		if len(rest) >= 8 {
			return binary.LittleEndian.Uint64(rest), i + 8
		}
	default:
		if bits, n := protowire.ConsumeVarint(rest); n > 0 {
			return bits, i + n
		}
	}
	return 0, -1
}

// skip passes over the value of an unknown field.
func skip(wire []byte, i int, tag uint64) int {
	number, wireType := protowire.DecodeTag(tag)
	n := protowire.ConsumeFieldValue(number, wireType, wire[i:])
	if n < 0 || !number.IsValid() {
		return -1
	}
	return i + n
}
