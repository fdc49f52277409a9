// Package lab is what a gateway has in development only: injected faults, the
// live state of its upstreams, and the private causes of its errors.
package lab

import (
	"maps"
	"slices"
	"sync/atomic"

	"github.com/breakwater-graphql/breakwater/internal/fault"
	"github.com/breakwater-graphql/breakwater/policy"
	"github.com/breakwater-graphql/breakwater/schema"
)

// Lab holds the standing faults. It is safe for concurrent use.
type Lab struct {
	status   func() []policy.Status
	subject  atomic.Pointer[subject]
	standing atomic.Pointer[fault.List]
}

// subject is what faults can be aimed at.
type subject struct {
	targets   fault.Targets
	protocols map[string]string
	fields    map[string][]string
}

// New returns a lab with no faults. Call [Lab.Describe] before it is used.
func New(status func() []policy.Status) *Lab {
	l := &Lab{status: status}
	l.standing.Store(new(fault.List))
	return l
}

// Describe tells the lab the schema, and each upstream's protocol by its name.
// It drops the standing faults that are left with no target, and returns them.
func (l *Lab) Describe(s *schema.Schema, protocols map[string]string) (dropped fault.List) {
	next := &subject{protocols: protocols, fields: map[string][]string{}}
	next.targets.Upstreams = slices.Sorted(maps.Keys(protocols))
	for _, b := range s.Bindings {
		next.targets.Fields = append(next.targets.Fields, b.Name())
		next.fields[b.Upstream] = append(next.fields[b.Upstream], b.Name())
	}
	l.subject.Store(next)

	var kept fault.List
	standing := l.standing.Load()
	for _, f := range *standing {
		if _, err := l.parse(f.String()); err != nil {
			dropped = append(dropped, f)
		} else {
			kept = append(kept, f)
		}
	}
	l.standing.CompareAndSwap(standing, &kept) // or a client has just set others
	return dropped
}

func (l *Lab) parse(text string) (fault.List, error) {
	return fault.Parse(text, l.subject.Load().targets)
}
