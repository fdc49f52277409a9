package engine

import (
	"fmt"
	"slices"

	"github.com/vektah/gqlparser/v2/ast"

	"github.com/breakwater-graphql/breakwater/errmap"
	"github.com/breakwater-graphql/breakwater/internal/value"
)

// collector is the specification's CollectFields, for one object type.
type collector struct {
	planner *planner
	object  *namedType
	// groups holds the nodes of each response key, in order of first mention.
	groups  [][]*ast.Field
	indexOf map[string]int
	spread  map[string]bool
}

func (c *collector) collect(set ast.SelectionSet) {
	if c.planner.spend(len(set)); c.planner.refusals != nil {
		return
	}
	for _, selection := range set {
		switch selection := selection.(type) {
		case *ast.Field:
			if c.included(selection.Directives) {
				c.add(selection)
			}
		case *ast.InlineFragment:
			if c.applies(selection.TypeCondition) && c.included(selection.Directives) {
				c.collect(selection.SelectionSet)
			}
		case *ast.FragmentSpread:
			fragment := c.planner.op.fragments[selection.Name]
			if c.applies(fragment.TypeCondition) && !c.spread[fragment.Name] && c.included(selection.Directives) {
				c.spread[fragment.Name] = true
				c.collect(fragment.SelectionSet)
			}
		}
	}
}

func (c *collector) add(node *ast.Field) {
	if i, seen := c.indexOf[node.Alias]; seen {
		c.groups[i] = append(c.groups[i], node)
		return
	}
	c.indexOf[node.Alias] = len(c.groups)
	c.groups = append(c.groups, []*ast.Field{node})
}

func (c *collector) applies(typeCondition string) bool {
	return typeCondition == "" || slices.Contains(c.object.answersTo, typeCondition)
}

func (c *collector) included(directives ast.DirectiveList) bool {
	for _, d := range directives {
		condition := conditionOf(d)
		if condition == nil {
			continue
		}
		holds := condition.Raw == "true"
		if condition.Kind == ast.Variable {
			v := c.planner.variables[condition.Raw]
			if v.Kind() != value.Bool {
				c.planner.fail(errmap.Invalid(errmap.CodeBadUserInput, fmt.Sprintf("variable $%s must not be null, since @%s reads it", condition.Raw, d.Name)), d.Position)
			}
			holds = v.IsTrue()
		}
		if holds == (d.Name == "skip") {
			return false
		}
	}
	return true
}
