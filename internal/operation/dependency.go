package operation

import "slices"

// Upstreams lists those that the operation can call, given the right data.
func (op *Operation) Upstreams() []string {
	var names []string
	op.Root().Walk(Visits{}, func(f *Field) bool {
		if name := f.Upstream(); name != "" && !slices.Contains(names, name) {
			names = append(names, name)
		}
		return true
	})
	return names
}

// DependsOn reports whether f, or any field above it, calls the upstream.
func (f *Field) DependsOn(upstream string) bool {
	return f != nil && (f.Upstream() == upstream || f.Parent.DependsOn(upstream))
}

// Collateral lists the fields that f's null takes with it on its way up to its
// Landing, although they do not depend on f's upstream.
func (f *Field) Collateral() (lost []*Field) {
	seen := Visits{}
	for next := f; len(next.Place) > len(f.Landing); next = next.Parent {
		// Other types of object are lost only as other items of a list that is lost whole.
		anyType := slices.Contains(next.Place[len(f.Landing):], AnyItem)
		for _, sibling := range next.Parent.Children() {
			if !anyType && sibling.Owner != next.Owner {
				continue
			}
			sibling.Walk(seen, func(other *Field) bool {
				isIndependent := !other.DependsOn(f.Upstream())
				if isIndependent {
					lost = append(lost, other)
				}
				return isIndependent
			})
		}
	}
	return lost
}
