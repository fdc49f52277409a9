package schema

import (
	"net/http"
	"slices"
	"strings"

	"github.com/vektah/gqlparser/v2/ast"

	"github.com/breakwater-graphql/breakwater/errmap"
	"github.com/breakwater-graphql/breakwater/internal/problem"
	"github.com/breakwater-graphql/breakwater/internal/value"
)

// Binding is the call that a field makes: its @rest directive, or one like that.
type Binding struct {
	// Index is the binding's place in [Schema.Bindings].
	Index int
	Owner *ast.Definition
	Field *ast.FieldDefinition
	// These are true for the fields of the mutation type, and of the subscription type.
	IsMutation, IsSubscription bool
	// IsEntity is true for a binding on a type. Its Field has only that type.
	IsEntity bool

	// Upstream is, for @go, the resolver's name.
	Upstream string
	// One of Go, GraphQL, GRPC, Kafka and REST is set.
	Go      *Go
	GraphQL *GraphQL
	GRPC    *GRPC
	Kafka   *Kafka
	REST    *REST
	Headers []Parameter
	Select  value.Path
	Batch   *Batch
	NullOn  []errmap.Category
	// Idempotent is nil unless the directive says.
	Idempotent *bool
	// IdempotencyKey may be nil. It is among Headers too.
	IdempotencyKey Template
	// Carry is what the fields beneath this one can read as $carry.
	Carry Object
	// ReadsResponse says that some path needs the reply's status or headers.
	ReadsResponse bool
	// Policy, if not nil, overrides keys of the upstream's `policy`.
	Policy *ast.Value

	arguments arguments
}

// GRPC is what is particular to @grpc.
type GRPC struct {
	// Method is "package.Service/Method".
	Method  string
	Request Template
}

// REST is what is particular to @rest.
type REST struct {
	Method string
	Path   Text
	Query  []Parameter
	// Body is nil if there is none.
	Body Template
}

// Go is what is particular to @go.
type Go struct {
	Input Template
	// Max is the most inputs in one call.
	Max int
}

// Parameter is a header or a part of a query string.
type Parameter struct {
	At *ast.Position
	// Name is empty if Value is an object whose members are the parameters.
	Name  string
	Value Template
	// Verbatim says that Name was given as a string, and is never respelled.
	Verbatim bool
	// Separator joins a list into one value. If empty, the parameter repeats.
	Separator string
}

// Name is the field's coordinate, such as "Order.stock", or an entity's type.
func (b *Binding) Name() string { return strings.TrimSuffix(b.Owner.Name+"."+b.Field.Name, ".") }

// At returns the place of one of the directive's arguments, or of the directive
// if that argument is not given.
func (b *Binding) At(argument string) problem.Position {
	return Position(b.arguments.position(argument))
}

// IsList reports whether the field's type is a list.
func (b *Binding) IsList() bool { return b.Field.Type.Elem != nil }

// References returns those that go into the call, which a batch's key does not.
func (b *Binding) References() []*Reference {
	var templates []Template
	parameters := b.Headers
	switch {
	case b.Go != nil:
		templates = []Template{b.Go.Input}
	case b.GraphQL != nil:
		templates = []Template{b.GraphQL.Args}
	case b.Kafka != nil:
		templates = []Template{b.Kafka.Key, b.Kafka.Value, b.Kafka.Filter}
	case b.GRPC != nil:
		templates = []Template{b.GRPC.Request}
	default:
		templates = []Template{b.REST.Path, b.REST.Body}
		parameters = slices.Concat(b.REST.Query, parameters)
	}
	for _, p := range parameters {
		templates = append(templates, p.Value)
	}
	return References(templates...)
}

// AllReferences adds those of a batch's key and of carry to [Binding.References].
func (b *Binding) AllReferences() []*Reference {
	all := append(b.References(), References(b.Carry)...)
	if b.Batch != nil {
		all = append(all, References(b.Batch.Key...)...)
	}
	return all
}

