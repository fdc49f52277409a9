package resolvers

import (
	"context"
	"net/http"
	"slices"
	"sync"

	"github.com/breakwater-graphql/breakwater/errmap"
	"github.com/breakwater-graphql/breakwater/internal/fault"
	"github.com/breakwater-graphql/breakwater/internal/value"
	"github.com/breakwater-graphql/breakwater/internal/waterfall"
	"github.com/breakwater-graphql/breakwater/policy"
)

// Experiment is what is done to one request in development.
type Experiment struct {
	// Standing faults act on the shared policies, just as real failures do.
	Standing fault.List
	// Own faults affect this request alone. The calls that they are aimed at run
	// under copies of their policies, which begin fresh and are then thrown away.
	Own fault.List
	// Waterfall, if not nil, records the request's calls.
	Waterfall *waterfall.Waterfall

	mu     sync.Mutex
	copies map[*policy.Chain[*value.Doc]]*policy.Chain[*value.Doc]
}

type experimentKey struct{}

// WithExperiment returns a context under which one operation runs as e says.
func WithExperiment(ctx context.Context, e *Experiment) context.Context {
	return context.WithValue(ctx, experimentKey{}, e)
}

// apply returns the resolver to use in place of r.
func (e *Experiment) apply(r *resolver) *resolver {
	if e == nil || r.unusable != nil {
		return r
	}
	changed, own := *r, e.Own.For(r.Upstream, r.name)
	changed.faults, changed.waterfall = slices.Concat(own, e.Standing.For(r.Upstream, r.name)), e.Waterfall
	if len(own) > 0 {
		changed.chain, changed.isolated = e.copyOf(r), true
	}
	return &changed
}

func (e *Experiment) copyOf(r *resolver) *policy.Chain[*value.Doc] {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.copies == nil {
		e.copies = map[*policy.Chain[*value.Doc]]*policy.Chain[*value.Doc]{}
	}
	if e.copies[r.chain] == nil {
		upstream := policy.NewUpstream(r.upstream.Errors, r.upstream.Policy.Config())
		e.copies[r.chain] = policy.NewChain[*value.Doc](upstream, r.operation, r.policy)
	}
	return e.copies[r.chain]
}

func (u *Upstream) injectedStatus(status int, header http.Header, body []byte) *errmap.Error {
	if u.REST != nil {
		return u.REST.Failure(status, header, body)
	}
	return u.Errors.FromHTTP(status, header, body)
}
