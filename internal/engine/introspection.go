package engine

import (
	"sync"

	"github.com/99designs/gqlgen/graphql/introspection"
	"github.com/vektah/gqlparser/v2/ast"

	"github.com/breakwater-graphql/breakwater/internal/value"
	"github.com/breakwater-graphql/breakwater/schema"
)

// activePrefix marks the twin of a list that leaves the deprecated items out.
const activePrefix = "active "

// addIntrospection lets the introspection fields read a description of the
// schema, built on first use, just as other fields read a reply.
func addIntrospection(set *typeSet, s *schema.Schema) {
	described := sync.OnceValue(func() *description { return describe(s) })
	query := set.named[s.Public.Query.Name]
	query.fields["__schema"].compute = func(_, _ value.Value) value.Value { return described().schema }
	query.fields["__type"].compute = func(_, args value.Value) value.Value {
		return described().types[string(args.Lookup("name").Text())]
	}
	for _, typeName := range []string{"__Type", "__Field", "__Directive"} {
		for name, f := range set.named[typeName].fields {
			if len(f.args) == 0 {
				continue
			}
			active := activePrefix + name
			f.compute = func(parent, args value.Value) value.Value {
				if args.Lookup("includeDeprecated").IsTrue() {
					return parent.Lookup(name)
				}
				return parent.Lookup(active)
			}
		}
	}
}

// description is gqlgen's view of a schema, as values that refer to each other.
// A member that does not apply to a kind of type is left out, and so is null.
type description struct {
	doc    *value.Doc
	schema value.Value
	types  map[string]value.Value
}

func describe(s *schema.Schema) *description {
	d := &description{doc: value.NewDoc(), types: map[string]value.Value{}}
	source := introspection.WrapSchema(s.Public)
	types, directives := d.doc.List(), d.doc.List()
	for name := range s.Public.Types {
		d.types[name] = d.doc.Object()
	}
	for _, t := range source.Types() {
		types.Append(d.namedType(&t))
	}
	for _, directive := range source.Directives() {
		directives.Append(d.directive(&directive))
	}
	d.schema = d.doc.Object()
	d.schema.Set("description", d.text(source.Description()))
	d.schema.Set("types", types)
	d.schema.Set("queryType", d.typeRef(source.QueryType()))
	d.schema.Set("mutationType", d.typeRef(source.MutationType()))
	d.schema.Set("subscriptionType", d.typeRef(source.SubscriptionType()))
	d.schema.Set("directives", directives)
	return d
}

func (d *description) text(s *string) value.Value {
	if s == nil {
		return value.Value{}
	}
	return d.doc.String(*s)
}

func (d *description) typeRef(t *introspection.Type) value.Value {
	switch {
	case t == nil:
		return value.Value{}
	case t.Name() != nil:
		return d.types[*t.Name()]
	}
	wrapper := d.doc.Object()
	wrapper.Set("kind", d.doc.String(t.Kind()))
	wrapper.Set("ofType", d.typeRef(t.OfType()))
	return wrapper
}

func (d *description) namedType(t *introspection.Type) value.Value {
	object, kind := d.types[*t.Name()], ast.DefinitionKind(t.Kind())
	object.Set("kind", d.doc.String(t.Kind()))
	object.Set("name", d.text(t.Name()))
	object.Set("description", d.text(t.Description()))
	object.Set("specifiedByURL", d.text(t.SpecifiedByURL()))
	if kind == ast.Object || kind == ast.Interface {
		fields, interfaces := d.members(object, "fields"), d.doc.List()
		for _, f := range t.Fields(true) {
			field := fields.add(f.Name, &f)
			field.Set("type", d.typeRef(f.Type))
			d.inputValues(field, "args", f.Args)
		}
		for _, implemented := range t.Interfaces() {
			interfaces.Append(d.typeRef(&implemented))
		}
		object.Set("interfaces", interfaces)
	}
	switch kind {
	case ast.Interface, ast.Union:
		possible := d.doc.List()
		for _, member := range t.PossibleTypes() {
			if member.Kind() == string(ast.Object) {
				possible.Append(d.typeRef(&member))
			}
		}
		object.Set("possibleTypes", possible)
	case ast.Enum:
		values := d.members(object, "enumValues")
		for _, v := range t.EnumValues(true) {
			values.add(v.Name, &v)
		}
	case ast.InputObject:
		d.inputValues(object, "inputFields", t.InputFields())
		object.Set("isOneOf", d.doc.Bool(t.IsOneOf()))
	case ast.Object, ast.Scalar:
	}
	return object
}

func (d *description) directive(directive *introspection.Directive) value.Value {
	object, locations := d.doc.Object(), d.doc.List()
	for _, location := range directive.Locations {
		locations.Append(d.doc.String(location))
	}
	object.Set("name", d.doc.String(directive.Name))
	object.Set("description", d.text(directive.Description()))
	object.Set("isRepeatable", d.doc.Bool(directive.IsRepeatable))
	object.Set("locations", locations)
	d.inputValues(object, "args", directive.Args)
	return object
}

func (d *description) inputValues(owner value.Value, name string, inputs []introspection.InputValue) {
	list := d.members(owner, name)
	for _, in := range inputs {
		object := list.add(in.Name, &in)
		object.Set("type", d.typeRef(in.Type))
		object.Set("defaultValue", d.text(in.DefaultValue))
	}
}

// memberList is a list of things that may be deprecated, and its active twin.
type memberList struct {
	*description
	all, active value.Value
}

type deprecatable interface {
	Description() *string
	IsDeprecated() bool
	DeprecationReason() *string
}

func (d *description) members(owner value.Value, name string) memberList {
	list := memberList{d, d.doc.List(), d.doc.List()}
	owner.Set(name, list.all)
	owner.Set(activePrefix+name, list.active)
	return list
}

func (l memberList) add(name string, member deprecatable) value.Value {
	object, reason := l.doc.Object(), member.DeprecationReason()
	if reason == nil && member.IsDeprecated() {
		reason = new("No longer supported") // the default, which gqlgen gives only to fields
	}
	object.Set("name", l.doc.String(name))
	object.Set("description", l.text(member.Description()))
	object.Set("isDeprecated", l.doc.Bool(member.IsDeprecated()))
	object.Set("deprecationReason", l.text(reason))
	l.all.Append(object)
	if !member.IsDeprecated() {
		l.active.Append(object)
	}
	return object
}
