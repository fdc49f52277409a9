package engine

import "slices"

// deferUsage is one @defer at one place in a plan.
type deferUsage struct {
	number int
	label  string
	// parent is the @defer around it, if any.
	parent *deferUsage
}

// deferredGroup is the fields of an object that just the same fragments defer.
// Grouping them so delivers each field once, however fragments overlap.
type deferredGroup struct {
	usages    []*deferUsage
	selection *selection
}

// usagesOf returns the outermost fragments that a field comes with, in order. It
// returns none if the field is also asked for outside any.
func usagesOf(nodes []node) []*deferUsage {
	var all []*deferUsage
	for _, n := range nodes {
		if n.usage == nil {
			return nil
		}
		all = append(all, n.usage)
	}
	slices.SortFunc(all, func(a, b *deferUsage) int { return a.number - b.number })
	all = slices.Compact(all)
	return slices.DeleteFunc(slices.Clone(all), func(usage *deferUsage) bool {
		for outer := usage.parent; outer != nil; outer = outer.parent {
			if _, found := slices.BinarySearchFunc(all, outer.number, func(u *deferUsage, number int) int { return u.number - number }); found {
				return true
			}
		}
		return false
	})
}
