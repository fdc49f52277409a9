package engine

import (
	"fmt"

	"github.com/breakwater-graphql/breakwater/errmap"
	"github.com/breakwater-graphql/breakwater/internal/value"
)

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
