package protobuf

import (
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"

	"github.com/breakwater-graphql/breakwater/errmap"
	"github.com/breakwater-graphql/breakwater/internal/value"
)

// Message reads and writes one type of message. It is safe for concurrent use.
type Message struct {
	codecs     *Codecs
	descriptor protoreflect.MessageDescriptor
	form       form
	shape      value.Shape
	// typeURL is the "@type" that a record has when it came in an Any.
	typeURL *value.Member
	// formless is the failure of a well-known value that has no JSON form.
	formless *errmap.Error

	fields   []*field
	required []*field
	byName   map[string]*field
	// low is indexed by field number, and high has the numbers past its end.
	low  []*field
	high map[uint64]*field
}

const maxLowNumber = 255

// compile needs c.mu. A message is known before its fields are, which is what
// ends the recursion of a type that contains itself.
func (c *Codecs) compile(md protoreflect.MessageDescriptor) *Message {
	if m := c.messages[md.FullName()]; m != nil {
		return m
	}
	form := formOf(md)
	if form != formOrdinary {
		// The special forms rely on the standard fields, whatever a copy declares.
		md = findMessage(protoregistry.GlobalFiles, md.FullName())
	}
	declared := md.Fields()
	m := &Message{codecs: c, descriptor: md, form: form, byName: make(map[string]*field, declared.Len())}
	c.messages[md.FullName()] = m
	if form != formOrdinary {
		m.formless = errmap.BadValue("", "the upstream gave a "+string(md.FullName())+" that has no JSON form")
	}

	zeros := value.NewDoc()
	for i := range declared.Len() {
		if fd := declared.Get(i); isResolved(fd) {
			m.add(c.compileField(fd), zeros)
		}
	}
	m.typeURL = m.shape.Add(typeKey, typeKey, value.Value{})
	for _, f := range m.fields {
		if oneof := f.descriptor.ContainingOneof(); oneof != nil {
			m.joinOneof(f, oneof.Fields())
		}
	}
	return m
}

func (m *Message) add(f *field, zeros *value.Doc) {
	fd := f.descriptor
	f.member = m.shape.Add(fd.JSONName(), string(fd.Name()), f.unset(zeros))
	m.fields = append(m.fields, f)
	m.byName[fd.JSONName()] = f
	if m.byName[string(fd.Name())] == nil {
		m.byName[string(fd.Name())] = f
	}
	if fd.Cardinality() == protoreflect.Required {
		m.required = append(m.required, f)
	}
	if f.number > maxLowNumber {
		if m.high == nil {
			m.high = map[uint64]*field{}
		}
		m.high[uint64(f.number)] = f
		return
	}
	for len(m.low) <= int(f.number) {
		m.low = append(m.low, nil)
	}
	m.low[f.number] = f
}

func (m *Message) joinOneof(f *field, cases protoreflect.FieldDescriptors) {
	f.bit = bitOf(cases.Get(0))
	for i := range cases.Len() {
		if rival := m.numbered(cases.Get(i).Number()); rival != nil && rival != f {
			f.rivals = append(f.rivals, rival)
		}
	}
}

func (m *Message) numbered(number protowire.Number) *field { return m.tagged(uint64(number) << 3) }

func (m *Message) tagged(tag uint64) *field {
	if number := tag >> 3; number < uint64(len(m.low)) {
		return m.low[number]
	}
	return m.high[tag>>3]
}

func (m *Message) named(key []byte) *field {
	if f := m.byName[string(key)]; f != nil {
		return f
	}
	if fd := FieldByName(m.descriptor, string(key)); fd != nil {
		return m.numbered(fd.Number())
	}
	return nil
}

// FieldByName returns the field that a key of a request or a reply stands for,
// or nil. The key may be the field's name or its JSON name, in camelCase or in
// snake_case.
func FieldByName(md protoreflect.MessageDescriptor, name string) protoreflect.FieldDescriptor {
	for _, spelling := range value.Spellings(name) {
		fd := md.Fields().ByJSONName(spelling)
		if fd == nil {
			fd = md.Fields().ByName(protoreflect.Name(spelling))
		}
		if fd != nil && isResolved(fd) {
			return fd
		}
	}
	return nil
}

// isResolved is false for a field whose type reflection could not supply. Such
// a field is treated as unknown.
func isResolved(fd protoreflect.FieldDescriptor) bool {
	switch {
	case fd.IsMap():
		return isResolved(fd.MapValue())
	case fd.Message() != nil:
		return !fd.Message().IsPlaceholder()
	case fd.Enum() != nil:
		return !fd.Enum().IsPlaceholder()
	}
	return true
}
