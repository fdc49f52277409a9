package drill

import (
	"slices"

	"github.com/vektah/gqlparser/v2/ast"

	"github.com/breakwater-graphql/breakwater/schema"
)

// field is a key that an operation selects on one object type. It ignores @skip
// and @include, since the responses show what those left out.
type field struct {
	op    *operation
	key   string
	owner *ast.Definition
	// def is nil for the operation's root.
	def        *ast.FieldDefinition
	selections ast.SelectionSet
}

func (op *operation) root() *field { return &field{op: op, selections: op.def.SelectionSet} }

func (f *field) coordinate() string { return f.owner.Name + "." + f.def.Name }

func (f *field) binding() *schema.Binding { return f.op.schema.Binding(f.def) }

// upstream is empty for a field that makes no call.
func (f *field) upstream() string {
	if b := f.binding(); b != nil {
		return b.Upstream
	}
	return ""
}

// children lists the fields beneath f, for each type that its value can have.
func (f *field) children() []*field {
	public := f.op.schema.Public
	own := public.Query
	if f.def != nil {
		own = public.Types[f.def.Type.Name()]
	} else if f.op.isMutation() {
		own = public.Mutation
	}
	var children []*field
	for _, member := range f.op.schema.Members(own) {
		children = append(children, f.op.collect(nil, member, f.selections, map[string]bool{})...)
	}
	return children
}

func (op *operation) collect(fields []*field, object *ast.Definition, set ast.SelectionSet, spread map[string]bool) []*field {
	applies := func(condition string) bool {
		return condition == "" || slices.Contains(op.schema.Members(op.schema.Public.Types[condition]), object)
	}
	for _, selection := range set {
		switch selection := selection.(type) {
		case *ast.Field:
			if i := slices.IndexFunc(fields, func(f *field) bool { return f.key == selection.Alias }); i >= 0 {
				fields[i].selections = slices.Concat(fields[i].selections, selection.SelectionSet)
			} else if def := object.Fields.ForName(selection.Name); def != nil { // __typename is nobody's data
				fields = append(fields, &field{op, selection.Alias, object, def, selection.SelectionSet})
			}
		case *ast.InlineFragment:
			if applies(selection.TypeCondition) {
				fields = op.collect(fields, object, selection.SelectionSet, spread)
			}
		case *ast.FragmentSpread:
			if fragment := op.fragments.ForName(selection.Name); !spread[fragment.Name] && applies(fragment.TypeCondition) {
				spread[fragment.Name] = true
				fields = op.collect(fields, object, fragment.SelectionSet, spread)
			}
		}
	}
	return fields
}

// visits keeps a walk of nested interfaces from taking exponential time.
type visits map[visit]bool

type visit struct {
	path string
	def  *ast.FieldDefinition
}

func (v visits) first(at path, f *field) bool {
	key := visit{at.String(), f.def}
	seen := v[key]
	v[key] = true
	return !seen
}

// walk visits f and what lies beneath it, as far as enter lets it.
func (f *field) walk(at path, seen visits, enter func(*field, path) bool) {
	if !seen.first(at, f) || !enter(f, at) {
		return
	}
	for _, child := range f.children() {
		child.walk(at.child(child.key), seen, enter)
	}
}

// upstreams lists those that the operation can call, given the right data.
func (op *operation) upstreams() []string {
	var names []string
	op.root().walk(nil, visits{}, func(f *field, _ path) bool {
		if name := f.upstream(); name != "" && !slices.Contains(names, name) {
			names = append(names, name)
		}
		return true
	})
	return names
}

// trace returns the fields that lead from the root, which comes first, to the
// one at p that fits. It returns nil if there is none. A path alone does not
// tell the members of a union apart.
func (op *operation) trace(p path, fits func(*field) bool) []*field {
	keys, seen := p.keys(), visits{}
	var descend func(f *field, depth int) []*field
	descend = func(f *field, depth int) []*field {
		if depth == len(keys) {
			if fits(f) {
				return []*field{f}
			}
			return nil
		}
		for _, child := range f.children() {
			if child.key == keys[depth] && seen.first(keys[:depth+1], child) {
				if rest := descend(child, depth+1); rest != nil {
					return append([]*field{f}, rest...)
				}
			}
		}
		return nil
	}
	return descend(op.root(), 0)
}
