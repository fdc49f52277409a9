package graphql

import (
	"github.com/vektah/gqlparser/v2/ast"

	"github.com/breakwater-graphql/breakwater/internal/importer/model"
)

// Operations returns every root field, bound to the named upstream.
func (s *Schema) Operations(upstream string) []*model.Operation {
	c := converter{schema: s, omitted: newOmissions(s), types: map[string]*model.Type{}}
	var operations []*model.Operation
	for _, kind := range operationKinds {
		if root := s.types[s.roots[kind]]; root != nil {
			for _, f := range root.Fields {
				operations = append(operations, c.operation(kind, f, upstream))
			}
		}
	}
	return operations
}

func (c converter) operation(kind ast.Operation, f *ast.FieldDefinition, upstream string) *model.Operation {
	root := model.Pascal(string(kind))
	operation := &model.Operation{
		Upstream: upstream,
		ID:       root + "." + f.Name,
		Services: []string{root},
		Names:    []string{f.Name},
		Remote:   f.Name,
		Root:     kind,
		Omitted:  c.omitted.ofSignature(f),
	}
	switch {
	case kind == ast.Subscription:
		operation.Omitted = "only a GraphQL service's queries and mutations can be bound"
	case kind == ast.Query && (f.Name == "_entities" || f.Name == "_service"):
		operation.Omitted = "it is meant only for a federation router"
	case operation.Omitted == "":
		operation.Field = *c.field(f)
		operation.Field.Type.NonNull = false
		operation.Field.Directive = &model.Directive{Name: "graphql", Arguments: []model.Entry{{Name: "upstream", Value: model.Quote(upstream)}}}
	}
	return operation
}
