package operation

import (
	"fmt"
	"slices"

	"github.com/vektah/gqlparser/v2/ast"

	"github.com/breakwater-graphql/breakwater/schema"
)

// Field is a key that an operation selects on one object type, at one place.
type Field struct {
	// Parent, Owner and Def are nil for the operation's root.
	Parent *Field
	Owner  *ast.Definition
	Def    *ast.FieldDefinition
	Key    string
	// Place has a * for each list that lies above the field.
	Place Path
	// Landing is where the field's null comes to rest: at Place, unless a ! moves it up.
	Landing Path

	op *Operation
	// nodes are the selections that are merged under Key.
	nodes []*ast.Field
}

// Root returns the field that stands for the whole of the data.
func (op *Operation) Root() *Field {
	return &Field{op: op, nodes: []*ast.Field{{SelectionSet: op.Def.SelectionSet}}}
}

// Coordinate is the field's name in the schema, such as Order.stock.
func (f *Field) Coordinate() string { return f.Owner.Name + "." + f.Def.Name }

// Arguments are as the operation writes them.
func (f *Field) Arguments() ast.ArgumentList {
	if f.IsEntity() {
		return nil
	}
	return f.nodes[0].Arguments
}

// Binding is nil for a field that makes no call.
func (f *Field) Binding() *schema.Binding { return f.op.Schema.Binding(f.Def) }

// Upstream is empty for a field that makes no call.
func (f *Field) Upstream() string {
	if b := f.Binding(); b != nil {
		return b.Upstream
	}
	return ""
}

// IsLeaf reports whether the field's value is a scalar, or a list of them.
func (f *Field) IsLeaf() bool { return len(f.nodes[0].SelectionSet) == 0 }

// Children lists the fields beneath f, for each type that its value can have.
func (f *Field) Children() []*Field {
	public := f.op.Schema.Public
	own := public.Query
	switch {
	case f.Def != nil:
		own = public.Types[f.Def.Type.Name()]
	case f.op.IsMutation():
		own = public.Mutation
	case f.op.IsSubscription():
		own = public.Subscription
	}
	var children []*Field
	for _, member := range f.op.Schema.Members(own) {
		var fields []*Field
		spread := map[string]bool{}
		for _, node := range f.nodes {
			fields = f.collect(fields, member, node.SelectionSet, spread)
		}
		children = append(children, f.viaEntities(member, fields)...)
	}
	return children
}

func (f *Field) collect(fields []*Field, object *ast.Definition, set ast.SelectionSet, spread map[string]bool) []*Field {
	op := f.op
	applies := func(condition string) bool {
		return condition == "" || slices.Contains(op.Schema.Members(op.Schema.Public.Types[condition]), object)
	}
	for _, selection := range set {
		if op.skipped[selection] {
			continue
		}
		switch selection := selection.(type) {
		case *ast.Field:
			if i := slices.IndexFunc(fields, func(f *Field) bool { return f.Key == selection.Alias }); i >= 0 {
				fields[i].nodes = append(fields[i].nodes, selection)
			} else if def := object.Fields.ForName(selection.Name); def != nil { // __typename is nobody's data
				fields = append(fields, f.child(object, def, selection))
			}
		case *ast.InlineFragment:
			if applies(selection.TypeCondition) {
				fields = f.collect(fields, object, selection.SelectionSet, spread)
			}
		case *ast.FragmentSpread:
			if fragment := op.fragments.ForName(selection.Name); !spread[fragment.Name] && applies(fragment.TypeCondition) {
				spread[fragment.Name] = true
				fields = f.collect(fields, object, fragment.SelectionSet, spread)
			}
		}
	}
	return fields
}

func (f *Field) child(owner *ast.Definition, def *ast.FieldDefinition, node *ast.Field) *Field {
	c := &Field{Parent: f, Owner: owner, Def: def, Key: node.Alias, Place: f.Place, Landing: f.Landing, op: f.op, nodes: []*ast.Field{node}}
	enter := func(step string, t *ast.Type) {
		if c.Place = c.Place.Child(step); !t.NonNull {
			c.Landing = c.Place
		}
	}
	if f.Def != nil {
		for item := f.Def.Type.Elem; item != nil; item = item.Elem {
			enter(AnyItem, item)
		}
	}
	enter(c.Key, def.Type)
	return c
}

// Visits keeps a walk of nested interfaces from taking exponential time.
type Visits map[visit]bool

type visit struct {
	def          *ast.FieldDefinition
	place, nodes string
	landing      int
}

func (v Visits) first(f *Field) bool {
	key := visit{def: f.Def, place: f.Place.String(), landing: len(f.Landing)}
	for _, node := range f.nodes {
		key.nodes += fmt.Sprintf("%p", node)
	}
	seen := v[key]
	v[key] = true
	return !seen
}

// Walk visits f and what lies beneath it, as far as enter lets it.
func (f *Field) Walk(seen Visits, enter func(*Field) bool) {
	if seen.first(f) && enter(f) {
		for _, child := range f.Children() {
			child.Walk(seen, enter)
		}
	}
}

// Find returns the field at p that fits, or nil. A path alone does not tell the
// members of a union apart.
func (op *Operation) Find(p Path, fits func(*Field) bool) (found *Field) {
	keys := p.Keys()
	op.Root().Walk(Visits{}, func(f *Field) bool {
		own := f.Place.Keys()
		if found != nil || !slices.Equal(own, keys[:len(own)]) {
			return false
		}
		if len(own) == len(keys) && fits(f) {
			found = f
		}
		return len(own) < len(keys)
	})
	return found
}
