package graphql

import (
	"cmp"
	"slices"

	"github.com/vektah/gqlparser/v2/ast"
)

// omissions knows what the gateway cannot pass on. Each of its reasons is
// worded for a field, and is empty if there is nothing in the way.
type omissions struct {
	// types has the reason of each that no field can have.
	types map[string]string
	// implementers has the types that implement each interface.
	implementers map[string][]*ast.Definition
}

func newOmissions(s *Schema) omissions {
	o := omissions{types: map[string]string{}, implementers: map[string][]*ast.Definition{}}
	for _, name := range s.roots {
		o.types[name] = "it leads back to one of the service's root types"
	}
	for _, def := range s.definitions {
		if def.Name == "Upload" && def.Kind == ast.Scalar {
			o.types[def.Name] = "it needs a file upload"
		}
		for _, name := range def.Interfaces {
			o.implementers[name] = append(o.implementers[name], def)
		}
	}
	// The loss of one type can leave another with nothing.
	for changed := true; changed; {
		changed = false
		for _, def := range s.definitions {
			if o.types[def.Name] == "" {
				o.types[def.Name] = o.ofDefinition(def)
				changed = changed || o.types[def.Name] != ""
			}
		}
	}
	return o
}

func (o omissions) ofDefinition(def *ast.Definition) string {
	if def.Kind == ast.Scalar || len(def.EnumValues) > 0 {
		return ""
	}
	var reasons []string
	for _, f := range def.Fields {
		reason := o.ofField(def, f)
		if reason != "" && def.Kind == ast.InputObject && isRequired(f.Type, f.DefaultValue) {
			return reason
		}
		reasons = append(reasons, reason)
	}
	for _, name := range def.Types {
		reasons = append(reasons, o.ofType(name))
	}
	if slices.Contains(reasons, "") {
		return ""
	}
	return cmp.Or(cmp.Or(reasons...), "it needs a type that is empty")
}

func (o omissions) ofType(name string) string {
	if isReserved(name) {
		return "it returns a part of the service's introspection"
	}
	return o.types[name]
}

// ofField takes a field from an interface if any implementation has to lose it.
func (o omissions) ofField(owner *ast.Definition, f *ast.FieldDefinition) string {
	reason := o.ofSignature(f)
	for _, def := range o.implementers[owner.Name] {
		if own := def.Fields.ForName(f.Name); own != nil {
			reason = cmp.Or(reason, o.ofSignature(own))
		}
	}
	return reason
}

func (o omissions) ofSignature(f *ast.FieldDefinition) string {
	reason := o.ofType(f.Type.Name())
	for _, a := range f.Arguments {
		if isRequired(a.Type, a.DefaultValue) {
			reason = cmp.Or(reason, o.ofType(a.Type.Name()))
		}
	}
	return reason
}

func isRequired(t *ast.Type, defaultValue *ast.Value) bool { return t.NonNull && defaultValue == nil }
