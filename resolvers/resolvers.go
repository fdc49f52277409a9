// Package resolvers binds each field to an upstream call and a policy. It fills
// in the call's templates, shares identical calls within a request, and batches.
package resolvers

import (
	"fmt"

	"github.com/breakwater-graphql/breakwater/errmap"
	"github.com/breakwater-graphql/breakwater/internal/problem"
	"github.com/breakwater-graphql/breakwater/internal/telemetry"
	"github.com/breakwater-graphql/breakwater/internal/value"
	"github.com/breakwater-graphql/breakwater/policy"
	"github.com/breakwater-graphql/breakwater/schema"
)

// Options are what all the resolvers share. Each outlives any one Set.
type Options struct {
	Upstreams map[string]*Upstream
	// FieldPolicy lays a binding's own policy over that of its upstream.
	FieldPolicy func(*schema.Binding, policy.Config, *problem.List) policy.Config
	// These bound the calls of one request, and the bytes that they hold.
	MaxCalls, MaxTransfer int
	Stale                 *StaleStore
	Telemetry             *telemetry.Telemetry
}

// Set holds the resolvers of one schema. It is the engine's backend.
type Set struct {
	resolvers []*resolver // by Binding.Index
	options   Options
}

// Bind checks each binding of s against its upstream. The Set works in spite of
// any problems, but the fields that have one fail with INTERNAL.
func Bind(s *schema.Schema, options Options) (*Set, problem.List) {
	set := &Set{options: options}
	var problems problem.List
	replies := newReplyCheck(s)
	// Fields that make the same calls share a chain, and so can share calls.
	type chainKey struct {
		upstream, operation string
		policy              policy.Config
	}
	chains := map[chainKey]*policy.Chain[*value.Doc]{}
	for _, b := range s.Bindings {
		r := &resolver{Binding: b, name: b.Name(), schema: s, upstream: options.Upstreams[b.Upstream], references: b.References()}
		set.resolvers = append(set.resolvers, r)
		if found := r.bind(options.Upstreams, replies); found != nil {
			problems = append(problems, found...)
			r.unusable = errmap.New(errmap.Internal, fmt.Sprintf("%s does not match what %s offers", b.Name(), b.Upstream))
			r.unusable.Upstream, r.unusable.Cause = b.Upstream, found
		}
		if r.upstream != nil {
			r.policy = options.FieldPolicy(b, r.upstream.Policy.Config(), &problems)
		}
		if b.IsSubscription { // there is no one reply to race for or to keep
			r.policy.Hedge, r.policy.Stale = policy.Hedge{}, policy.Stale{}
		}
		if r.observer = options.Telemetry.Operation(b.Upstream, r.operation); r.unusable != nil {
			continue
		}
		key := chainKey{b.Upstream, r.operation, r.policy}
		if chains[key] == nil {
			chains[key] = policy.NewChain[*value.Doc](r.upstream.Policy, r.operation, r.policy)
		}
		r.chain = chains[key]
	}
	return set, append(problems, replies.finish()...)
}
