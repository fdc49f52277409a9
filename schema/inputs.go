package schema

import (
	"slices"

	"github.com/vektah/gqlparser/v2/ast"

	"github.com/breakwater-graphql/breakwater/internal/problem"
	"github.com/breakwater-graphql/breakwater/internal/value"
)

// ArgumentType returns the type that a reference to one of a field's arguments
// has. It is nil for $args itself, inside a custom scalar, and for any other
// source.
func (s *Schema) ArgumentType(field *ast.FieldDefinition, r *Reference) *ast.Type {
	if r.Source != Args {
		return nil
	}
	t, _ := s.argumentType(field, r)
	return t
}

func (s *Schema) argumentType(field *ast.FieldDefinition, r *Reference) (t *ast.Type, fault string) {
	for _, step := range r.Path {
		name := step.Name.String()
		switch {
		case t == nil:
		case t.Elem != nil && step.InList():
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

// InputShape holds the fields of an input object by name. It tells those from
// the members of a JSON scalar, whose keys are the client's own.
type InputShape map[string]InputMember

// InputMember is one field of an [InputShape].
type InputMember struct {
	SnakeCase string
	// Shape is nil unless the field is an input object, or a list of them.
	Shape InputShape
}

func (shape InputShape) at(path value.Path) InputShape {
	for _, step := range path {
		if !step.InList() {
			shape = shape[step.Name.String()].Shape
		}
	}
	return shape
}

// inputShape takes t and field as [Schema.Inputs] does.
func (l *loader) inputShape(field *ast.FieldDefinition, t *ast.Type) InputShape {
	shape := InputShape{}
	if t != nil {
		def := l.schema.Public.Types[t.Name()]
		if known := l.shapes[def]; known != nil || def.Kind != ast.InputObject {
			return known
		}
		l.shapes[def] = shape
	}
	for _, in := range l.schema.Inputs(field, t) {
		shape[in.Name] = InputMember{value.SnakeCase(in.Name), l.inputShape(field, in.Type)}
	}
	return shape
}

func (l *loader) checkMask(r *Reference, t *ast.Type) {
	if r.Shape == nil || t.Elem != nil {
		l.addf(r.At, "%s: a mask lists the fields of an input object, and that argument is not one", r)
		return
	}
	types := []*ast.Definition{l.schema.Public.Types[t.Name()]}
	for i := 0; i < len(types); i++ {
		for _, f := range types[i].Fields {
			if f.DefaultValue != nil {
				l.addf(r.At, "%s: %s.%s has a default, so every update would overwrite it; remove the default", r, types[i].Name, f.Name)
			}
			if def := l.schema.Public.Types[f.Type.Name()]; def.Kind == ast.InputObject && f.Type.Elem == nil && !slices.Contains(types, def) {
				types = append(types, def)
			}
		}
	}
}
