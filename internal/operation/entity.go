package operation

import (
	"slices"

	"github.com/vektah/gqlparser/v2/ast"

	"github.com/breakwater-graphql/breakwater/schema"
)

// IsEntity reports whether f stands for the binding on a type, which fills a slot of _entities.
func (f *Field) IsEntity() bool { return f.Binding() != nil && f.Binding().IsEntity }

// viaEntities returns the fields that are asked of a member of f's type. If they
// must be fetched for a representation, it returns a field for each binding that
// may do that, and they lie beneath it.
func (f *Field) viaEntities(member *ast.Definition, fields []*Field) (via []*Field) {
	s := f.op.Schema
	if s.Subgraph == nil || f.Def == nil || f.Def != s.Public.Query.Fields.ForName(schema.EntitiesField) {
		return fields
	}
	for _, k := range s.Subgraph.Keys {
		if k.Type != member || k.Binding == nil || !slices.ContainsFunc(fields, func(asked *Field) bool { return !k.Serves(s.Binding(asked.Def), s.From(asked.Def)) }) {
			continue
		}
		slot := f.Place.Child(AnyItem)
		via = append(via, &Field{Parent: f, Owner: member, Def: k.Binding.Field, Key: f.Key, Place: slot, Landing: slot, op: f.op, nodes: f.nodes})
	}
	if via == nil {
		return fields
	}
	return via
}
