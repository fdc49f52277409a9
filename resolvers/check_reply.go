package resolvers

import (
	"slices"

	"github.com/vektah/gqlparser/v2/ast"

	"github.com/breakwater-graphql/breakwater/internal/problem"
	"github.com/breakwater-graphql/breakwater/internal/value"
	"github.com/breakwater-graphql/breakwater/schema"
)

// replyCheck compares the schema's types with the messages that they are read
// from. A type may be read from several, each with only some of its fields, so
// a path is at fault only if none of them has it.
type replyCheck struct {
	schema *schema.Schema
	// objects lists the types that are read, and sources where from.
	objects  []*ast.Definition
	sources  map[*ast.Definition][]place
	problems problem.List
}

func newReplyCheck(s *schema.Schema) *replyCheck {
	return &replyCheck{schema: s, sources: map[*ast.Definition][]place{}}
}

// binding checks what a binding takes from its reply.
func (c *replyCheck) binding(b *schema.Binding, reply place, problems *problem.List) {
	follow := func(argument string, from place, path value.Path) place {
		to, err := from.at(path)
		if err != nil {
			problems.Addf(b.At(argument), "%s: %v", argument, err)
		}
		return to
	}
	selected, t := follow("select", reply, b.Select), b.Field.Type
	if batch := b.Batch; batch != nil {
		switch {
		case selected.isList && batch.ItemKey == nil:
			problems.Addf(b.At("batch"), `the reply's items are in a list; add itemKey, the field that holds each one's key`)
		case !selected.isList && !selected.isMap && !selected.isUnknown():
			problems.Addf(b.At("select"), "a batch's items are in a repeated field or a map, not in %s; add a select that leads to them", selected)
			selected = place{}
		}
		follow("batch", reply, batch.Next)
		follow("batch", reply, batch.More)
		for _, path := range batch.ItemKey {
			follow("batch", selected.item(), path)
		}
		if errs := batch.Errors; errs != nil && errs.Select != nil {
			follow("batch", follow("batch", reply, errs.Select).item(), errs.Status)
		} else if errs != nil {
			follow("batch", selected.item(), errs.Status)
		}
		if selected = follow("batch", selected.item(), batch.Select); t.Elem != nil && !selected.isList {
			t = t.Elem
		}
	}
	if selected.isList && t.Elem == nil && c.schema.ReadsResponse(c.schema.Public.Types[t.Name()]) {
		selected = place{}
	}
	saysOnlySuccess := t.NamedType == "Boolean" && len(b.Select) == 0 && reply.message != nil && reply.message.Fields().Len() == 0
	if !saysOnlySuccess && !c.read(t, selected) {
		problems.Addf(b.At("select"), "%s is %s, but the call gives %s; change the type, or select a part of the reply", b.Name(), b.Field.Type, selected)
	}
}

// read notes that a type is read from a place, and reports whether it can be.
func (c *replyCheck) read(t *ast.Type, from place) bool {
	if t.Elem != nil {
		return (from.isList || from.isUnknown()) && c.read(t.Elem, from.item())
	}
	def := c.schema.Public.Types[t.Name()]
	if !from.suits(def) {
		return false
	}
	if !def.IsCompositeType() {
		return true
	}
	for _, object := range c.schema.Members(def) {
		if slices.Contains(c.sources[object], from) {
			continue
		}
		if c.sources[object] == nil {
			c.objects = append(c.objects, object)
		}
		c.sources[object] = append(c.sources[object], from)
		if def != object && c.schema.When(object) == nil && from.message != nil && len(c.schema.Members(def)) > 1 {
			c.problems.Addf(schema.Position(object.Position), `%s has no __typename to tell %s from the rest of %s; add @when(has: "…") or @when(path: "…", equals: "…")`, from, object.Name, def.Name)
		}
		c.readFields(object, from)
	}
	return true
}

func (c *replyCheck) readFields(object *ast.Definition, from place) {
	for _, field := range c.plainFields(object) {
		if child, err := from.at(c.schema.From(field)); err == nil && !c.read(field.Type, child) {
			c.problems.Addf(schema.Position(field.Position), "%s.%s is %s, but is read from %s; change its type", object.Name, field.Name, field.Type, child)
		}
	}
}

func (c *replyCheck) plainFields(object *ast.Definition) []*ast.FieldDefinition {
	return slices.DeleteFunc(slices.Clone(object.Fields), func(f *ast.FieldDefinition) bool {
		return c.schema.Binding(f) != nil || c.schema.IsBuiltIn(object, f)
	})
}

// finish checks the paths into each type, now that all its sources are known.
func (c *replyCheck) finish() problem.List {
	for _, object := range c.objects {
		for _, field := range c.plainFields(object) {
			c.require(object, field.Position, object.Name+"."+field.Name, c.schema.From(field))
		}
		if when := c.schema.When(object); when != nil {
			c.require(object, when.At, "@when", when.Path)
		}
	}
	for _, b := range c.schema.Bindings {
		for _, r := range b.AllReferences() {
			if r.Source == schema.Parent {
				c.require(b.Owner, r.At, r.String(), r.Path)
			}
		}
	}
	return c.problems
}

func (c *replyCheck) require(object *ast.Definition, at *ast.Position, reader string, path value.Path) {
	if c.schema.IsRepresented(object, path) {
		return
	}
	var err error
	for _, source := range c.sources[object] {
		if _, err = source.at(path); err == nil {
			return
		}
	}
	if err != nil {
		c.problems.Addf(schema.Position(at), "%s: %v", reader, err)
	}
}
