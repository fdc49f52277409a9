package resolvers

import (
	"strings"

	"github.com/vektah/gqlparser/v2/ast"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/breakwater-graphql/breakwater/internal/problem"
	"github.com/breakwater-graphql/breakwater/schema"
)

// requestCheck compares a request template with the message that it fills.
type requestCheck struct {
	*resolver
	problems *problem.List
	seen     map[visit]bool
	messages argumentMessages
}

// argumentMessages has the message that each input object fills, by its path in the arguments.
type argumentMessages map[string]protoreflect.MessageDescriptor

func (c *requestCheck) template(template schema.Template, to place) {
	switch t := template.(type) {
	case schema.Object:
		for _, entry := range t {
			if child, err := to.child(entry.Name); err != nil {
				c.problems.Addf(schema.Position(entry.At), "%v", err)
			} else {
				c.template(entry.Value, child)
			}
		}
	case schema.List:
		for _, item := range t {
			c.template(item, to.item())
		}
	case *schema.Reference:
		c.reference(t, to)
	}
}

func (c *requestCheck) reference(r *schema.Reference, to place) {
	at := schema.Position(r.At)
	switch t := c.schema.ArgumentType(c.Field, r); {
	case to.isUnknown():
	case r.Source == schema.Keys && !to.isList:
		c.problems.Addf(at, "$keys is a list, and goes into %s; give it to a repeated field", to)
	case r.Source == schema.Keys && c.Batch != nil && c.Batch.Composite && len(r.Path) == 0:
		for _, name := range c.Batch.PartNames() {
			if _, err := to.item().child(name); err != nil {
				c.problems.Addf(at, "the parts of a composite key are named for their itemKey, but %v", err)
			}
		}
	case r.Source == schema.Args && len(r.Path) == 0:
		c.inputs(at, "", nil, to)
	case t != nil:
		c.input(at, r.Path.String(), t, to)
	}
}

// inputs checks the fields of t, or the field's arguments if t is nil.
func (c *requestCheck) inputs(at problem.Position, path string, t *ast.Type, to place) {
	for _, in := range c.schema.Inputs(c.Field, t) {
		name := strings.TrimPrefix(path+"."+in.Name, ".")
		if child, err := to.child(in.Name); err != nil {
			c.problems.Addf(at, "argument %s has nowhere to go: %v", name, err)
		} else {
			c.input(at, name, in.Type, child)
		}
	}
}

func (c *requestCheck) input(at problem.Position, path string, t *ast.Type, to place) {
	def, wasList := c.schema.Public.Types[t.Name()], to.isList
	if wasList { // which also takes a single value
		to = to.item()
	}
	if !to.isMap {
		c.messages[path] = to.message
	}
	switch {
	case to.isUnknown():
	case t.Elem != nil && !wasList || !to.suits(def):
		c.problems.Addf(at, "argument %s is %s, which does not fit %s; change its type", path, t, to)
	case def.Kind == ast.InputObject && !c.seen[visit{def, to}]:
		c.seen[visit{def, to}] = true
		c.inputs(at, path, t, to)
	}
}
