package engine

import (
	"fmt"
	"slices"

	"github.com/breakwater-graphql/breakwater/internal/value"
	"github.com/breakwater-graphql/breakwater/schema"
)

// origin is where the objects of a selection come from. The zero origin is a
// reply that has whatever it has. A GraphQL upstream must instead be asked for
// each field, under a key that clashes with no other.
type origin struct {
	isRemote bool
	// inMember is true beneath a union or an interface, whose members may give
	// one name to fields of different types.
	inMember bool
	// abstract is that union or interface, if the objects are its own members.
	abstract *namedType
	// scope begins the aliases of fields that share their object with others.
	scope string
	// key is set for an entity, whose representation supplies some fields.
	key *schema.Key
}

// aliasPrefix keeps aliases apart from the upstream's own names.
const aliasPrefix = "bw_"

// The kinds of scope. A client's alias cannot begin with a digit.
const (
	groupScope = iota
	fromScope
	joinScope
)

func (o origin) scoped(kind int, name string) string {
	return fmt.Sprintf("%s%d_%d%s", o.scope, kind, len(name), name)
}

func (o origin) supplies(path value.Path) bool { return o.key != nil && o.key.Supplies(path) }

// join is a part of a parent that is fetched just for a bound field.
type join struct {
	path value.Path
	// alias, if not empty, stands for the path's first name.
	alias string
}

// place settles where in its parent a field, which the client calls alias, finds
// what it needs. It returns the origin of the objects beneath.
func (o origin) place(f *field, object *namedType, alias string) (beneath origin) {
	def := f.def
	switch f.from = def.from; {
	case def.binding != nil:
		o.placeJoins(f, object)
		beneath.isRemote = def.binding.GraphQL != nil
	case !o.isRemote || def.compute != nil || def.from.InResponse() || o.supplies(def.from):
	case len(def.from) == 0: // it only groups its parent's fields
		beneath, f.isAsked = o, true
		beneath.scope = o.scoped(groupScope, alias)
	default:
		beneath, f.isAsked = origin{isRemote: true, inMember: o.inMember}, true
		// The client's own keys are known not to clash, but the upstream's members
		// may differ where the schema's agree, in a "!" for one.
		if def.from.String() != def.name || o.abstract != nil && !o.abstract.declares(def) {
			f.from = slices.Concat(value.ExactKey(aliasPrefix+o.scoped(fromScope, object.def.Name)+alias), def.from[1:])
		} else if alias != def.name || def.args != nil {
			f.from = value.ExactKey(aliasPrefix + o.scope + alias)
		}
	}
	f.isRemote = beneath.isRemote
	return beneath.within(def.typ.named)
}

// within returns the origin of objects that are of type t.
func (o origin) within(t *namedType) origin {
	if o.isRemote && t.abstract {
		o.inMember, o.abstract = true, t
	}
	return o
}

func (o origin) placeJoins(f *field, object *namedType) {
	if !o.isRemote {
		return
	}
	owner := object.def.Name
	if f.def.readsObject { // which must hold nothing that the client or another join selects
		owner += "_" + f.def.name
	}
	for _, path := range f.def.parentPaths {
		if o.supplies(path) {
			continue
		}
		j := join{path: path}
		if (o.inMember || f.def.readsObject) && o.key == nil && !f.def.readsResponse {
			j.alias = aliasPrefix + o.scoped(joinScope, owner) + path[0].Name.String()
		}
		f.joins = append(f.joins, j)
	}
}

// unalias returns the parent as a bound field's references expect it.
func (f *field) unalias(doc *value.Doc, parent value.Value) value.Value {
	plain := doc.Object()
	for _, j := range f.joins {
		if name := j.path[0].Name.String(); plain.Lookup(name).Kind() == value.Absent {
			plain.Set(name, parent.Lookup(j.alias))
		}
	}
	return plain
}
