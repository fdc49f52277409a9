package resolvers

import (
	"net/http"
	"slices"
	"strings"

	"github.com/breakwater-graphql/breakwater/internal/engine"
	"github.com/breakwater-graphql/breakwater/internal/identity"
	"github.com/breakwater-graphql/breakwater/internal/value"
	"github.com/breakwater-graphql/breakwater/schema"
)

// scope is what a template's references read. One goroutine uses it at a time.
type scope struct {
	engine.Input
	keys, page, record value.Value
	// roots are the inputs of a GraphQL request that has no batch.
	roots []engine.Input
	// snakeCase respells the keys of templates and of input objects.
	snakeCase bool
	// messages is not nil for a gRPC call, whose masks name protobuf fields.
	messages argumentMessages
	headers  http.Header
	identity *identity.Identity
	// gap is for [scope.gapIn] alone to read.
	gap *schema.Reference
	// doc holds what evaluation builds.
	doc *value.Doc
}

var scratch, bodies value.Pool

// encodeJSON works in pooled room, since a large body would otherwise be copied
// each time that it grew.
func encodeJSON(v value.Value) []byte {
	room := bodies.Get()
	defer room.Release()
	room.Bytes = v.AppendJSON(room.Bytes)
	return slices.Clone(room.Bytes)
}

// newScope returns one whose doc the caller must release or keep.
func (s *session) newScope(input engine.Input) *scope {
	return &scope{Input: input, headers: s.headers, identity: s.identity, record: s.record, doc: scratch.Get()}
}

// evaluate gives Absent for a reference to nothing, and for a text that has one
// or a null in it. Lists and objects leave out what is absent.
func (s *scope) evaluate(template schema.Template) value.Value {
	switch t := template.(type) {
	case schema.Literal:
		return t.Value
	case *schema.Reference:
		return s.read(t)
	case schema.Text:
		return s.interpolate(t)
	case schema.List:
		list := s.doc.List()
		for _, item := range t {
			if v := s.evaluate(item); v.Kind() != value.Absent {
				list.Append(v)
			}
		}
		return list
	case schema.Object:
		object := s.doc.Object()
		for _, entry := range t {
			if v := s.evaluate(entry.Value); v.Kind() != value.Absent {
				object.Set(s.spell(entry.Name), v)
			}
		}
		return object
	}
	return value.Value{}
}

func (s *scope) read(r *schema.Reference) value.Value {
	switch r.Source {
	case schema.Args:
		return s.respell(exactlyAt(s.Args, r.Path), r.Shape)
	case schema.Mask:
		return s.mask(r)
	case schema.Claims:
		return claim(s.identity, r)
	case schema.Record:
		return s.record.At(r.Path)
	case schema.Page:
		return s.page.At(r.Path)
	case schema.Carried:
		if v := s.Carried.At(r.Path); !v.IsNil() {
			return s.respell(v, r.Shape)
		}
	case schema.Cookies:
		if text, found := cookie(s.headers, r.Path[0].Name.String()); found {
			return s.doc.String(text)
		}
	case schema.Parent:
		return s.Parent.At(r.Path)
	case schema.Keys:
		if len(r.Path) == 0 || s.keys.IsNil() {
			return s.keys
		}
		parts := s.doc.List()
		for key := range s.keys.Items() {
			parts.Append(key.At(r.Path))
		}
		return parts
	case schema.Headers:
		if values := s.headers.Values(r.Path[0].Name.String()); len(values) > 0 {
			return s.doc.String(strings.ToValidUTF8(strings.Join(values, ", "), "\uFFFD"))
		}
	}
	return value.Value{}
}

// inputKey is equal for inputs that would make the same call.
type inputKey struct {
	subquery *engine.Subquery
	// varying is from [scope.appendVarying].
	varying string
}

// appendVarying appends the values of those references that can differ between inputs.
func (s *scope) appendVarying(dst []byte, references []*schema.Reference) []byte {
	for _, r := range references {
		if r.Source.Varies() {
			v := s.read(r)
			dst = v.AppendJSON(append(dst, byte(v.Kind()))) // absent is not null
		}
	}
	return dst
}

// exactlyAt tries no other spellings, so an omitted userId never reads user_id.
func exactlyAt(v value.Value, path value.Path) value.Value {
	for _, step := range path {
		if v.Kind() == value.List {
			v = v.Index(step.Index)
		} else {
			v = v.Lookup(step.Name.String())
		}
	}
	return v
}

func (s *scope) interpolate(text schema.Text) value.Value {
	var out []byte
	for _, part := range text {
		if part.Reference == nil {
			out = append(out, part.Literal...)
			continue
		}
		v := s.read(part.Reference)
		if v.IsNil() {
			if s.takesMoreWithIt(part.Reference, text) {
				s.gap = part.Reference
			}
			return value.Value{}
		}
		out = appendPlain(out, v, ",")
	}
	return s.doc.String(string(out))
}

// gapIn runs work, which evaluates templates. It returns a reference for want of
// which work left out a text that a call needs, or nil.
func (s *scope) gapIn(work func()) *schema.Reference {
	s.gap = nil
	work()
	return s.gap
}

// takesMoreWithIt reports whether to leave out text, for want of one reference,
// would drop a value that may be all that narrows the call.
func (s *scope) takesMoreWithIt(missing *schema.Reference, text schema.Text) bool {
	isArgument := missing.Source == schema.Args || missing.Source == schema.Carried
	return slices.ContainsFunc(schema.References(text), func(r *schema.Reference) bool {
		return r.HoldsClaim || isArgument && r.Source != schema.Args && !s.read(r).IsNil()
	})
}

// appendPlain appends a value where there is room only for text: a list's items
// with separator between them, and an object as JSON.
func appendPlain(dst []byte, v value.Value, separator string) []byte {
	switch v.Kind() {
	case value.Object:
		return v.AppendJSON(dst)
	case value.List:
		gap := ""
		for item := range v.Items() {
			if !item.IsNil() {
				dst, gap = appendPlain(append(dst, gap...), item, separator), separator
			}
		}
		return dst
	default:
		return v.AppendText(dst)
	}
}
