package schema

import (
	"slices"

	"github.com/vektah/gqlparser/v2/ast"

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

// compileEntityBinding takes a binding on a type. Unless the schema is a
// subgraph's, it only checks the binding's place.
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
