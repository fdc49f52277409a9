package graphql

import (
	"slices"
	"strconv"

	"github.com/vektah/gqlparser/v2/ast"

	"github.com/breakwater-graphql/breakwater/internal/importer/model"
)

// literal returns v as SDL, and whether it is a value of t. Servers are known to
// print defaults that are not, such as an enum's value in quotes. Inside a custom
// scalar, t is that scalar.
func (c converter) literal(t *ast.Type, v *ast.Value) (string, bool) {
	def := c.schema.types[t.Name()]
	isCustom := def != nil && def.Kind == ast.Scalar
	switch {
	case v.Kind == ast.Variable:
		return "", false
	case v.Kind == ast.NullValue:
		return v.Raw, !t.NonNull
	case v.Kind == ast.ListValue && t.Elem != nil:
		return c.list(t.Elem, v)
	case t.Elem != nil:
		return c.literal(t.Elem, v)
	case v.Kind == ast.ListValue && isCustom:
		return c.list(ast.NamedType(def.Name, nil), v)
	case v.Kind == ast.ObjectValue && (isCustom || def != nil && def.Kind == ast.InputObject):
		return c.object(def, v)
	case isString(v):
		return model.Quote(v.Raw), isCustom || t.NamedType == "String" || t.NamedType == "ID"
	case def != nil:
		return v.Raw, isCustom || v.Kind == ast.EnumValue && def.EnumValues.ForName(v.Raw) != nil
	case v.Kind == ast.IntValue:
		_, err := strconv.ParseInt(v.Raw, 10, 32)
		return v.Raw, t.NamedType == "Int" && err == nil || t.NamedType == "Float" || t.NamedType == "ID"
	}
	return v.Raw, v.Kind == ast.FloatValue && t.NamedType == "Float" || v.Kind == ast.BooleanValue && t.NamedType == "Boolean"
}

func (c converter) list(item *ast.Type, v *ast.Value) (string, bool) {
	texts := make([]string, len(v.Children))
	for i, child := range v.Children {
		var fits bool
		if texts[i], fits = c.literal(item, child.Value); !fits {
			return "", false
		}
	}
	return model.ListValue(texts...), true
}

func (c converter) object(def *ast.Definition, v *ast.Value) (string, bool) {
	entries := make([]model.Entry, len(v.Children))
	for i, child := range v.Children {
		t := ast.NamedType(def.Name, nil)
		if def.Kind == ast.InputObject {
			f := def.Fields.ForName(child.Name)
			if f == nil || c.omitted.ofField(def, f) != "" {
				return "", false
			}
			t = f.Type
		}
		text, fits := c.literal(t, child.Value)
		if !fits {
			return "", false
		}
		entries[i] = model.Entry{Name: child.Name, Value: text}
	}
	lacksField := slices.ContainsFunc(def.Fields, func(f *ast.FieldDefinition) bool {
		return isRequired(f.Type, f.DefaultValue) && v.Children.ForName(f.Name) == nil
	})
	isOne := len(entries) == 1 && entries[0].Value != "null"
	return model.ObjectValue(entries...), !lacksField && (isOne || def.Directives.ForName("oneOf") == nil)
}

func isString(v *ast.Value) bool { return v.Kind == ast.StringValue || v.Kind == ast.BlockValue }
