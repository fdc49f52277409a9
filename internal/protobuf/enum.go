package protobuf

import (
	"strings"

	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/breakwater-graphql/breakwater/internal/value"
)

type enum struct {
	names map[int32]enumName
	// numbers has each name as declared, and without its type prefix.
	numbers map[string]int32
	// prefixes are the type's name and, if it is nested, that after its
	// message's: in upper case, without underscores.
	prefixes []string
	first    int32
	closed   bool
	isNull   bool // google.protobuf.NullValue
}

type enumName struct {
	text      string
	prefixLen int
}

func (c *Codecs) compileEnum(ed protoreflect.EnumDescriptor) *enum {
	if e := c.enums[ed.FullName()]; e != nil {
		return e
	}
	values := ed.Values()
	e := &enum{
		names:    make(map[int32]enumName, values.Len()),
		numbers:  make(map[string]int32, 2*values.Len()),
		prefixes: []string{squeeze(ed.Name())},
		first:    int32(values.Get(0).Number()),
		closed:   ed.IsClosed(),
		isNull:   ed.FullName() == "google.protobuf.NullValue",
	}
	if parent, ok := ed.Parent().(protoreflect.MessageDescriptor); ok {
		e.prefixes = append(e.prefixes, squeeze(parent.Name()+ed.Name()))
	}
	for i := range values.Len() {
		name, number := string(values.Get(i).Name()), int32(values.Get(i).Number())
		prefixLen := e.prefixLen(name)
		if _, isAlias := e.names[number]; !isAlias {
			e.names[number] = enumName{name, prefixLen}
		}
		if _, taken := e.numbers[name[prefixLen:]]; !taken {
			e.numbers[name[prefixLen:]] = number
		}
		e.numbers[name] = number
	}
	c.enums[ed.FullName()] = e
	return e
}

func squeeze(name protoreflect.Name) string {
	return strings.ToUpper(strings.ReplaceAll(string(name), "_", ""))
}

// prefixLen measures the words at the start of name that repeat the type's
// name. What follows them must be a name too, so VERSION_2 has no prefix.
func (e *enum) prefixLen(name string) int {
	for _, prefix := range e.prefixes {
		for rest := name; ; {
			word, after, _ := strings.Cut(rest, "_")
			if after == "" || len(word) > len(prefix) || !strings.EqualFold(word, prefix[:len(word)]) {
				break
			}
			rest, prefix = after, prefix[len(word):]
			if prefix == "" && protoreflect.Name(rest).IsValid() {
				return len(name) - len(rest)
			}
		}
	}
	return 0
}

func (e *enum) read(doc *value.Doc, number int32) value.Value {
	if e.isNull {
		return doc.Null()
	}
	if name, ok := e.names[number]; ok {
		return doc.Enum(name.text, name.prefixLen)
	}
	return doc.Int(int64(number))
}

// number returns the value that v names, or spells the number of.
func (e *enum) number(v value.Value) (int32, bool) {
	if v.IsNil() {
		return 0, e.isNull
	}
	if v.Kind() == value.String {
		name := v.Text()
		if number, ok := e.numbers[string(name)]; ok {
			return number, true
		}
		// The value may carry this type's prefix, or that of the enum it came from.
		for _, short := range [][]byte{name[e.prefixLen(string(name)):], v.ShortName()} {
			if number, ok := e.numbers[string(short)]; ok {
				return number, true
			}
		}
	}
	number, ok := parseSigned(v, 32)
	_, declared := e.names[int32(number)]
	return int32(number), ok && (declared || !e.closed)
}
