package schema

import (
	"slices"

	"github.com/vektah/gqlparser/v2/ast"

	"github.com/breakwater-graphql/breakwater/internal/value"
)

// ParentPaths returns what a binding needs of a parent that is fetched from a
// GraphQL upstream. For a whole object, that is the leaves which the schema gives it.
func (s *Schema) ParentPaths(b *Binding) (paths []value.Path) {
	for _, r := range b.AllReferences() {
		if r.Source != Parent || r.Path.InResponse() {
			continue
		}
		t := s.typeAt(b.Owner, r.Path)
		if t == nil || s.Public.Types[t.Name()].IsLeafType() {
			paths = append(paths, r.Path)
			continue
		}
		for _, f := range s.Public.Types[t.Name()].Fields {
			if from := s.From(f); s.bindings[f] == nil && len(f.Arguments) == 0 && s.Public.Types[f.Type.Name()].IsLeafType() && !from.InResponse() {
				paths = append(paths, slices.Concat(r.Path, from))
			}
		}
	}
	return slices.DeleteFunc(paths, func(path value.Path) bool { return len(path) == 0 })
}

// typeAt returns the type that the schema gives to what lies at a path of an
// object, or nil if it exposes none.
func (s *Schema) typeAt(object *ast.Definition, path value.Path) *ast.Type {
	t := ast.NamedType(object.Name, nil)
	for len(path) > 0 {
		if t.Elem != nil && path[0].InList() {
			t, path = t.Elem, path[1:]
			continue
		}
		fields := s.Public.Types[t.Name()].Fields
		i := slices.IndexFunc(fields, func(f *ast.FieldDefinition) bool {
			return s.bindings[f] == nil && len(s.From(f)) > 0 && path.HasPrefix(s.From(f))
		})
		if i < 0 {
			return nil
		}
		t, path = fields[i].Type, path[len(s.From(fields[i])):]
	}
	return t
}
