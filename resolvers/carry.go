package resolvers

import (
	"slices"

	"github.com/breakwater-graphql/breakwater/internal/engine"
	"github.com/breakwater-graphql/breakwater/internal/value"
	"github.com/breakwater-graphql/breakwater/schema"
)

// carry replaces what each input hands down to the fields beneath it.
//
// A carried value keeps the rule of its source. An argument that was left out is
// carried as null, and is left out of later calls too. Anything else that is
// missing is not carried, so that no call which needs it is made.
func (s *session) carry(r *resolver, inputs []engine.Input) {
	scope := s.newScope(engine.Input{})
	s.keep(scope.doc)
	for i := range inputs {
		input := &inputs[i]
		scope.Input = *input
		carried := scope.doc.Object()
		for _, entry := range r.Carry {
			var v value.Value
			if gap := scope.gapIn(func() { v = scope.evaluate(entry.Value) }); gap == nil && (!v.IsNil() || scope.isOptional(entry.Value)) {
				carried.Set(entry.Name, v)
			}
		}
		for name, inherited := range scope.Carried.Members() {
			if !slices.ContainsFunc(r.Carry, func(e schema.Entry) bool { return e.Name == string(name) }) {
				carried.Set(string(name), inherited)
			}
		}
		input.Carried = carried
	}
}

func (s *scope) isOptional(template schema.Template) bool {
	return !slices.ContainsFunc(schema.References(template), func(r *schema.Reference) bool {
		return r.Source != schema.Args && (r.Source != schema.Carried || !isOmitted(s.Carried, r.Path))
	})
}

// isOmitted reports whether path leads into an argument that was left out.
func isOmitted(carried value.Value, path value.Path) bool {
	return carried.At(path[:1]).Kind() == value.Null
}
