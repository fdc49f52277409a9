package schema

import (
	"slices"

	"github.com/vektah/gqlparser/v2/ast"

	"github.com/breakwater-graphql/breakwater/internal/problem"
)

// checkBinding checks what the SDL alone can tell. If the binding is not
// complete, what seems to be missing from it has been reported already.
func (l *loader) checkBinding(b *Binding, complete bool) {
	references := b.References()
	for _, r := range references {
		l.checkReference(b, r)
	}
	if b.NullOn != nil && b.Field.Type.NonNull {
		l.addf(b.arguments.position("nullOn"), "nullOn gives a null, which %s does not allow; drop the !", b.Field.Type)
	}
	if b.REST != nil {
		l.checkURL(b)
	}
	if b.Batch == nil {
		return
	}
	at := b.arguments.position("batch")
	for _, r := range References(b.Batch.Key...) {
		if r.Source == Keys {
			l.addf(r.At, "a batch's key cannot be made of $keys; use $parent or $args")
		} else {
			l.checkReference(b, r)
		}
	}
	if b.IsMutation {
		l.addf(at, "mutations run one at a time, and so cannot be batched; remove batch")
	}
	if complete && !slices.ContainsFunc(references, func(r *Reference) bool { return r.Source == Keys }) {
		l.addf(at, `the call never sends the batch's keys; use "$keys" in it`)
	}
}

func (l *loader) checkReference(b *Binding, r *Reference) {
	switch r.Source {
	case Args:
		if _, fault := l.schema.argumentType(b.Field, r); fault != "" {
			l.addf(r.At, "%s: %s", r, fault)
		}
	case Parent:
		if b.Owner == l.schema.Public.Query || b.IsMutation {
			l.addf(r.At, "%s: a field of %s has no parent; use $args", r, b.Owner.Name)
		}
	case Keys:
		switch {
		case b.Batch == nil:
			if !b.arguments.has("batch") {
				l.addf(r.At, `$keys needs a batch; add batch: {key: "$parent.…", itemKey: "…"}`)
			}
		case len(r.Path) == 0:
		case !b.Batch.Composite:
			l.addf(r.At, "%s: only a composite key has parts; write $keys", r)
		case !slices.Contains(b.Batch.PartNames(), r.Path.String()):
			l.addf(r.At, "%s: the key has no such part; %s", r, problem.Suggest(r.Path.String(), b.Batch.PartNames()))
		}
	case Headers:
	}
}

// checkURL refuses objects where a URL has room only for text.
func (l *loader) checkURL(b *Binding) {
	isObject := func(r *Reference) bool {
		if r.Source == Keys {
			return len(r.Path) == 0 && b.Batch != nil && b.Batch.Composite
		}
		t := l.schema.ArgumentType(b.Field, r)
		return r.Source == Args && len(r.Path) == 0 || t != nil && l.schema.Public.Types[t.Name()].Kind == ast.InputObject
	}
	for _, r := range References(b.REST.Path) {
		if isObject(r) {
			l.addf(r.At, "%s holds objects, which do not fit in a path; name one of their fields", r)
		}
	}
	for _, p := range b.REST.Query {
		r, isReference := p.Value.(*Reference)
		switch {
		case !isReference:
		case p.Name == "" && r.Source == Args && !isObject(r):
			l.addf(r.At, "%s is not an input object; name the parameter, as in {name: %q}", r, r)
		case r.Source == Keys && isObject(r):
			l.addf(r.At, "a composite key does not fit in one parameter; send each part by its itemKey, as in $keys.sku")
		}
	}
}

// ArgumentType returns the type that a reference to one of a field's arguments
// has. It is nil for $args itself, inside a custom scalar, and for any other
// source.
func (s *Schema) ArgumentType(field *ast.FieldDefinition, r *Reference) *ast.Type {
	t, _ := s.argumentType(field, r)
	return t
}

func (s *Schema) argumentType(field *ast.FieldDefinition, r *Reference) (t *ast.Type, fault string) {
	if r.Source != Args {
		return nil, ""
	}
	for _, step := range r.Path {
		name := step.Name.String()
		switch {
		case t == nil:
		case t.Elem != nil && step.Index >= 0:
			t = t.Elem
			continue
		case t.Elem == nil && s.Public.Types[t.Name()].Kind == ast.Scalar && !s.Public.Types[t.Name()].BuiltIn:
			return nil, ""
		case t.Elem != nil || s.Public.Types[t.Name()].Kind != ast.InputObject:
			return nil, t.String() + " has no fields; end the path before " + name
		}
		inputs := s.Inputs(field, t)
		i := slices.IndexFunc(inputs, func(in Input) bool { return in.Name == name })
		if i < 0 {
			names := make([]string, len(inputs))
			for i, in := range inputs {
				names[i] = in.Name
			}
			owner := "the arguments of " + field.Name
			if t != nil {
				owner = "the fields of " + t.Name()
			}
			return nil, name + " is not among " + owner + "; " + problem.Suggest(name, names)
		}
		t = inputs[i].Type
	}
	return t, ""
}

// Input is an argument, or a field of an input object.
type Input struct {
	Name    string
	Type    *ast.Type
	Default *ast.Value
}

// Inputs returns the fields of the input type t or, if t is nil, the arguments
// of field.
func (s *Schema) Inputs(field *ast.FieldDefinition, t *ast.Type) []Input {
	var inputs []Input
	if t == nil {
		for _, arg := range field.Arguments {
			inputs = append(inputs, Input{arg.Name, arg.Type, arg.DefaultValue})
		}
		return inputs
	}
	for _, f := range s.Public.Types[t.Name()].Fields {
		inputs = append(inputs, Input{f.Name, f.Type, f.DefaultValue})
	}
	return inputs
}
