package protobuf

import (
	"strings"

	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/durationpb"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/breakwater-graphql/breakwater/internal/value"
)

// write writes the message whose JSON form is v.
func (m *Message) write(dst []byte, v value.Value) ([]byte, *FieldError) {
	switch m.form {
	case formOrdinary:
		return m.writeFields(dst, v, false)
	case formAny:
		return m.writeAny(dst, v)
	case formTimestamp:
		return writeParsed(dst, v, new(timestamppb.Timestamp), `must be a time such as "2025-01-31T09:30:00Z"`)
	case formDuration:
		return writeParsed(dst, v, new(durationpb.Duration), `must be a duration in seconds, such as "1.5s"`)
	case formFieldMask:
		return m.writeFieldMask(dst, v)
	case formValue:
		return m.numbered(valueCase(v.Kind())).write(dst, v)
	default:
		return m.fields[0].write(dst, v)
	}
}

// valueCase is the field of google.protobuf.Value that holds a kind.
func valueCase(kind value.Kind) protowire.Number {
	return [...]protowire.Number{value.Absent: 1, value.Null: 1, value.Number: 2, value.String: 3, value.Bool: 4, value.Object: 5, value.List: 6}[kind]
}

func writeParsed(dst []byte, v value.Value, into proto.Message, complaint string) ([]byte, *FieldError) {
	err := protojson.Unmarshal(v.AppendJSON(nil), into)
	if err == nil {
		dst, err = proto.MarshalOptions{}.MarshalAppend(dst, into)
	}
	return dst, unless(err == nil, complaint)
}

// writeFieldMask takes paths with commas between them, or a list of paths.
func (m *Message) writeFieldMask(dst []byte, v value.Value) ([]byte, *FieldError) {
	const complaint = `must be field paths such as "name,address.city"`
	if v.Kind() == value.List {
		for item := range v.Items() {
			var err *FieldError
			if dst, err = m.writeFieldMask(dst, item); err != nil {
				return nil, err
			}
		}
		return dst, nil
	}
	if v.Kind() != value.String {
		return nil, invalid(complaint)
	}
	for path := range strings.FieldsFuncSeq(string(v.Text()), func(c rune) bool { return c == ',' }) {
		if path = maskPath(strings.TrimSpace(path)); !isMaskPath(path) {
			return nil, invalid(complaint)
		}
		dst = protowire.AppendString(protowire.AppendTag(dst, m.fields[0].number, protowire.BytesType), path)
	}
	return dst, nil
}

// writeAny also takes what the reader gives for a type that it does not know.
func (m *Message) writeAny(dst []byte, v value.Value) ([]byte, *FieldError) {
	if v.Kind() != value.Object || v.Len() == 0 {
		return dst, unless(v.Kind() == value.Object, "must be an object")
	}
	url := v.Lookup(typeKey)
	if url.Kind() != value.String {
		return nil, invalid("must be a type URL").under(typeKey)
	}
	urlField, payloadField := m.fields[0], m.fields[1]
	dst = protowire.AppendBytes(protowire.AppendTag(dst, urlField.number, protowire.BytesType), url.Text())
	dst = payloadField.open(dst)
	start := len(dst)

	var err *FieldError
	inner, content := m.codecs.resolve(string(url.Text())), v.Lookup(valueKey)
	isPair := content.Kind() != value.Absent && v.Len() == 2
	switch {
	case inner != nil && inner.form == formOrdinary:
		dst, err = inner.writeFields(dst, v, true)
	case inner != nil && !isPair:
		err = invalid(`must have only "@type" and "value"`)
	case inner != nil:
		if dst, err = inner.write(dst, content); err != nil {
			err = err.under(valueKey)
		}
	default:
		if dst, err = payloadField.writeContent(dst, content); err != nil || !isPair || !strings.Contains(string(url.Text()), "/") {
			err = invalid("is not a known type").under(typeKey)
		}
	}
	if err != nil {
		return nil, err
	}
	return closeLength(dst, start), nil
}
