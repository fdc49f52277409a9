package schema

import (
	"maps"
	"slices"

	"github.com/vektah/gqlparser/v2/ast"

	"github.com/breakwater-graphql/breakwater/internal/problem"
)

// above returns the object types from which one of start can be reached by
// fields that follow accepts, start included.
func (s *Schema) above(start []*ast.Definition, follow func(*ast.FieldDefinition) bool) map[*ast.Definition]bool {
	holders := map[*ast.Definition][]*ast.Definition{}
	for _, def := range s.Public.Types {
		for _, field := range def.Fields {
			if def.Kind == ast.Object && follow(field) {
				for _, member := range s.Members(s.Public.Types[field.Type.Name()]) {
					holders[member] = append(holders[member], def)
				}
			}
		}
	}
	found := map[*ast.Definition]bool{}
	for queue := slices.Clone(start); len(queue) > 0; queue = queue[1:] {
		if !found[queue[0]] {
			found[queue[0]] = true
			queue = append(queue, holders[queue[0]]...)
		}
	}
	return found
}

func (s *Schema) givesOneOf(b *Binding, types map[*ast.Definition]bool) bool {
	return slices.ContainsFunc(s.Members(s.Public.Types[b.Field.Type.Name()]), func(def *ast.Definition) bool { return types[def] })
}

// checkCarried refuses a $carry that no ancestor could have set.
func (l *loader) checkCarried() {
	available := map[*ast.Definition]map[string]InputShape{}
	for _, b := range l.schema.Bindings {
		for _, r := range b.AllReferences() {
			if r.Source != Carried || len(r.Path) == 0 {
				continue
			}
			if available[b.Owner] == nil {
				available[b.Owner] = l.schema.carriedTo(b.Owner)
			}
			name := r.Path[0].Name.String()
			shape, isCarried := available[b.Owner][name]
			if r.Shape = shape.at(r.Path[1:]); !isCarried {
				l.addf(r.At, `no field above %s carries %s; add carry: {%[2]s: "$args.…"} to one (of what is carried, %s)`,
					b.Owner.Name, name, problem.Suggest(name, slices.Sorted(maps.Keys(available[b.Owner]))))
			}
		}
	}
}

// carriedTo gives each name, with its shape if it is an input object.
func (s *Schema) carriedTo(object *ast.Definition) map[string]InputShape {
	carried := map[string]InputShape{}
	ancestors := s.above([]*ast.Definition{object}, func(*ast.FieldDefinition) bool { return true })
	for _, b := range s.Bindings {
		if b.Carry != nil && s.givesOneOf(b, ancestors) {
			for _, entry := range b.Carry {
				shape := carried[entry.Name]
				if r, ok := entry.Value.(*Reference); ok && r.Source == Args && shape == nil {
					shape = r.Shape
				}
				carried[entry.Name] = shape
			}
		}
	}
	return carried
}

// ReadsResponse reports whether a plain field of an object type reads $response.
func (s *Schema) ReadsResponse(object *ast.Definition) bool {
	return slices.ContainsFunc(object.Fields, func(f *ast.FieldDefinition) bool { return s.from[f].InResponse() })
}

// markResponseReaders finds the bindings whose replies $response is read from.
func (l *loader) markResponseReaders() {
	s := l.schema
	var readers []*ast.Definition
	for _, def := range s.Public.Types {
		if when := s.when[def.Name]; s.ReadsResponse(def) || when != nil && when.Path.InResponse() {
			readers = append(readers, def)
		}
	}
	for _, b := range s.Bindings {
		if slices.ContainsFunc(b.AllReferences(), func(r *Reference) bool { return r.Path.InResponse() }) {
			readers = append(readers, b.Owner)
		}
	}
	var holders map[*ast.Definition]bool
	if readers != nil {
		holders = s.above(readers, func(f *ast.FieldDefinition) bool { return s.bindings[f] == nil })
	}
	for _, b := range s.Bindings {
		b.ReadsResponse = b.Select.InResponse() || s.givesOneOf(b, holders) ||
			b.Batch != nil && (b.Batch.Next.InResponse() || b.Batch.More.InResponse() || b.Batch.Select.InResponse())
	}
}
