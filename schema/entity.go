package schema

import (
	"cmp"
	"slices"

	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/parser"

	"github.com/breakwater-graphql/breakwater/internal/problem"
	"github.com/breakwater-graphql/breakwater/internal/value"
)

// Subgraph is what a schema offers a federation router.
type Subgraph struct {
	// SDL has the federation directives, and none of the gateway's.
	SDL string
	// Keys are the resolvable ones, in the order written.
	Keys []*Key
}

// Key is one way to name an entity.
type Key struct {
	Type *ast.Definition
	// Fields are those of the @key, and Required those of the type's @requires.
	Fields, Required []*KeyField
	// Binding fetches the entity's other fields. It is nil if there are none.
	Binding *Binding
}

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

// Supplies reports whether a representation has all that lies at a path of the entity.
func (k *Key) Supplies(path value.Path) bool {
	return k.Type.Kind == ast.Object && slices.ContainsFunc(slices.Concat(k.Fields, k.Required), func(f *KeyField) bool {
		return f.isWhole && (len(f.From) == 1 || len(f.From) > 1 && k.Binding == nil) && path.HasPrefix(f.From)
	})
}

// Serves reports whether a representation is enough for a field that has a
// binding or, if that is nil, reads its parent at from.
func (k *Key) Serves(b *Binding, from value.Path) bool {
	if b == nil {
		return k.Supplies(from)
	}
	return !slices.ContainsFunc(b.AllReferences(), func(r *Reference) bool { return r.Source == Parent && !k.Supplies(r.Path) })
}

// mentions reports whether a path of $parent leads into a representation.
func (k *Key) mentions(path value.Path) bool {
	return len(path) == 0 || slices.ContainsFunc(slices.Concat(k.Fields, k.Required), func(f *KeyField) bool {
		return path.HasPrefix(value.Key(f.Name)) || len(f.From) > 0 && path.HasPrefix(f.From)
	})
}

// lacks returns a reference to $parent that a representation does not serve, or nil.
func (k *Key) lacks(b *Binding) *Reference {
	for _, r := range b.AllReferences() {
		if r.Source == Parent && !k.mentions(r.Path) {
			return r
		}
	}
	return nil
}

// IsRepresented reports whether a path of an entity leads into a representation.
func (s *Schema) IsRepresented(object *ast.Definition, path value.Path) bool {
	return s.Subgraph != nil && slices.ContainsFunc(s.Subgraph.Keys, func(k *Key) bool { return k.Type == object && k.mentions(path) })
}

// compileEntityBinding leaves it at that unless the schema is a subgraph's.
func (l *loader) compileEntityBinding(owner *ast.Definition, d *ast.Directive, args arguments) {
	switch {
	case l.federation.on("key", owner.Name, nil) == nil || owner.Kind != ast.Object && owner.Kind != ast.Interface:
		l.addf(d.Position, "@%s belongs on a field of an object type, or on a type that has a @key", d.Name)
	case l.schema.Subgraph != nil:
		l.compileBinding(owner, &ast.FieldDefinition{Type: ast.NamedType(owner.Name, nil), Position: d.Position}, d.Name, args)
	}
}

func (l *loader) compileKeys() {
	s := l.schema
	for _, use := range l.federation.uses["key"] {
		def := s.Public.Types[use.typeName]
		if use.field != nil || def == nil || def.Kind != ast.Object && def.Kind != ast.Interface {
			l.addf(use.directive.Position, "@key belongs on an object type or an interface")
			continue
		}
		before := len(l.problems)
		k := &Key{Type: def, Fields: l.fieldSet(def, use.directive, false)}
		for _, field := range def.Fields {
			for _, requires := range l.federation.on("requires", def.Name, field) {
				k.Required = mergeFields(k.Required, l.fieldSet(def, requires, true))
			}
		}
		if isResolvable(use.directive) && len(l.problems) == before {
			l.bindKey(k, use.directive.Position)
			s.Subgraph.Keys = append(s.Subgraph.Keys, k)
		}
	}
	for _, b := range s.Bindings {
		if b.IsEntity && len(l.problems) == 0 && !slices.ContainsFunc(s.Subgraph.Keys, func(k *Key) bool { return k.Binding == b }) {
			l.addf(b.arguments.at, "no @key of %s would use this; each takes the binding that reads most of its fields, and no others", b.Owner.Name)
		}
	}
}

// bindKey picks a key's binding. Without one, the key must serve all the type's fields.
func (l *loader) bindKey(k *Key, at *ast.Position) {
	most := 0
	for _, b := range l.schema.Bindings {
		if b.IsEntity && b.Owner == k.Type && k.lacks(b) == nil {
			reads := len(slices.DeleteFunc(b.AllReferences(), func(r *Reference) bool { return r.Source != Parent }))
			if reads > most {
				k.Binding, most = b, reads
			}
		}
	}
	if k.Binding != nil {
		return
	}
	const remedy = "add a binding to the type that reads just this key's fields from $parent, or set resolvable: false"
	if k.Type.Kind == ast.Interface {
		l.addf(at, "a key does not tell which type a %s is; %s", k.Type.Name, remedy)
		return
	}
	for _, field := range k.Type.Fields {
		b := l.schema.bindings[field]
		if b != nil && k.lacks(b) != nil || b == nil && !k.Supplies(l.schema.From(field)) && !l.isExternal(k.Type, field) {
			l.addf(at, "%s.%s cannot be resolved from this key alone; %s", k.Type.Name, field.Name, remedy)
			return
		}
	}
}

func (l *loader) isExternal(owner *ast.Definition, field *ast.FieldDefinition) bool {
	return l.federation.on("external", owner.Name, field) != nil || l.federation.on("external", owner.Name, nil) != nil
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
