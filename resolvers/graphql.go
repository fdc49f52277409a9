package resolvers

import (
	"slices"
	"strconv"
	"strings"

	"github.com/breakwater-graphql/breakwater/errmap"
	"github.com/breakwater-graphql/breakwater/internal/engine"
	"github.com/breakwater-graphql/breakwater/internal/value"
	"github.com/breakwater-graphql/breakwater/schema"
	"github.com/breakwater-graphql/breakwater/upstreams"
)

// rootAlias, with its place after it, names each of a request's root fields if it has several.
const rootAlias = "r"

func (r *resolver) bindGraphQL() {
	r.operation, r.endpoint = r.operationType()+" "+r.GraphQL.Field, r.upstream.REST.GraphQL()
	r.encode = func(s *scope, call *upstreams.Call) *errmap.Error {
		request := graphQLRequest{resolver: r, scope: s, names: make(map[boundValue]string, len(s.roots))}
		call.Body = request.encode()
		return nil
	}
	r.setIdempotence(false, false)
	for _, p := range r.Headers {
		r.headerReferences = append(r.headerReferences, schema.References(p.Value)...)
	}
}

func (r *resolver) operationType() string {
	if r.IsMutation {
		return "mutation"
	}
	return "query"
}

// graphQLRequest writes one request, with a root field for each of scope.roots
// or, for a batch, just one.
type graphQLRequest struct {
	*resolver
	scope *scope
	// A comma follows each item of definitions and of variables.
	fields, definitions, variables, fragments []byte
	// names lets the roots share the variable for an argument that they share.
	names map[boundValue]string
}

type boundValue struct {
	argument *schema.Argument
	value    value.Value
}

func (q *graphQLRequest) encode() []byte {
	roots := q.scope.roots
	if roots == nil {
		roots = []engine.Input{q.scope.Input}
	}
	selections := map[*engine.Subquery]string{}
	for i, root := range roots {
		selection, known := selections[root.Subquery]
		if !known {
			selection = q.use(root.Subquery)
			selections[root.Subquery] = selection
		}
		if len(roots) > 1 {
			q.fields = append(strconv.AppendInt(append(q.fields, " "+rootAlias...), int64(i), 10), ':')
		}
		q.scope.Input, q.fields = root, append(q.fields, q.GraphQL.Field...)
		if start := len(q.fields); !q.parts(q.GraphQL.Arguments, '(', ')') {
			q.fields = q.fields[:start]
		}
		q.fields = append(q.fields, selection...)
	}
	document := append(make([]byte, 0, 16+len(q.definitions)+len(q.fields)+len(q.fragments)), q.operationType()...)
	if q.definitions != nil {
		document = value.Close(append(append(document, '('), q.definitions...), ')')
	}
	document = append(append(append(append(document, '{'), q.fields...), '}'), q.fragments...)
	body := value.AppendQuoted(append(make([]byte, 0, 32+len(document)+len(q.variables)), `{"query":`...), document)
	return append(value.Close(append(append(body, `,"variables":{`...), q.variables...), '}'), '}')
}

// use declares what a subquery needs, and returns the selection on the root field.
func (q *graphQLRequest) use(subquery *engine.Subquery) string {
	for _, v := range subquery.Variables {
		q.declare(v.Name, v.Type)
		q.variables = append(v.Value.AppendJSON(q.variables), ',')
	}
	q.fragments = append(q.fragments, subquery.Fragments...)
	if q.Batch == nil {
		return braced(selecting(q.Select, subquery.Selection))
	}
	item := []string{selecting(q.Batch.Select, subquery.Selection)}
	for _, path := range q.Batch.ItemKey {
		item = append(item, selecting(path, ""))
	}
	return braced(selecting(q.Select, strings.Join(item, " ")) + " " + selecting(q.Batch.Next, "") + " " + selecting(q.Batch.More, ""))
}

// selecting returns the selection that reaches a path, and has inner there.
func selecting(path value.Path, inner string) string {
	if i := slices.IndexFunc(path, func(step value.Step) bool { return !step.InList() }); i >= 0 && !path.InResponse() {
		return schema.Selecting(path[i:], braced(inner))
	}
	return inner
}

func braced(selection string) string {
	if selection = strings.TrimSpace(selection); selection == "" {
		return ""
	}
	return "{" + selection + "}"
}

// declare leaves the variable's value to be appended.
func (q *graphQLRequest) declare(name, typeName string) {
	q.definitions = append(append(append(append(append(q.definitions, '$'), name...), ':'), typeName...), ',')
	q.variables = append(append(append(q.variables, '"'), name...), '"', ':')
}

// parts leaves out those that are absent, and returns false if all are.
func (q *graphQLRequest) parts(parts []schema.Argument, opener, closer byte) (hasAny bool) {
	q.fields = append(q.fields, opener)
	for i := range parts {
		start := len(q.fields)
		if parts[i].Name != "" {
			q.fields = append(append(q.fields, parts[i].Name...), ':')
		}
		if q.argument(&parts[i]) {
			q.fields, hasAny = append(q.fields, ','), true
		} else {
			q.fields = q.fields[:start]
		}
	}
	q.fields = value.Close(q.fields, closer)
	return hasAny
}

func (q *graphQLRequest) argument(a *schema.Argument) (isGiven bool) {
	switch {
	case a.Literal != "":
		q.fields = append(q.fields, a.Literal...)
	case a.IsList:
		q.parts(a.Parts, '[', ']')
	case a.Value == nil:
		q.parts(a.Parts, '{', '}')
	default:
		v := q.scope.evaluate(a.Value)
		if v.Kind() == value.Absent {
			return false
		}
		q.fields = append(append(q.fields, '$'), q.variable(a, v)...)
	}
	return true
}

func (q *graphQLRequest) variable(a *schema.Argument, v value.Value) string {
	name, known := q.names[boundValue{a, v}]
	if !known {
		name = "v" + strconv.Itoa(len(q.names))
		q.names[boundValue{a, v}] = name
		if v.IsNil() {
			q.declare(name, a.Type)
		} else { // which suits a nullable argument too
			q.declare(name, a.Type+"!")
		}
		q.variables = append(appendAs(q.variables, strings.Trim(a.Type, "[]!"), v), ',')
	}
	return name
}

// appendAs bridges services that disagree on whether an id is a number or a string.
func appendAs(dst []byte, typeName string, v value.Value) []byte {
	switch kind := v.Kind(); {
	case kind == value.List:
		dst = append(dst, '[')
		for item := range v.Items() {
			dst = append(appendAs(dst, typeName, item), ',')
		}
		return value.Close(dst, ']')
	case kind == value.Number && (typeName == "String" || typeName == "ID"): // JavaScript would round a long ID
		return append(v.AppendKey(append(dst, '"')), '"')
	case typeName == "Int" || typeName == "Float":
		if number, ok := v.AppendNumber(dst); ok {
			return number
		}
	}
	return v.AppendJSON(dst)
}
