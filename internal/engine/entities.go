package engine

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/vektah/gqlparser/v2/ast"

	"github.com/breakwater-graphql/breakwater/errmap"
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

// representations keeps, of each, only its key and what is required, as the types
// of those fields have them. One that is at fault becomes a null with its error.
func (c *coercer) representations(union *namedType, given value.Value) value.Value {
	list, index := c.doc.List(), 0
	for item := range given.Items() {
		kept, fault := c.representation(union, item)
		if fault != nil {
			kept = c.doc.Null()
			kept.Fail(value.Failure{Err: fault.within(fmt.Sprintf("representations[%d]", index)).asError(errmap.CodeBadUserInput, "")})
		}
		list.Append(kept)
		index++
	}
	return list
}

func (c *coercer) representation(union *namedType, given value.Value) (value.Value, *inputFault) {
	i := union.keyOf(given)
	if i < 0 {
		return faultf("must have the __typename of an entity, and the fields of one of its keys")
	}
	k, kept := union.keys[i], c.doc.Object()
	kept.Set("__typename", given.Lookup("__typename"))
	if fault := c.keep(kept, given, k.fields, true); fault != nil {
		return kept, fault
	}
	return kept, c.keep(kept, given, k.required, false)
}

// keep sets each field under its name, and also where the schema's field reads it.
func (c *coercer) keep(kept, given value.Value, fields []keyField, isKey bool) *inputFault {
	for _, f := range fields {
		v := given.Lookup(f.Name)
		if v.Kind() == value.Absent && !isKey {
			continue
		}
		v, fault := c.keyValue(f, f.typ, v, isKey)
		if fault != nil {
			return fault.within("." + f.Name)
		}
		c.put(kept, f.Name, v)
		if last := len(f.From) - 1; last >= 0 {
			object := kept
			for _, step := range f.From[:last] {
				object = c.put(object, step.Name.String(), c.doc.Object())
			}
			c.put(object, f.From[last].Name.String(), v)
		}
	}
	return nil
}

// put sets a member unless the object has it, and returns the member.
func (c *coercer) put(object value.Value, name string, v value.Value) value.Value {
	if had := object.Lookup(name); had.Kind() != value.Absent {
		return had
	}
	if object.Kind() == value.Object {
		object.Set(name, v)
	}
	return v
}

// keyValue lets a required field be null, as it is when its own subgraph has failed.
func (c *coercer) keyValue(f keyField, t *typeRef, v value.Value, isKey bool) (value.Value, *inputFault) {
	switch {
	case v.IsNil() && (!isKey || !t.nonNull):
		return value.NullValue(), nil
	case f.fields == nil || v.IsNil():
		return c.coerce(t, v)
	case t.kind == kindList && v.Kind() == value.List:
		list := c.doc.List()
		for item := range v.Items() {
			item, fault := c.keyValue(f, t.item, item, isKey)
			if fault != nil {
				return item, fault
			}
			list.Append(item)
		}
		return list, nil
	case t.kind == kindComposite && v.Kind() == value.Object:
		object := c.doc.Object()
		return object, c.keep(object, v, f.fields, isKey && !t.named.abstract)
	}
	return faultf("must be of type %s, not %s", t.source, v.Kind())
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
