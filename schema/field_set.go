package schema

import (
	"cmp"
	"slices"

	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/parser"

	"github.com/breakwater-graphql/breakwater/internal/problem"
	"github.com/breakwater-graphql/breakwater/internal/value"
)

// KeyField is a member of a representation.
type KeyField struct {
	Name string
	Type *ast.Type
	// From is where the schema's field reads it, or nil if that makes a call.
	From value.Path
	// Fields are those of an object.
	Fields []*KeyField
	// isWhole says that a client can select nothing of it but Fields.
	isWhole bool
}

// fieldSet reads the fields of a @key or a @requires.
func (l *loader) fieldSet(owner *ast.Definition, d *ast.Directive, isRequired bool) []*KeyField {
	fields := d.Arguments.ForName("fields")
	if fields == nil {
		l.addf(d.Position, `@%s needs "fields"`, d.Name)
		return nil
	}
	doc, err := parser.ParseQuery(&ast.Source{Input: "{" + l.text("fields", fields.Value) + "\n}"})
	if err != nil || len(doc.Operations)+len(doc.Fragments) > 1 {
		l.addf(fields.Position, `fields is a selection, such as "id" or "sku variation { id }"`)
		return nil
	}
	return l.keyFields(owner, doc.Operations[0].SelectionSet, fields.Position, isRequired)
}

func (l *loader) keyFields(owner *ast.Definition, set ast.SelectionSet, at *ast.Position, isRequired bool) (fields []*KeyField) {
	s := l.schema
	for _, selection := range set {
		switch selection := selection.(type) {
		case *ast.InlineFragment:
			on := s.Public.Types[cmp.Or(selection.TypeCondition, owner.Name)]
			if on == nil || !slices.ContainsFunc(s.Public.GetPossibleTypes(on), func(t *ast.Definition) bool { return slices.Contains(s.Public.GetPossibleTypes(owner), t) }) && on != owner {
				l.addf(at, "a %s is never a %s; remove that fragment from fields", owner.Name, selection.TypeCondition)
				continue
			}
			fields = mergeFields(fields, l.keyFields(on, selection.SelectionSet, at, isRequired))
		case *ast.Field:
			if selection.Name != "__typename" {
				fields = mergeFields(fields, l.keyField(owner, selection, at, isRequired))
			}
		default:
			l.addf(at, "fields cannot spread a named fragment")
		}
	}
	return fields
}

// keyField returns one field, or none after a problem.
func (l *loader) keyField(owner *ast.Definition, selected *ast.Field, at *ast.Position, isRequired bool) []*KeyField {
	s, def := l.schema, owner.Fields.ForName(selected.Name)
	if def == nil {
		var names []string
		for _, f := range owner.Fields {
			names = append(names, f.Name)
		}
		l.addf(at, "%s has no field %q; %s", owner.Name, selected.Name, problem.Suggest(selected.Name, names))
		return nil
	}
	t := s.Public.Types[def.Type.Name()]
	if t.IsLeafType() != (len(selected.SelectionSet) == 0) {
		l.addf(at, "%s.%s is %s; give an object a selection in braces, and anything else none", owner.Name, def.Name, def.Type)
		return nil
	}
	f := &KeyField{Name: selected.Alias, Type: def.Type, Fields: l.keyFields(t, selected.SelectionSet, at, isRequired)}
	if from := s.From(def); s.bindings[def] == nil && selected.Alias == def.Name && !from.InResponse() {
		f.From = from
	}
	f.isWhole = isRequired || !slices.ContainsFunc(t.Fields, func(inner *ast.FieldDefinition) bool {
		b := s.bindings[inner]
		if b != nil {
			return (&Key{Fields: f.Fields}).lacks(b) != nil
		}
		return !l.isExternal(t, inner) && !slices.ContainsFunc(f.Fields, func(k *KeyField) bool { return k.Name == inner.Name && k.isWhole })
	})
	if t.IsAbstractType() {
		f.Fields = append(f.Fields, &KeyField{Name: "__typename", Type: ast.NamedType("String", nil)})
	}
	return []*KeyField{f}
}

func mergeFields(fields, more []*KeyField) []*KeyField {
	for _, f := range more {
		if i := slices.IndexFunc(fields, func(other *KeyField) bool { return other.Name == f.Name }); i >= 0 {
			fields[i].Fields = mergeFields(fields[i].Fields, f.Fields)
		} else {
			fields = append(fields, f)
		}
	}
	return fields
}
