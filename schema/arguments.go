package schema

import (
	"slices"
	"strconv"

	"github.com/vektah/gqlparser/v2/ast"

	"github.com/breakwater-graphql/breakwater/internal/problem"
	"github.com/breakwater-graphql/breakwater/internal/value"
)

// arguments reads the arguments of a directive, or the fields of an object
// among them. A bad one is reported, and read as if it were not there.
type arguments struct {
	loader *loader
	owner  string // for messages
	at     *ast.Position
	values map[string]*ast.Value
}

func (l *loader) directiveArguments(d *ast.Directive) arguments {
	a := arguments{l, "@" + d.Name, d.Position, map[string]*ast.Value{}}
	for _, arg := range d.Arguments {
		a.add(arg.Name, arg.Value, arg.Position, directiveArguments[d.Name])
	}
	return a
}

func (l *loader) objectArguments(owner string, v *ast.Value, allowed ...string) (arguments, bool) {
	a := arguments{l, owner, v.Position, map[string]*ast.Value{}}
	if v.Kind != ast.ObjectValue {
		l.addf(v.Position, "%s must be an object, as in {%s: …}", owner, allowed[0])
		return a, false
	}
	for _, child := range v.Children {
		a.add(child.Name, child.Value, child.Position, allowed)
	}
	return a, true
}

func (a arguments) add(name string, v *ast.Value, at *ast.Position, allowed []string) {
	switch {
	case !slices.Contains(allowed, name):
		a.loader.addf(at, "%s has no %q; %s", a.owner, name, problem.Suggest(name, allowed))
	case a.has(name):
		a.loader.addf(at, "%s has %q twice; remove one", a.owner, name)
	case v.Kind != ast.NullValue:
		a.values[name] = v
	}
}

func (a arguments) has(name string) bool { return a.values[name] != nil }

func (a arguments) require(names ...string) {
	for _, name := range names {
		if !a.has(name) {
			a.loader.addf(a.at, "%s needs %q", a.owner, name)
		}
	}
}

// position is that of an argument, or else of its owner.
func (a arguments) position(name string) *ast.Position {
	if a.has(name) {
		return a.values[name].Position
	}
	return a.at
}

func (a arguments) text(name string) string {
	if !a.has(name) {
		return ""
	}
	return a.loader.text(name, a.values[name])
}

func (a arguments) path(name string) value.Path {
	if !a.has(name) {
		return nil
	}
	return a.loader.path(name, a.values[name])
}

func (a arguments) positive(name string, fallback int) int {
	if !a.has(name) {
		return fallback
	}
	v := a.values[name]
	n, err := strconv.Atoi(v.Raw)
	if v.Kind != ast.IntValue || err != nil || n < 1 {
		a.loader.addf(v.Position, "%s must be a whole number above 0", name)
		return fallback
	}
	return n
}

// boolean returns nil if the argument is not given.
func (a arguments) boolean(name string) *bool {
	if !a.has(name) {
		return nil
	}
	v := a.values[name]
	if v.Kind != ast.BooleanValue {
		a.loader.addf(v.Position, "%s must be true or false", name)
		return nil
	}
	return new(v.Raw == "true")
}

// text reads a string. An enum value does as well, so GET and "GET" are one.
func (l *loader) text(name string, v *ast.Value) string {
	if v.Kind != ast.StringValue && v.Kind != ast.BlockValue && v.Kind != ast.EnumValue {
		l.addf(v.Position, "%s must be a string", name)
		return ""
	}
	return v.Raw
}

func (l *loader) path(name string, v *ast.Value) value.Path {
	text := l.text(name, v)
	if len(text) > 0 && text[0] == '$' && v.Kind != ast.EnumValue {
		if _, isReference := sources[sourceName(text)]; isReference && sourceName(text) != "response" {
			l.addf(v.Position, "%s is a path such as \"address.city\", not a reference; drop %q", name, "$"+sourceName(text)+".")
		}
	}
	path, err := value.ParsePath(text)
	if err != nil {
		l.addf(v.Position, "%v", err)
	}
	l.checkResponsePath(v.Position, path)
	return path
}

var responseParts = []string{"body", "headers", "links", "status"}

func (l *loader) checkResponsePath(at *ast.Position, path value.Path) {
	if len(path) > 1 && path.InResponse() && !slices.Contains(responseParts, path[1].Name.String()) {
		l.addf(at, "$response has no %q; %s", path[1].Name, problem.Suggest(path[1].Name.String(), responseParts))
	}
}

// literal converts a scalar. It gives Absent for a list or an object.
func (l *loader) literal(v *ast.Value) value.Value {
	switch v.Kind {
	case ast.StringValue, ast.BlockValue, ast.EnumValue:
		return l.literals.String(v.Raw)
	case ast.IntValue, ast.FloatValue, ast.BooleanValue, ast.NullValue:
		literal, _ := l.literals.AddJSON(v.Raw) // GraphQL spells these as JSON does
		return literal
	default:
		return value.Value{}
	}
}

// items reads a list, or a single value as a list of one, as GraphQL does.
func items(v *ast.Value) []*ast.Value {
	if v == nil {
		return nil
	}
	if v.Kind != ast.ListValue {
		return []*ast.Value{v}
	}
	list := make([]*ast.Value, len(v.Children))
	for i, child := range v.Children {
		list[i] = child.Value
	}
	return list
}
