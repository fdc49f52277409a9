package schema

import (
	"slices"
	"strings"

	"github.com/vektah/gqlparser/v2/ast"

	"github.com/breakwater-graphql/breakwater/internal/value"
)

var commonArguments = []string{"upstream", "select", "batch", "headers", "nullOn", "idempotent", "idempotencyKey", "carry", "policy"}

// directiveArguments lists the gateway's directives. They are taken out of the
// document before it is validated and have no input types, so nothing of them
// can reach a client or collide with a user's names.
var directiveArguments = map[string][]string{
	"grpc":    slices.Concat(commonArguments, []string{"method", "request"}),
	"rest":    slices.Concat(commonArguments, []string{"method", "path", "query", "body"}),
	"graphql": slices.Concat(commonArguments, []string{"field", "args", "types", "max"}),
	"remote":  {"name"},
	"publish": {"upstream", "topic", "key", "value", "select", "headers", "idempotent", "idempotencyKey", "carry", "policy"},
	"consume": {"upstream", "topic", "filter", "select", "carry", "policy"},
	"go":      {"resolver", "input", "max", "nullOn", "idempotent", "carry", "policy"},
	"from":    {"path"},
	"when":    {"path", "equals", "has"},

	"authenticated":  {},
	"requiresScopes": {"scopes"},
}

// directiveUse is one of the gateway's directives, and what it stood on.
type directiveUse struct {
	directive *ast.Directive
	typeName  string
	field     *ast.FieldDefinition // nil on a type
}

func (l *loader) takeDirectives(doc *ast.SchemaDocument) []directiveUse {
	var uses []directiveUse
	take := func(list ast.DirectiveList, typeName string, field *ast.FieldDefinition) ast.DirectiveList {
		return slices.DeleteFunc(list, func(d *ast.Directive) bool {
			_, ours := directiveArguments[d.Name]
			if ours {
				uses = append(uses, directiveUse{d, typeName, field})
			}
			return ours
		})
	}
	for _, def := range slices.Concat(doc.Definitions, doc.Extensions) {
		def.Directives = take(def.Directives, def.Name, nil)
		for _, field := range def.Fields {
			field.Directives = take(field.Directives, def.Name, field)
		}
	}
	doc.Directives = slices.DeleteFunc(doc.Directives, func(d *ast.DirectiveDefinition) bool {
		_, ours := directiveArguments[d.Name]
		if ours {
			l.addf(d.Position, "@%s is built in; remove this definition", d.Name)
		}
		return ours
	})
	return uses
}

func (l *loader) compile(use directiveUse) {
	d, owner := use.directive, l.schema.Public.Types[use.typeName]
	args := l.directiveArguments(d)
	_, bound := l.schema.bindings[use.field]
	_, placed := l.schema.from[use.field]
	switch {
	case d.Name == "authenticated" || d.Name == "requiresScopes":
		l.compileAccess(owner, use.field, d.Name, args)
	case d.Name == "when" && (use.field != nil || owner.Kind != ast.Object):
		l.addf(d.Position, "@when belongs on an object type that is a member of a union or an interface")
	case d.Name == "when":
		l.compileWhen(owner, args)
	case d.Name == "remote" && use.field != nil:
		l.addf(d.Position, "@remote names a type; for a field, use @from")
	case d.Name == "remote":
		l.compileRemote(owner, args)
	case use.field == nil && d.Name != "from":
		l.compileEntityBinding(owner, d, args)
	case use.field == nil || owner.Kind != ast.Object:
		l.addf(d.Position, "@%s belongs on a field of an object type; for an interface, put it on each type that implements it", d.Name)
	case bound || placed:
		l.addf(d.Position, "%s.%s may have only one directive that makes a call, or @from; to reach into a reply, use select", owner.Name, use.field.Name)
	case d.Name == "from":
		args.require("path")
		path := args.path("path")
		if l.schema.from[use.field] = path; len(path) == 1 && path.InResponse() {
			l.addf(d.Position, "name a part of $response: %s", strings.Join(responseParts, ", "))
		}
	default:
		l.compileBinding(owner, use.field, d.Name, args)
	}
}

// When is the rule by which a member of a union or an interface is recognised.
type When struct {
	At   *ast.Position
	Path value.Path
	// Equals lists the values at Path that match. If it is empty, any value does.
	Equals []string
}

func (l *loader) compileWhen(owner *ast.Definition, args arguments) {
	when := &When{At: args.at}
	switch {
	case l.schema.when[owner.Name] != nil:
		l.addf(args.at, "%s has two @when directives; give equals a list instead", owner.Name)
	case len(l.schema.Public.GetImplements(owner)) == 0:
		l.addf(args.at, "@when has no effect, since %s is in no union and implements no interface", owner.Name)
	case args.has("has") && !args.has("path") && !args.has("equals"):
		if when.Path = args.path("has"); len(when.Path) == 0 {
			l.addf(args.at, "has needs the name of a key, or of a case of a oneof")
			return
		}
	case args.has("path") && args.has("equals") && !args.has("has"):
		when.Path = args.path("path")
		for _, item := range items(args.values["equals"]) {
			literal := l.literal(item)
			if !literal.IsScalar() {
				l.addf(item.Position, "equals takes a string, a number or a boolean, or a list of them")
			}
			when.Equals = append(when.Equals, string(literal.AppendKey(nil)))
		}
		if len(when.Equals) == 0 {
			l.addf(args.at, "equals needs at least one value")
		}
	default:
		l.addf(args.at, `@when takes either path and equals, as in @when(path: "kind", equals: "card"), or has alone`)
	}
	l.schema.when[owner.Name] = when
}
