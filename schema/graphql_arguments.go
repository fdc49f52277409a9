package schema

import (
	"cmp"
	"slices"
	"strings"

	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/parser"

	"github.com/breakwater-graphql/breakwater/internal/value"
)

// Argument is an argument of an upstream's field, or a part of one. It is a
// Literal, a variable that has a Value and a Type, or else made of Parts.
type Argument struct {
	// Name is empty for an item of a list.
	Name    string
	Literal string
	Value   Template
	// Type is as the upstream spells it, less any last "!".
	Type   string
	Parts  []Argument
	IsList bool
}

// compileArguments comes after all the bindings, since one can tell another's types.
func (l *loader) compileArguments() {
	for _, b := range l.schema.Bindings {
		if b.GraphQL == nil {
			continue
		}
		written, types := b.arguments.values["args"], b.arguments.values["types"]
		object := l.expand(b)
		var names []string
		for i, entry := range object {
			var v *ast.Value
			if written != nil && written.Kind == ast.ObjectValue {
				v = written.Children[i].Value
			}
			names = append(names, entry.Name)
			b.GraphQL.Arguments = append(b.GraphQL.Arguments, l.argument(b, entry, v, member(types, entry.Name), l.declaredType(b, entry.Name)))
		}
		if types != nil {
			l.objectArguments("types", types, append(names, "name")[:max(len(names), 1)]...)
		}
	}
}

func member(object *ast.Value, name string) *ast.Value {
	if object == nil {
		return nil
	}
	return object.Children.ForName(name)
}

// expand gives an entry for each argument, where args may be one reference to them all.
func (l *loader) expand(b *Binding) Object {
	object, isObject := b.GraphQL.Args.(Object)
	if r, ok := b.GraphQL.Args.(*Reference); ok && r.Source == Args && r.Shape != nil {
		for _, in := range l.schema.Inputs(b.Field, l.schema.ArgumentType(b.Field, r)) {
			object = append(object, Entry{r.At, in.Name, &Reference{At: r.At, Source: Args, Path: slices.Concat(r.Path, value.Key(in.Name))}})
		}
	} else if !isObject {
		l.addf(b.arguments.position("args"), `args must be an object, as in {id: "$parent.customerId"}, or an input object of $args`)
	}
	return object
}

// declaredType is that of an argument of another field that stands for the same root field.
func (l *loader) declaredType(b *Binding, name string) string {
	if !b.arguments.has("args") {
		return ""
	}
	for _, other := range l.schema.Bindings {
		isTwin := other.GraphQL != nil && other.Upstream == b.Upstream && other.GraphQL.Field == b.GraphQL.Field && other.IsMutation == b.IsMutation
		if argument := other.Field.Arguments.ForName(name); isTwin && argument != nil && !other.arguments.has("args") {
			return l.schema.RemoteType(argument.Type)
		}
	}
	return ""
}

// argument takes the entry as written too, if it was, since only that tells an
// enum value from a string. given is its part of the directive's types.
func (l *loader) argument(b *Binding, entry Entry, written, given *ast.Value, known string) Argument {
	a := Argument{Name: entry.Name}
	if given != nil && given.Kind != ast.ObjectValue {
		known = l.text("a type", given)
		if doc, err := parser.ParseQuery(&ast.Source{Input: "query($v:" + known + "){f}"}); err != nil || doc.Operations[0].VariableDefinitions[0].Type.String() != known {
			l.addf(given.Position, `%q is not a type; write it like "String!" or "[ID!]"`, known)
		}
	}
	if _, isLiteral := entry.Value.(Literal); known != "" && !isLiteral {
		a.Value, a.Type = entry.Value, strings.TrimSuffix(known, "!")
		return a
	}
	switch t := entry.Value.(type) {
	case Literal:
		if a.Literal = t.Value.String(); written.Kind == ast.EnumValue {
			a.Literal = written.Raw
		}
	case List:
		a.IsList = true
		for i, item := range t {
			a.Parts = append(a.Parts, l.argument(b, Entry{At: entry.At, Value: item}, written.Children[i].Value, given, ""))
		}
	case Object:
		for i, part := range t {
			a.Parts = append(a.Parts, l.argument(b, part, written.Children[i].Value, member(given, part.Name), ""))
		}
	default:
		if a.Value, a.Type = t, strings.TrimSuffix(l.likelyType(b, t), "!"); a.Type == "" {
			l.addf(entry.At, `the upstream's type for this value cannot be told; name it, as in types: {%s: "SomeInput"}`, cmp.Or(entry.Name, "name"))
		}
	}
	return a
}

// likelyType returns "" for an object, which has no usual type.
func (l *loader) likelyType(b *Binding, template Template) string {
	r, isReference := template.(*Reference)
	if !isReference {
		return "String"
	}
	var t *ast.Type
	switch r.Source {
	case Args:
		if t = l.schema.ArgumentType(b.Field, r); t == nil {
			return ""
		}
	case Parent:
		if t = l.schema.typeAt(b.Owner, r.Path); t != nil && !l.schema.Public.Types[t.Name()].IsLeafType() {
			return ""
		}
	case Keys:
		return l.keysType(b, r)
	case Headers, Cookies, Page, Mask, Record:
		return "String"
	case Claims, Carried:
	}
	if t == nil {
		return "ID"
	}
	return l.schema.RemoteType(t)
}

func (l *loader) keysType(b *Binding, r *Reference) string {
	if b.Batch == nil || len(b.Batch.Key) == 0 {
		return "[ID!]" // the binding's fault has been reported
	}
	part := 0
	if b.Batch.Composite {
		if part = slices.Index(b.Batch.PartNames(), r.Path.String()); part < 0 || part >= len(b.Batch.Key) {
			return ""
		}
	}
	if key, ok := b.Batch.Key[part].(*Reference); ok && key.Source == Keys {
		return "[ID!]" // likewise
	}
	return "[" + strings.Trim(l.likelyType(b, b.Batch.Key[part]), "[]!") + "!]"
}
