package engine

import (
	"bytes"
	"slices"

	"github.com/vektah/gqlparser/v2/ast"

	"github.com/breakwater-graphql/breakwater/internal/value"
	"github.com/breakwater-graphql/breakwater/schema"
)

// entityKey is a member of the type _Entity, which has one for each @key.
//
// The value of _entities is its representations. Where more is asked of one than
// it holds, the plan has a field that no client sees, whose parent is the
// representation and whose value is written in its place.
type entityKey struct {
	*schema.Key
	fields, required []keyField
	// fetch is that field. It is nil if the type has no binding.
	fetch *fieldDef
	// supplied names the members that the representation has the last word on.
	supplied map[string]bool
}

type keyField struct {
	*schema.KeyField
	typ    *typeRef
	fields []keyField
}

func addSubgraph(set *typeSet, s *schema.Schema) {
	doc := value.NewDoc()
	service := doc.Object()
	service.Set("sdl", doc.String(s.Subgraph.SDL))
	query := set.named[s.Public.Query.Name]
	query.fields[schema.ServiceField].compute = func(_, _ value.Value) value.Value { return service }
	entities := query.fields[schema.EntitiesField]
	if entities == nil {
		return
	}
	entities.compute = func(_, representations value.Value) value.Value { return representations }
	union := entities.typ.named
	union.members = nil
	for _, key := range s.Subgraph.Keys {
		k := &entityKey{Key: key, fields: set.keyFields(key.Fields), required: set.keyFields(key.Required), supplied: map[string]bool{}}
		for _, f := range slices.Concat(key.Fields, key.Required) {
			if key.Supplies(f.From) {
				k.supplied[f.From[0].Name.String()] = true
			}
		}
		if b := key.Binding; b != nil {
			k.fetch = &fieldDef{coordinate: b.Name(), typ: set.ref(b.Field.Type), access: s.Access(b.Owner, b.Field), binding: b, entity: k}
		}
		union.members, union.keys = append(union.members, set.named[key.Type.Name]), append(union.keys, k)
	}
}

func (set *typeSet) keyFields(fields []*schema.KeyField) (all []keyField) {
	for _, f := range fields {
		all = append(all, keyField{f, set.ref(f.Type), set.keyFields(f.Fields)})
	}
	return all
}

// keyOf returns the first of _Entity's keys that a representation has, or -1.
func (t *namedType) keyOf(representation value.Value) int {
	typename := representation.Lookup("__typename").Text()
	return slices.IndexFunc(t.keys, func(k *entityKey) bool {
		return string(typename) == k.Type.Name && !slices.ContainsFunc(k.fields, func(f keyField) bool {
			return representation.Lookup(f.Name).Kind() == value.Absent
		})
	})
}

// entity plans what is asked of the representations that have one key.
func (p *planner) entity(k *entityKey, member *namedType, nodes []node, usages []*deferUsage, level int) *selection {
	if k.fetch == nil {
		return p.selection(member, nodes, usages, level+1, origin{})
	}
	isRemote := k.Binding.GraphQL != nil
	f := &field{def: k.fetch, argsIndex: -1, isRemote: isRemote}
	beneath := origin{isRemote: isRemote, key: k.Key}.within(member)
	p.children(f, nodes, usages, level, beneath)
	if !member.abstract && k.serves(f.children[0]) {
		return f.children[0]
	}
	p.arguments(f, &ast.Field{})
	s := &selection{via: f, fetching: []*field{f}, fetches: true}
	s.size, s.depth = f.measure()
	return s
}

// serves reports whether a representation holds all that a selection needs.
func (k *entityKey) serves(s *selection) bool {
	for f := range s.allFields {
		if f.def != nil && !k.Serves(f.def.binding, f.def.from) {
			return false
		}
	}
	return true
}

// complete gives each fetched entity what only its representation has.
func (k *entityKey) complete(inputs []Input, results []Result) {
	var doc *value.Doc
	for i := range results {
		entity := results[i].Value
		if entity.Kind() != value.Object {
			continue
		}
		var added value.Value
		for name, v := range inputs[i].Parent.Members() {
			if !k.adds(name, v, entity) {
				continue
			}
			if added.IsNil() {
				if doc == nil || k.Binding.ReadsResponse { // a Doc has one response
					doc = value.NewDoc()
				}
				added = doc.Object()
			}
			added.Set(string(name), v)
		}
		if !added.IsNil() {
			added.Inherit(entity)
			results[i].Value = added
		}
	}
}

func (k *entityKey) adds(name []byte, v, entity value.Value) bool {
	if string(name) == "__typename" {
		return false
	}
	own := entity.Lookup(string(name))
	if own.Kind() == value.Absent {
		own = entity.Get(value.NewName(string(name)))
	}
	if !k.supplied[string(name)] {
		return own.Kind() == value.Absent
	}
	var a, b [64]byte
	return !v.IsScalar() || !own.IsScalar() || !bytes.Equal(v.AppendKey(a[:0]), own.AppendKey(b[:0]))
}

// entity writes what was fetched for the next representation.
func (w *writer) entity(via *field, fetched *fetchedObjects) bool {
	slot := fetched.written
	fetched.written++
	if _, err := w.x.arguments(via); err != nil {
		return w.fail(via.def.typ, err)
	}
	return w.result(via, &fetched.fields[0].results[slot], &fetched.fields[0])
}