func (l *loader) compileBinding(owner *ast.Definition, field *ast.FieldDefinition, protocol string, args arguments) {
	before := len(l.problems)
	callee := "upstream"
	if protocol == "go" {
		callee = "resolver"
	}
	args.require(callee)
	b := &Binding{
		Index:          len(l.schema.Bindings),
		Owner:          owner,
		Field:          field,
		IsMutation:     owner == l.schema.Public.Mutation,
		IsSubscription: owner == l.schema.Public.Subscription,
		IsEntity:       field.Name == "",
		Upstream:       args.text(callee),
		Headers:        l.parameters("headers", args.values["headers"]),
		Select:         args.path("select"),
		Batch:          l.batch(args.values["batch"]),
		NullOn:         l.categories("nullOn", args.values["nullOn"]),
		Idempotent:     args.boolean("idempotent"),
		Policy:         args.values["policy"],
		arguments:      args,
	}
	if b.IdempotencyKey = l.template(args.values["idempotencyKey"]); b.IdempotencyKey != nil {
		b.Headers = append(b.Headers, Parameter{At: args.position("idempotencyKey"), Name: "idempotency-key", Value: b.IdempotencyKey})
	}
	var isObject bool
	if b.Carry, isObject = l.template(args.values["carry"]).(Object); !isObject && args.has("carry") {
		l.addf(args.position("carry"), `carry must be an object, as in {owner: "$args.owner"}`)
	}
	switch protocol {
	case "go":
		b.Go = &Go{Input: l.template(args.values["input"]), Max: args.positive("max", defaultBatchSize)}
		if b.Go.Input == nil {
			b.Go.Input = &Reference{At: args.at, Source: Args}
		}
	case "graphql":
		b.GraphQL, l.schema.HasGraphQL = l.graphQL(b, args), true
	case "publish", "consume":
		b.Kafka = l.kafka(b, protocol, args)
	case "grpc":
		b.GRPC = l.grpc(args)
	default:
		b.REST = l.rest(args)
	}
	l.checkBinding(b, len(l.problems) == before)
	l.schema.bindings[field] = b
	l.schema.Bindings = append(l.schema.Bindings, b)
}

func (l *loader) grpc(args arguments) *GRPC {
	args.require("method")
	g := &GRPC{Method: args.text("method"), Request: l.template(args.values["request"])}
	if g.Request == nil {
		g.Request = &Reference{At: args.at, Source: Args}
	}
	return g
}

var restMethods = []string{http.MethodGet, http.MethodPost, http.MethodPut, http.MethodPatch, http.MethodDelete}

func (l *loader) rest(args arguments) *REST {
	args.require("path")
	r := &REST{
		Method: http.MethodGet,
		Path:   l.interpolated(args.position("path"), args.text("path")),
		Query:  l.parameters("query", args.values["query"]),
		Body:   l.template(args.values["body"]),
	}
	if args.has("method") {
		if r.Method = args.text("method"); !slices.Contains(restMethods, r.Method) {
			l.addf(args.position("method"), "unknown method %s; %s", r.Method, problem.Suggest(r.Method, restMethods))
		}
	}
	if r.Body != nil && r.Method == http.MethodGet {
		l.addf(args.position("body"), "a GET has no body; add method: POST, or use query")
	}
	if path := args.text("path"); path != "" && path[0] != '/' {
		l.addf(args.position("path"), "a path follows the upstream's url, and so starts with a slash")
	}
	for _, part := range r.Path {
		if strings.ContainsAny(part.Literal, "{}#") {
			l.addf(args.position("path"), "a path holds no {, } or # but for references, as in /orders/{$args.id}; percent-encode any that is meant")
		}
	}
	return r
}

// parameters reads {name: value}, [{name: "…", value: …}], or one reference to
// an object.
func (l *loader) parameters(argument string, v *ast.Value) []Parameter {
	if v == nil {
		return nil
	}
	var list []Parameter
	if v.Kind == ast.ListValue {
		for _, item := range items(v) {
			if args, ok := l.objectArguments("an item of "+argument, item, "name", "value", "separator"); ok {
				args.require("name", "value")
				list = append(list, Parameter{
					At: item.Position, Name: args.text("name"), Value: l.template(args.values["value"]), Verbatim: true, Separator: args.text("separator"),
				})
			}
		}
		return list
	}
	template := l.template(v)
	if object, ok := template.(Object); ok {
		for _, entry := range object {
			list = append(list, Parameter{At: entry.At, Name: entry.Name, Value: entry.Value})
		}
		return list
	}
	if reference, ok := template.(*Reference); ok && reference.Source == Args && argument == "query" {
		return []Parameter{{At: v.Position, Value: reference}}
	}
	l.addf(v.Position, `%s must be an object, as in {name: "$args.name"}, or a list of {name, value}`, argument)
	return nil
}

func (l *loader) categories(argument string, v *ast.Value) []errmap.Category {
	var list []errmap.Category
	for _, item := range items(v) {
		category, ok := errmap.ParseCategory(item.Raw)
		if !ok {
			l.addf(item.Position, "%s takes categories, and %s is not one; %s", argument, item, problem.Suggest(item.Raw, errmap.CategoryNames()))
		}
		list = append(list, category)
	}
	return list
}
