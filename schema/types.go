package schema

import (
	"slices"

	"github.com/vektah/gqlparser/v2/ast"

	"github.com/breakwater-graphql/breakwater/internal/value"
)

// checkRoots requires a call for each root field, which has no parent to read.
// Only a nullable query field may admit that with @from, and is then always
// null: GraphQL needs such a field in front of a service that has no reads.
func (l *loader) checkRoots() {
	public := l.schema.Public
	if public.Mutation == public.Query || public.Subscription == public.Query || public.Mutation != nil && public.Mutation == public.Subscription {
		l.addf(public.Query.Position, "the roots must be different types")
	}
	for _, def := range public.Types {
		for _, field := range def.Fields {
			switch t := public.Types[field.Type.Name()]; {
			case t == public.Mutation:
				l.addf(field.Position, "a field of type %s would let a query write; give it another type", t.Name)
			case t == public.Subscription:
				l.addf(field.Position, "%s is the root of subscriptions; if it is meant as an ordinary type, name the roots in `schema { query: Query }`", t.Name)
			case t == public.Query && field.Type.Elem == nil && l.schema.bindings[field] == nil:
				// Relay's `query: Query` in a payload. Any object will do as the root.
				l.schema.from[field] = nil
			}
		}
	}
	for _, root := range []*ast.Definition{public.Query, public.Mutation, public.Subscription} {
		if root == nil {
			continue
		}
		for _, field := range root.Fields {
			isPlaceholder := root == public.Query && len(l.schema.from[field]) > 0 && !field.Type.NonNull
			if _, bound := l.schema.bindings[field]; !bound && !isPlaceholder && !l.schema.IsBuiltIn(root, field) {
				l.addf(field.Position, "%s.%s has nothing to get its value from; add @rest or @grpc", root.Name, field.Name)
			}
		}
	}
}

// IsBuiltIn reports whether the gateway itself answers a field.
func (s *Schema) IsBuiltIn(owner *ast.Definition, field *ast.FieldDefinition) bool {
	isForRouter := s.Subgraph != nil && (field.Name == EntitiesField || field.Name == ServiceField)
	return owner == s.Public.Query && (field.Name == "__schema" || field.Name == "__type" || isForRouter)
}

// separateTwins keeps fields of one type that read such names as userName and
// user_name from reading each other's value when a reply lacks their own.
func (l *loader) separateTwins() {
	for _, def := range l.schema.Public.Types {
		if def.Kind != ast.Object {
			continue
		}
		paths, isRead := map[*ast.FieldDefinition]value.Path{}, map[string]bool{}
		for _, field := range def.Fields {
			if path := l.schema.From(field); l.schema.bindings[field] == nil && len(path) > 0 && path[0].Index == value.ByName {
				paths[field], isRead[path[0].Name.String()] = path, true
			}
		}
		for field, path := range paths {
			name := path[0].Name.String()
			if slices.ContainsFunc(value.Spellings(name)[1:], func(other string) bool { return isRead[other] }) {
				l.schema.from[field] = append(value.ExactKey(name), path[1:]...)
			}
		}
	}
}

// checkDefaults refuses an input field's default that needs itself filled in,
// since coercing it would never end.
func (l *loader) checkDefaults() {
	const expanding, expanded = 1, 2
	state := map[*ast.FieldDefinition]int{}
	var expand func(t *ast.Type, v *ast.Value)
	expandDefault := func(field *ast.FieldDefinition) {
		switch {
		case field.DefaultValue == nil || state[field] == expanded:
		case state[field] == expanding:
			l.addf(field.Position, "the default of %s contains itself; remove it, or end it with null", field.Name)
		default:
			state[field] = expanding
			expand(field.Type, field.DefaultValue)
			state[field] = expanded
		}
	}
	expand = func(t *ast.Type, v *ast.Value) {
		def := l.schema.Public.Types[t.Name()]
		switch {
		case v.Kind == ast.ListValue:
			for _, item := range items(v) {
				expand(t, item)
			}
		case v.Kind == ast.ObjectValue && def.Kind == ast.InputObject:
			for _, field := range def.Fields {
				if given := v.Children.ForName(field.Name); given != nil {
					expand(field.Type, given)
				} else {
					expandDefault(field)
				}
			}
		}
	}
	for _, def := range l.schema.Public.Types {
		for _, field := range def.Fields {
			expandDefault(field)
		}
	}
}
