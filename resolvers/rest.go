package resolvers

import (
	"bytes"
	"net/http"
	"strings"

	"github.com/breakwater-graphql/breakwater/errmap"
	"github.com/breakwater-graphql/breakwater/internal/problem"
	"github.com/breakwater-graphql/breakwater/internal/value"
	"github.com/breakwater-graphql/breakwater/schema"
	"github.com/breakwater-graphql/breakwater/upstreams"
)

// restEncoder holds a binding's URL with its literals already escaped.
type restEncoder struct {
	*resolver
	path  schema.Text
	query []schema.Parameter
}

func (r *resolver) bindREST(problems *problem.List) {
	method := r.REST.Method
	e, operation := restEncoder{resolver: r}, method+" "
	for _, part := range r.REST.Path {
		if operation += part.Literal; part.Reference != nil {
			operation += "{}"
		}
		e.path = append(e.path, schema.TextPart{Literal: escapeLiteral(part.Literal, ""), Reference: part.Reference, KeepSlashes: part.KeepSlashes})
	}
	for _, p := range r.REST.Query {
		if r.upstream.SnakeCase && !p.Verbatim {
			p.Name = value.SnakeCase(p.Name)
		}
		p.Name, p.Separator = escapeLiteral(p.Name, "&=+"), escapeLiteral(p.Separator, "&=+")
		e.query = append(e.query, p)
	}
	if r.upstream.Form && !r.mayBeObject(r.REST.Body) {
		problems.Addf(r.At("body"), "%s takes forms, so the body must be an object; name its fields, as in {name: \"$args.name\"}", r.Upstream)
	}
	r.operation, _, _ = strings.Cut(operation, "?") // a query may hold a key
	r.endpoint, r.encode = r.upstream.REST.Endpoint(method), e.encode
	r.setIdempotence(method == http.MethodGet, method == http.MethodPut || method == http.MethodDelete)
}

func (r *resolver) mayBeObject(body schema.Template) bool {
	switch body := body.(type) {
	case nil, schema.Object:
		return true
	case *schema.Reference:
		t := r.schema.ArgumentType(r.Field, body)
		return body.Source != schema.Keys && (t == nil || t.Elem == nil && !r.schema.Public.Types[t.Name()].BuiltIn)
	}
	return false
}

func (e restEncoder) encode(s *scope, call *upstreams.Call) *errmap.Error {
	s.snakeCase = e.upstream.SnakeCase
	defer func() { s.snakeCase = false }()
	target := make([]byte, 0, 256)
	for _, part := range e.path {
		if target = append(target, part.Literal...); part.Reference == nil {
			continue
		}
		segments, separator := pathSegments(s.read(part.Reference), part.KeepSlashes)
		for i, segment := range segments {
			// Any of these would make the path name some other resource.
			if segment == "" || (segment == "." || segment == "..") && bytes.IndexByte(target, '?') < 0 {
				return e.invalidValue(part.Reference, "a value for the path", `must not be null, or have a segment that is empty, "." or ".."`)
			}
			if i > 0 {
				target = append(target, separator)
			}
			target = appendEscaped(target, segment)
		}
	}
	query := queryString{target: target, started: bytes.IndexByte(target, '?') >= 0}
	for _, p := range e.query {
		query.add(p.Name, p.Separator, s.evaluate(p.Value))
	}
	call.Target = string(query.target)
	// To report a write, many servers send "OK" or "Created".
	call.BodyOptional = e.write && (len(e.Select) == 0 && e.Field.Type.NamedType == "Boolean" || e.selectsStatus())
	switch body := s.evaluate(e.REST.Body); {
	case body.Kind() == value.Absent:
	case !e.upstream.Form:
		call.Body = encodeJSON(body)
	case body.Kind() == value.Object || body.IsNil():
		call.Body, call.ContentType = encodeForm(body), "application/x-www-form-urlencoded"
	default:
		return e.invalidValue(e.REST.Body, "the body", "must be an object")
	}
	return nil
}

// pathSegments returns at least one piece of a path, each to be escaped, and what
// goes between them as it is.
func pathSegments(v value.Value, keepSlashes bool) (segments []string, separator byte) {
	if keepSlashes {
		return strings.Split(string(appendPlain(nil, v, ",")), "/"), '/'
	}
	for item := range v.Items() {
		segments = append(segments, string(appendPlain(nil, item, ",")))
	}
	if segments == nil {
		segments = []string{string(appendPlain(nil, v, ","))}
	}
	return segments, ','
}
