package engine

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/vektah/gqlparser/v2/ast"

	"github.com/breakwater-graphql/breakwater/errmap"
	"github.com/breakwater-graphql/breakwater/internal/value"
)

// node is a field as written, with the innermost @defer around it, if any.
type node struct {
	*ast.Field
	usage *deferUsage
}

// collector is the specification's CollectFields, for one object type.
type collector struct {
	planner *planner
	object  *namedType
	// mayDefer is false where @defer is to be ignored.
	mayDefer bool
	// groups holds the nodes of each response key, in order of first mention.
	groups  [][]node
	indexOf map[string]int
	spread  map[string]bool
	usages  []*deferUsage
}

func (c *collector) collect(set ast.SelectionSet, usage *deferUsage) {
	if c.planner.spend(len(set)); c.planner.refusals != nil {
		return
	}
	for _, selection := range set {
		switch selection := selection.(type) {
		case *ast.Field:
			if c.included(selection.Directives) {
				c.add(node{selection, usage})
			}
		case *ast.InlineFragment:
			if c.applies(selection.TypeCondition) && c.included(selection.Directives) {
				c.collect(selection.SelectionSet, cmp.Or(c.deferral(selection.Directives, usage), usage))
			}
		case *ast.FragmentSpread:
			fragment := c.planner.op.fragments[selection.Name]
			if !c.applies(fragment.TypeCondition) || c.spread[fragment.Name] || !c.included(selection.Directives) {
				continue
			}
			// Only what comes at once can stand in for a later spread.
			inner := cmp.Or(c.deferral(selection.Directives, usage), usage)
			c.spread[fragment.Name] = inner == nil
			c.collect(fragment.SelectionSet, inner)
		}
	}
}

func (c *collector) add(n node) {
	if i, seen := c.indexOf[n.Alias]; seen {
		c.groups[i] = append(c.groups[i], n)
		return
	}
	c.indexOf[n.Alias] = len(c.groups)
	c.groups = append(c.groups, []node{n})
}

// deferral returns nil unless the directives defer their fragment.
func (c *collector) deferral(directives ast.DirectiveList, parent *deferUsage) *deferUsage {
	d := directives.ForName("defer")
	if d == nil || !c.mayDefer {
		return nil
	}
	if condition := conditionOf(d); condition != nil {
		if v := c.planner.variables[condition.Raw]; condition.Kind == ast.Variable && v.Kind() == value.Bool && !v.IsTrue() ||
			condition.Kind == ast.BooleanValue && condition.Raw == "false" {
			return nil
		}
	}
	c.planner.usages++
	usage := &deferUsage{number: c.planner.usages, parent: parent}
	if label := d.Arguments.ForName("label"); label != nil && label.Value.Kind != ast.NullValue {
		if usage.label = label.Value.Raw; label.Value.Kind == ast.Variable {
			c.planner.fail(errmap.Invalid(errmap.CodeValidationFailed, "the label of a @defer must be written out, not a variable"), d.Position)
		}
	}
	c.usages = append(c.usages, usage)
	return usage
}

func (c *collector) applies(typeCondition string) bool {
	return typeCondition == "" || slices.Contains(c.object.answersTo, typeCondition)
}

func (c *collector) included(directives ast.DirectiveList) bool {
	for _, d := range directives {
		condition := conditionOf(d)
		if condition == nil || d.Name == "defer" {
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
