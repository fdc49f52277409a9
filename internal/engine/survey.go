package engine

import (
	"fmt"
	"slices"

	"github.com/vektah/gqlparser/v2/ast"

	"github.com/breakwater-graphql/breakwater/errmap"
)

// validationWorkFactor, times the plan size limit, is how many nodes the
// validator may be asked to visit.
const validationWorkFactor = 3

// maxAliasLength matters because a key is repeated for each object and each error.
const maxAliasLength = 256

// survey measures a parsed document and finds its conditions. It must come
// before validation, which walks every fragment again for each definition that
// reaches it, and so can take seconds on a short document.
func survey(op *operation, limits Limits) *errmap.Error {
	if len(op.doc.Fragments) > limits.Fragments || len(op.doc.Operations) > limits.Fragments {
		return Exceeded("fragments", limits.Fragments, "the document has too many fragments or operations")
	}
	s := surveyor{op: op, byName: make(map[string]*outline, len(op.fragments))}
	outlines := make([]outline, len(op.doc.Fragments)+len(op.doc.Operations))
	for i, fragment := range op.doc.Fragments {
		s.selections(&outlines[i], fragment.SelectionSet)
		if s.byName[fragment.Name] == nil { // of two with one name, the validator follows the first
			s.byName[fragment.Name] = &outlines[i]
		}
	}
	for i, def := range op.doc.Operations {
		s.selections(&outlines[len(op.doc.Fragments)+i], def.SelectionSet)
	}
	if s.aliases > limits.Aliases {
		return Exceeded("aliases", limits.Aliases, "the document has too many aliases")
	}
	if s.longestAlias > maxAliasLength {
		return errmap.Invalid(errmap.CodeLimitExceeded, fmt.Sprintf("an alias is longer than %d characters", maxAliasLength))
	}
	for i := range outlines {
		op.size += outlines[i].nodes
		switch depth := s.reach(&outlines[i], i+1); {
		case depth > limits.Depth:
			return Exceeded("depth", limits.Depth, "fragments are nested too deeply")
		case s.work > validationWorkFactor*limits.PlanSize:
			return Exceeded("plan_size", limits.PlanSize, "the document is too large once its fragments are spread out")
		}
	}
	slices.Sort(op.conditions)
	op.conditions = slices.Compact(op.conditions)
	return nil
}

// outline is one definition, without the fragments that it spreads.
type outline struct {
	nodes     int
	spreads   []string
	reachedBy int
	depth     int
}

type surveyor struct {
	op           *operation
	byName       map[string]*outline
	aliases      int
	work         int
	longestAlias int
}

// reach adds up what the definition numbered walk leads to, and returns how
// deeply that nests.
func (s *surveyor) reach(o *outline, walk int) int {
	if o.reachedBy != walk {
		o.reachedBy, o.depth = walk, 0
		s.work += o.nodes
		depth := 0
		for _, name := range o.spreads {
			if next := s.byName[name]; next != nil {
				depth = max(depth, 1+s.reach(next, walk))
			}
		}
		o.depth = depth
	}
	return o.depth
}

func (s *surveyor) selections(o *outline, set ast.SelectionSet) {
	for _, selection := range set {
		o.nodes++
		switch selection := selection.(type) {
		case *ast.Field:
			if selection.Alias != selection.Name {
				s.aliases, s.longestAlias = s.aliases+1, max(s.longestAlias, len(selection.Alias))
			}
			s.arguments(o, selection.Arguments)
			s.directives(o, selection.Directives)
			s.selections(o, selection.SelectionSet)
		case *ast.InlineFragment:
			s.directives(o, selection.Directives)
			s.selections(o, selection.SelectionSet)
		case *ast.FragmentSpread:
			s.directives(o, selection.Directives)
			o.spreads = append(o.spreads, selection.Name)
		}
	}
}

func (s *surveyor) directives(o *outline, directives ast.DirectiveList) {
	for _, d := range directives {
		o.nodes++
		s.arguments(o, d.Arguments)
		s.op.defers = s.op.defers || d.Name == "defer"
		if condition := conditionOf(d); condition != nil && condition.Kind == ast.Variable {
			s.op.conditions = append(s.op.conditions, condition.Raw)
		}
	}
}

func (s *surveyor) arguments(o *outline, arguments ast.ArgumentList) {
	for _, argument := range arguments {
		o.nodes += countValues(argument.Value)
	}
}

func countValues(v *ast.Value) int {
	count := 1
	for _, child := range v.Children {
		count += countValues(child.Value)
	}
	return count
}

// conditionOf returns the `if` of a @skip, an @include or a @defer, and otherwise nil.
func conditionOf(d *ast.Directive) *ast.Value {
	if d.Name != "skip" && d.Name != "include" && d.Name != "defer" {
		return nil
	}
	if argument := d.Arguments.ForName("if"); argument != nil {
		return argument.Value
	}
	return nil
}
