package resolvers

import (
	"bytes"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"github.com/breakwater-graphql/breakwater/errmap"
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

func (r *resolver) bindREST() {
	method := r.REST.Method
	e, operation := restEncoder{resolver: r}, method+" "
	for _, part := range r.REST.Path {
		if operation += part.Literal; part.Reference != nil {
			operation += "{}"
		}
		e.path = append(e.path, schema.TextPart{Literal: escapeLiteral(part.Literal, ""), Reference: part.Reference})
	}
	for _, p := range r.REST.Query {
		p.Name, p.Separator = escapeLiteral(p.Name, "&=+"), escapeLiteral(p.Separator, "&=+")
		e.query = append(e.query, p)
	}
	r.operation, _, _ = strings.Cut(operation, "?") // a query may hold a key
	r.endpoint, r.encode = r.upstream.REST.Endpoint(method), e.encode
	r.setIdempotence(method == http.MethodGet, method == http.MethodPut || method == http.MethodDelete)
}

func (e restEncoder) encode(s *scope, call *upstreams.Call) *errmap.Error {
	target := make([]byte, 0, 256)
	for _, part := range e.path {
		if target = append(target, part.Literal...); part.Reference == nil {
			continue
		}
		text := string(appendPlain(nil, s.read(part.Reference), ","))
		// Any of these would make the path name some other resource.
		if text == "" || (text == "." || text == "..") && bytes.IndexByte(target, '?') < 0 {
			return e.invalidValue(part.Reference, "a value for the path", `must not be null, empty, "." or ".."`)
		}
		target = appendEscaped(target, text)
	}
	query := queryString{target, bytes.IndexByte(target, '?') >= 0}
	for _, p := range e.query {
		query.add(p.Name, p.Separator, s.evaluate(p.Value))
	}
	call.Target, call.ReadOnly = string(query.target), !e.write
	// To report a write, many servers send "OK" or "Created".
	call.BodyOptional = e.write && len(e.Select) == 0 && e.Field.Type.NamedType == "Boolean"
	if body := s.evaluate(e.REST.Body); body.Kind() != value.Absent {
		call.Body = body.AppendJSON(make([]byte, 0, 256))
	}
	return nil
}

type queryString struct {
	target  []byte
	started bool
}

// add takes an escaped name and separator. It leaves nulls out, repeats the name
// for a list, and writes an object's members as name[key].
func (q *queryString) add(name, separator string, v value.Value) {
	switch kind := v.Kind(); {
	case v.IsNil():
	case kind == value.Object:
		for key, member := range v.Members() {
			inner := string(appendEscaped(nil, string(key)))
			if name != "" {
				inner = name + "[" + inner + "]"
			}
			q.add(inner, separator, member)
		}
	case kind == value.List:
		index, joining := 0, false
		for item := range v.Items() {
			switch {
			case item.Kind() >= value.List:
				q.add(name+"["+strconv.Itoa(index)+"]", separator, item)
				joining = false
			case joining && !item.IsNil():
				q.target = appendEscapedText(append(q.target, separator...), item)
			case !item.IsNil():
				q.add(name, separator, item)
				joining = separator != ""
			}
			index++
		}
	default:
		lead := byte('?')
		if q.started {
			lead = '&'
		}
		q.target, q.started = appendEscapedText(append(append(append(q.target, lead), name...), '='), v), true
	}
}

func appendEscapedText(dst []byte, scalar value.Value) []byte {
	var room [64]byte
	return appendEscaped(dst, string(scalar.AppendText(room[:0])))
}

// appendEscaped leaves nothing that has a meaning in a path or a query.
func appendEscaped(dst []byte, text string) []byte {
	return append(dst, strings.ReplaceAll(url.QueryEscape(text), "+", "%20")...)
}

// escapeLiteral keeps what the schema's author wrote, escapes included, except
// for what no URL can hold and for the characters in also.
func escapeLiteral(literal, also string) string {
	var out []byte
	for i := range len(literal) {
		c := literal[i : i+1]
		_, err := url.PathUnescape(literal[i:min(i+3, len(literal))])
		if c <= " " || c >= "\x7f" || strings.Contains("\"#<>\\^`{|}"+also, c) || c == "%" && err != nil {
			out = appendEscaped(out, c)
		} else {
			out = append(out, c...)
		}
	}
	return string(out)
}
