package resolvers

import (
	"cmp"
	"maps"
	"slices"

	"github.com/breakwater-graphql/breakwater/policy"
)

// Status returns that of each operation that a field is bound to, by upstream
// and name. Where its fields have several breakers, it gives the most open.
func (s *Set) Status() []policy.Status {
	operations := map[[2]string]policy.Status{}
	for _, r := range s.resolvers {
		if r.chain != nil {
			status, key := r.chain.Status(), [2]string{r.Upstream, r.operation}
			status.Breaker = max(status.Breaker, operations[key].Breaker)
			operations[key] = status
		}
	}
	return slices.SortedFunc(maps.Values(operations), func(a, b policy.Status) int {
		return cmp.Or(cmp.Compare(a.Upstream, b.Upstream), cmp.Compare(a.Operation, b.Operation))
	})
}
