package protobuf

import (
	"bytes"
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/known/durationpb"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/breakwater-graphql/breakwater/internal/value"
)

// unfinished is a value that has yet to be given its JSON form: the record of
// a well-known type, or a list of map entries of the type message.
type unfinished struct {
	value   value.Value
	message *Message
	depth   int
}

// finishFrom goes backwards, so that a value is finished before what holds it.
func (r *reader) finishFrom(first int) {
	for i := len(r.unfinished) - 1; i >= first; i-- {
		u := r.unfinished[i]
		form := r.jsonForm(u)
		if form.Kind() == value.Absent {
			form = r.doc.Null()
			u.value.Fail(value.Failure{Err: u.message.formless})
		}
		u.value.Become(form)
	}
}

func (r *reader) dropFrom(first int) {
	clear(r.unfinished[first:])
	r.unfinished = r.unfinished[:first]
}

// jsonForm returns Absent if the value has no JSON form.
func (r *reader) jsonForm(u unfinished) value.Value {
	m, record := u.message, u.value
	switch m.form {
	case formOrdinary:
		return r.mapObject(m, u.value)
	case formAny:
		return r.unpack(m, record, u.depth)
	case formTimestamp:
		return r.timestamp(m, record)
	case formDuration:
		return r.duration(m, record)
	case formFieldMask:
		return r.fieldMask(m, record)
	case formValue:
		if record.Stored(m.numbered(valueCase(value.Number)).member).Kind() == value.String {
			return value.Value{} // NaN or an infinity would pass for a string
		}
		for _, held := range record.Members() {
			return held
		}
		return r.doc.Null()
	default:
		return r.storedOrZero(m.fields[0], record)
	}
}

func (r *reader) storedOrZero(f *field, record value.Value) value.Value {
	switch stored := record.Stored(f.member); {
	case stored.Kind() != value.Absent:
		return stored
	case f.isMap:
		return r.doc.Object()
	case f.repeated:
		return r.doc.List()
	case f.message == nil:
		return f.zero(r.doc)
	}
	empty := r.doc.Record(&f.message.shape)
	if f.message.form == formOrdinary {
		return empty
	}
	return r.jsonForm(unfinished{value: empty, message: f.message})
}

type mapEntry struct {
	key      []byte
	item     value.Value
	position int
}

// mapObject keeps the last entry for each key. Sorting finds the repeats, and
// steadies an order that many servers shuffle.
func (r *reader) mapObject(entry *Message, list value.Value) value.Value {
	keyField, itemField := entry.numbered(1), entry.numbered(2)
	for record := range list.Items() {
		key := r.storedOrZero(keyField, record)
		if key.Kind() != value.String {
			key = r.text(key.AppendText(r.doc.Bytes))
		}
		r.entries = append(r.entries, mapEntry{key.Text(), r.storedOrZero(itemField, record), len(r.entries)})
	}
	slices.SortFunc(r.entries, func(a, b mapEntry) int {
		return cmp.Or(bytes.Compare(a.key, b.key), b.position-a.position)
	})
	object := r.doc.Object()
	for i, e := range r.entries {
		if i == 0 || !bytes.Equal(e.key, r.entries[i-1].key) {
			object.Set(string(e.key), e.item)
		}
	}
	clear(r.entries)
	r.entries = r.entries[:0]
	return object
}

// unpack decodes an Any. One that it cannot decode keeps its bytes, in base64.
func (r *reader) unpack(m *Message, record value.Value, depth int) value.Value {
	if record.Len() == 0 {
		return record
	}
	url := r.storedOrZero(m.fields[0], record)
	span := storedInt(m.fields[1], record)
	start, end := int(span>>32), int(span&math.MaxUint32)

	var content value.Value
	if inner := m.codecs.resolve(string(url.Text())); inner != nil {
		first := len(r.unfinished)
		defer r.dropFrom(first)
		decoded := r.newRecord(inner, depth+1)
		if inner.form == formOrdinary {
			decoded.Put(inner.typeURL, url)
		}
		if r.whole(inner, decoded, start, end, depth+1) == nil {
			r.finishFrom(first)
			if inner.form == formOrdinary {
				return decoded
			}
			content = decoded
		}
	}
	if content.Kind() == value.Absent {
		content = r.base64(start, end)
	}
	object := r.doc.Object()
	object.Set(typeKey, url)
	object.Set(valueKey, content)
	return object
}

func storedInt(f *field, record value.Value) int64 {
	stored := record.Stored(f.member)
	if stored.IsNil() {
		return 0
	}
	n, _ := stored.Int64() // The reader put an integer there.
	return n
}

func (r *reader) timestamp(m *Message, record value.Value) value.Value {
	seconds, nanos := storedInt(m.fields[0], record), storedInt(m.fields[1], record)
	if !(&timestamppb.Timestamp{Seconds: seconds, Nanos: int32(nanos)}).IsValid() {
		return value.Value{}
	}
	text := time.Unix(seconds, 0).UTC().AppendFormat(r.doc.Bytes, time.RFC3339)
	return r.text(append(appendFraction(text[:len(text)-len("Z")], nanos), 'Z'))
}

func (r *reader) duration(m *Message, record value.Value) value.Value {
	seconds, nanos := storedInt(m.fields[0], record), storedInt(m.fields[1], record)
	if !(&durationpb.Duration{Seconds: seconds, Nanos: int32(nanos)}).IsValid() {
		return value.Value{}
	}
	text := r.doc.Bytes
	if seconds < 0 || nanos < 0 {
		text, seconds, nanos = append(text, '-'), -seconds, -nanos
	}
	return r.text(append(appendFraction(strconv.AppendInt(text, seconds, 10), nanos), 's'))
}

// appendFraction writes 0, 3, 6 or 9 digits: the fewest that lose nothing.
func appendFraction(dst []byte, nanos int64) []byte {
	if nanos == 0 {
		return dst
	}
	// The leading 1 keeps the zeros after it, and then gives way to the point.
	for nanos += 1e9; nanos%1000 == 0; {
		nanos /= 1000
	}
	point := len(dst)
	dst = strconv.AppendInt(dst, nanos, 10)
	dst[point] = '.'
	return dst
}

func (r *reader) fieldMask(m *Message, record value.Value) value.Value {
	var paths []string
	for item := range record.Stored(m.fields[0].member).Items() {
		path := string(item.Text())
		camel := value.CamelCase(path)
		if !isMaskPath(path) || maskPath(camel) != path {
			return value.Value{}
		}
		paths = append(paths, camel)
	}
	return r.doc.String(strings.Join(paths, ","))
}

// isMaskPath allows the "*" with which many APIs mean every field.
func isMaskPath(path string) bool { return path == "*" || protoreflect.FullName(path).IsValid() }

// maskPath spells a FieldMask's path as the wire does: a capital letter stands
// for an underscore and a small one.
func maskPath(path string) string {
	var snake []byte
	for _, c := range []byte(path) {
		if 'A' <= c && c <= 'Z' {
			snake, c = append(snake, '_'), c+'a'-'A'
		}
		snake = append(snake, c)
	}
	return string(snake)
}
