package openapi

import (
	"cmp"
	"errors"
	"maps"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/vektah/gqlparser/v2/ast"

	"github.com/breakwater-graphql/breakwater/internal/importer/model"
)

// Upstreams says what the operations are bound to.
type Upstreams struct {
	// JSON and Form name the upstreams for each kind of body. Operations that
	// have none use Default.
	Default, JSON, Form string
	// SnakeCase says that they have `names: snake_case`.
	SnakeCase bool
}

// Habits is what a document shows of how its service wants requests.
type Habits struct{ SnakeCase, OnlyForms bool }

// Habits returns the settings of an upstream that suit the document best.
func (d *Document) Habits() Habits {
	names := &requestNames{}
	used := map[string]bool{}
	for _, operation := range d.operations(Upstreams{JSON: "json", Form: "form"}, names) {
		if operation.Omitted == "" {
			used[operation.Upstream] = true
		}
	}
	return Habits{SnakeCase: names.gains && !names.losses, OnlyForms: used["form"] && !used["json"]}
}

// Operations returns every operation.
func (d *Document) Operations(to Upstreams) []*model.Operation {
	return d.operations(to, &requestNames{snakeCase: to.SnakeCase})
}

func (d *Document) operations(to Upstreams, names *requestNames) []*model.Operation {
	c := &converter{
		shapes: shapes{folded: map[*openapi3.Schema]*shape{}, combined: map[string]*openapi3.SchemaRef{}, targets: map[string]identity{}},
		names:  names, types: map[typeKey]converted{}, open: map[*model.Type]bool{},
	}
	var operations []*model.Operation
	items := d.spec.Paths.Map()
	maps.DeleteFunc(items, func(_ string, item *openapi3.PathItem) bool { return item == nil })
	for _, path := range inWrittenOrder(items, func(item *openapi3.PathItem) *openapi3.Origin { return item.Origin }) {
		specs := items[path].Operations()
		for _, method := range inWrittenOrder(specs, func(spec *openapi3.Operation) *openapi3.Origin { return spec.Origin }) {
			b := newBinding(c, method, path, specs[method])
			if err := b.bind(d.spec.Servers, items[path], to); err != nil {
				b.Omitted = err.Error()
			}
			operations = append(operations, b.Operation)
		}
	}
	return operations
}

// binding is an operation on its way to being a field with @rest.
type binding struct {
	*model.Operation
	*converter
	method, path string
	spec         *openapi3.Operation

	arguments      model.Scope
	query, headers []parameter
	// body, idempotencyKey and selection are SDL, or empty.
	body, idempotencyKey, selection string
}

var placeholder = regexp.MustCompile(`\{[^{}]*\}`)

func newBinding(c *converter, method, path string, spec *openapi3.Operation) *binding {
	byPath := model.Camel(strings.ToLower(method) + " " + strings.ReplaceAll(path, "{", " by "))
	operation := &model.Operation{ID: method + " " + path, Services: spec.Tags, Names: []string{byPath}, Root: ast.Mutation}
	if method == http.MethodGet {
		operation.Root = ast.Query
	}
	if id := spec.OperationID; id != "" {
		operation.Aliases = []string{id}
		operation.Names = []string{model.Camel(id), byPath}
	}
	operation.Field = model.Field{Description: model.Paragraphs(spec.Summary, spec.Description), Deprecated: spec.Deprecated}
	return &binding{Operation: operation, converter: c, method: method, path: path, spec: spec, arguments: model.Scope{}}
}

func (b *binding) bind(servers openapi3.Servers, item *openapi3.PathItem, to Upstreams) error {
	if !slices.Contains([]string{http.MethodGet, http.MethodPost, http.MethodPut, http.MethodPatch, http.MethodDelete}, b.method) {
		return errors.New("the gateway does not send " + b.method)
	}
	own := item.Servers
	if b.spec.Servers != nil {
		own = *b.spec.Servers
	}
	if len(own) > 0 && !sharesServer(own, servers) {
		if len(servers) > 0 {
			return errors.New("it has a server of its own, and so needs its own upstream")
		}
		b.note("its path follows the upstream's url, which stands in for the server " + own[0].URL)
	}
	if len(b.spec.Callbacks) > 0 {
		b.note("its callbacks are left out, since they are calls that the service makes")
	}
	path, err := b.bindParameters(slices.Concat(item.Parameters, b.spec.Parameters))
	if err != nil {
		return err
	}
	b.Upstream = to.Default
	if err := cmp.Or(b.bindBody(to), b.bindReply()); err != nil {
		return err
	}
	arguments := []model.Entry{
		{Name: "upstream", Value: model.Quote(b.Upstream)},
		{Name: "method", Value: strings.TrimPrefix(b.method, http.MethodGet)},
		{Name: "path", Value: model.Quote(path)},
		{Name: "query", Value: b.parameterList(b.query)},
		{Name: "headers", Value: b.parameterList(b.headers)},
		{Name: "idempotencyKey", Value: b.idempotencyKey},
		{Name: "body", Value: b.body},
		{Name: "select", Value: b.selection},
	}
	b.Field.Directive = &model.Directive{Name: "rest", Arguments: slices.DeleteFunc(arguments, func(e model.Entry) bool { return e.Value == "" })}
	return nil
}

func sharesServer(own, general openapi3.Servers) bool {
	return slices.ContainsFunc(serverURLs(own), func(a *url.URL) bool {
		return slices.ContainsFunc(serverURLs(general), func(b *url.URL) bool {
			return a.Host == b.Host && strings.Trim(a.Path, "/") == strings.Trim(b.Path, "/")
		})
	})
}

func (b *binding) isRead() bool { return b.Root == ast.Query }

func (b *binding) note(reason string) { b.Field.Notes = append(b.Field.Notes, reason) }

func (b *binding) use(kind model.Kind) use { return use{name: model.Pascal(b.Names[0]), kind: kind} }

// addArgument names an argument after key, and returns the reference to it.
func (b *binding) addArgument(key string, argument *model.Field) string {
	argument.Name = b.arguments.Claim(model.Camel(key))
	b.Field.Arguments = append(b.Field.Arguments, argument)
	return "$args." + argument.Name
}

// leaveOut returns an error if the call cannot do without what is left out.
func (b *binding) leaveOut(what string, required bool, reason string) error {
	if required {
		return errors.New("it requires " + what + ", and " + reason)
	}
	b.note(what + " is left out, since " + reason)
	return nil
}
