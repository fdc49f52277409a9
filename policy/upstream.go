package policy

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/failsafe-go/failsafe-go/ratelimiter"

	"github.com/breakwater-graphql/breakwater/errmap"
)

// Upstream is the state that all the chains of one service share. It is safe for
// concurrent use.
type Upstream struct {
	errors  errmap.Upstream
	config  Config
	permits *permits
	rate    ratelimiter.RateLimiter[struct{}]

	mu         sync.Mutex
	operations map[string]*operation
}

type operation struct {
	*Upstream
	name            string
	bulkhead        *operationBulkhead
	guards          map[guardKey]guard
	calls, failures atomic.Uint64
}

// guard is what learns from an operation's failures.
type guard struct {
	breaker *breaker
	budget  *budget
}

// guardKey sets apart a field that overrides these, so that, for one, a tight
// timeout of its own cannot open the breaker of others.
type guardKey struct {
	timeout time.Duration
	breaker Breaker
	budget  float64
	burst   int
}

// NewUpstream builds config's bulkhead and rate limit.
func NewUpstream(errors errmap.Upstream, config Config) *Upstream {
	u := &Upstream{errors: errors, config: config, operations: map[string]*operation{}}
	u.permits = newPermits(config.Bulkhead.Concurrency, config.Bulkhead.Queue)
	if config.RateLimit.PerSecond > 0 {
		u.rate = ratelimiter.NewSmoothWithMaxRate[struct{}](config.RateLimit.interval())
	}
	return u
}

// Config returns the settings that the upstream was built with.
func (u *Upstream) Config() Config { return u.config }

func (u *Upstream) share(name string, config Config) (*operation, guard) {
	u.mu.Lock()
	defer u.mu.Unlock()
	op := u.operations[name]
	if op == nil {
		op = &operation{Upstream: u, name: name, bulkhead: newOperationBulkhead(u), guards: map[guardKey]guard{}}
		u.operations[name] = op
	}
	key := guardKey{config.Timeout, config.Breaker, config.Retry.Budget, config.Retry.Burst}
	if _, exists := op.guards[key]; !exists {
		op.guards[key] = guard{newBreaker(u.errors, config.Breaker), newBudget(config.Retry)}
	}
	return op, op.guards[key]
}

func (op *operation) count(v verdict) {
	if op.calls.Add(1); v == failing {
		op.failures.Add(1)
	}
}

func (r RateLimit) interval() time.Duration {
	return max(time.Duration(float64(time.Second)/r.PerSecond), 1)
}

func (u *Upstream) awaitRate(ctx context.Context) *errmap.Error {
	if u.rate == nil {
		return nil
	}
	switch {
	case u.rate.AcquirePermitWithMaxWait(ctx, u.config.RateLimit.MaxWait) == nil:
		return nil
	case ctx.Err() != nil:
		return u.errors.Interrupted(ctx, errmap.NotSent)
	}
	return u.errors.RateLimited(u.config.RateLimit.interval())
}

// Status is how one operation is doing.
type Status struct {
	Upstream, Operation string
	Breaker             BreakerState
	InFlight            int
	// Calls counts the attempts that were made, and Failures those of them that
	// speak against the upstream's health.
	Calls, Failures uint64
}

func (op *operation) status(breaker BreakerState) Status {
	return Status{op.errors.Name, op.name, breaker, int(op.bulkhead.inFlight.Load()), op.calls.Load(), op.failures.Load()}
}

// Status returns that of the chain's operation, with the chain's own breaker.
func (c *Chain[T]) Status() Status { return c.status(c.breaker.state()) }

// Status returns that of each operation, by name.
func (u *Upstream) Status() []Status {
	u.mu.Lock()
	defer u.mu.Unlock()
	list := make([]Status, 0, len(u.operations))
	for _, op := range u.operations {
		status := op.status(Closed)
		for _, g := range op.guards {
			status.Breaker = max(status.Breaker, g.breaker.state())
		}
		list = append(list, status)
	}
	slices.SortFunc(list, func(a, b Status) int { return cmp.Compare(a.Operation, b.Operation) })
	return list
}
