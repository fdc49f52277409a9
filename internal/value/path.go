package value

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// Path leads into a value. The empty Path is the value itself.
type Path []Step

// Step is a member's name. One made of digits also indexes a list, and so does
// -1, for the last item.
type Step struct {
	Name *Name
	// Index is a position in a list, or one of the constants below.
	Index int
}

// What a step that is not a position has for its Index.
const (
	ByName = -1 - iota
	Last
	// ToResponse is the first step of a path that begins with $response.
	ToResponse
)

// Key returns the path to one member.
func Key(name string) Path { return Path{{NewName(name), ByName}} }

// ExactKey is [Key] for a name that matches no other spelling.
func ExactKey(name string) Path { return Path{{&Name{spellings: []string{name}}, ByName}} }

// InList reports whether the step can lead into a list.
func (s Step) InList() bool { return s.Index >= 0 || s.Index == Last }

// InResponse reports whether the path begins with $response.
func (p Path) InResponse() bool { return len(p) > 0 && p[0].Index == ToResponse }

// HasPrefix reports whether p begins with the steps of prefix, in any spelling.
func (p Path) HasPrefix(prefix Path) bool {
	return len(p) >= len(prefix) && slices.EqualFunc(p[:len(prefix)], prefix, func(a, b Step) bool {
		return slices.Contains(a.Name.spellings, b.Name.String())
	})
}

// ParsePath reads a dotted path such as "address.lines.0".
func ParsePath(text string) (Path, error) {
	if text == "" {
		return nil, nil
	}
	var path Path
	for name := range strings.SplitSeq(text, ".") {
		if name == "" || strings.ContainsAny(name, "[]{}") {
			return nil, fmt.Errorf("%q is not a path; write names and list positions with dots between them, as in items.0.id", text)
		}
		index, err := strconv.Atoi(name)
		switch {
		case name == "-1":
			index = Last
		case name == "$response" && path == nil:
			index = ToResponse
		case err != nil || index < 0:
			index = ByName
		}
		if len(path) == 2 && path.InResponse() && path[1].Name.String() == "headers" {
			name = strings.ToLower(name)
		}
		path = append(path, Step{NewName(name), index})
	}
	return path, nil
}

func (p Path) String() string {
	names := make([]string, len(p))
	for i, step := range p {
		names[i] = step.Name.String()
	}
	return strings.Join(names, ".")
}

// At returns what lies at path, or Absent.
func (v Value) At(path Path) Value {
	for _, step := range path {
		switch {
		case step.Index == ToResponse && v.doc != nil:
			v = v.doc.Response
		case step.InList() && v.form() == formList:
			v = v.Index(step.Index)
		default:
			v = v.Get(step.Name)
		}
	}
	return v
}

// Follow is [Value.At] for a path that must make sense: it is an error to meet a
// scalar, or a list where the path has a name, before the path's end.
func (v Value) Follow(path Path) (Value, error) {
	for i, step := range path {
		if step.Index != ToResponse && (v.IsScalar() || v.form() == formList && !step.InList()) {
			return Value{}, fmt.Errorf("%q was looked for in %s", path[i:].String(), v.Kind())
		}
		v = v.At(path[i : i+1])
	}
	return v, nil
}

// HasAt is [Value.Has] for the last step of a path, which must not be empty.
func (v Value) HasAt(path Path) bool {
	last := len(path) - 1
	if v = v.At(path[:last]); v.form() == formList {
		return !v.At(path[last:]).IsNil()
	}
	return v.Has(path[last].Name)
}
