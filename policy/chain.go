// Package policy runs calls under failsafe-go policies. It sees failures only as
// errmap has classified them, and knows no protocol.
//
// From the outside in, a call meets: retry, hedge, circuit breaker, rate limit,
// bulkhead, and the attempt's timeout. Retries and hedges share one budget.
package policy

import (
	"context"
	"hash/maphash"
	"time"

	"github.com/failsafe-go/failsafe-go"

	"github.com/breakwater-graphql/breakwater/errmap"
	"github.com/breakwater-graphql/breakwater/internal/deadline"
)

// Call is something to be attempted, perhaps more than once.
type Call[T any] struct {
	// Request is what the call is a part of. If nil, the call stands alone.
	Request *Request
	// Idempotent says that sending the call twice does no harm.
	Idempotent bool
	// Write says that the call changes something.
	Write bool
	// Personal says that the call carries the client's identity, so that an
	// exhausted quota may be only that client's.
	Personal bool
	// Identity may be nil. It lets an open breaker try a call that is unlike
	// those that failed, so that one client's bad input cannot lock others out.
	Identity Fingerprinter
	// Attempt must return promptly when its context ends. When hedging is on it
	// is called concurrently, and a loser may outlast [Chain.Do].
	Attempt func(context.Context, Attempt) (T, *errmap.Error)
}

// Fingerprinter tells calls apart by what they send.
type Fingerprinter interface {
	Fingerprint(seed maphash.Seed) uint64
}

// Attempt describes one try at a call.
type Attempt struct {
	// Number starts at 1.
	Number int
	// FreshConnection says that the last try met a dead idle connection.
	FreshConnection bool
}

// Chain is the policies of one upstream operation. It is safe for concurrent use.
type Chain[T any] struct {
	*operation
	guard
	config Config
	// hedged is nil if hedging is off. It is for reads only: the loser of an
	// idempotent write could land after, and undo, a later write.
	hedged   failsafe.Executor[outcome[T]]
	retrying failsafe.Executor[outcome[T]]
}

// NewChain builds the policies that config describes, except for those that
// belong to the upstream. Chains for one operation share their state.
func NewChain[T any](upstream *Upstream, operation string, config Config) *Chain[T] {
	c := &Chain[T]{config: config}
	c.operation, c.guard = upstream.share(operation, config)
	c.retrying = failsafe.With(c.retryPolicy())
	if config.Hedge.Delay > 0 {
		c.hedged = failsafe.With(c.retryPolicy(), c.hedgePolicy())
	}
	return c
}

// Do runs call, and returns its value or the failure to tell the client.
func (c *Chain[T]) Do(ctx context.Context, call Call[T]) (T, *errmap.Error) {
	if call.Request == nil {
		call.Request = new(Request)
	}
	r := &run[T]{Call: call, ctx: ctx, lane: call.Request.lane(c.operation)}
	// failsafe is not given ctx: when that ends it discards the last outcome,
	// even a write's success. Each attempt watches ctx itself.
	var last outcome[T]
	if c.hedged != nil && call.Idempotent && !call.Write {
		last, _ = c.hedged.GetWithExecution(func(e failsafe.Execution[outcome[T]]) (outcome[T], error) { return c.race(r, e), nil })
	} else if last = c.attempt(ctx, r); !last.succeeded && r.mayRetry() {
		last = c.retryAfter(last)
	}
	if last.succeeded {
		return last.value, nil
	}
	failure, attempts := r.failure()
	call.Request.noteFailure(attempts, c.breaker.isOpen())
	return last.value, failure
}

func (c *Chain[T]) attempt(ctx context.Context, r *run[T]) outcome[T] {
	attempt := r.begin()
	value, err := c.admitAndSend(ctx, r, attempt)
	r.end(err)
	return outcome[T]{run: r, value: value, succeeded: err == nil}
}

// admitAndSend uses the breaker and the bulkhead by their permits rather than as
// composed policies, which allow no outcome that is neither success nor failure.
func (c *Chain[T]) admitAndSend(ctx context.Context, r *run[T], attempt Attempt) (value T, err *errmap.Error) {
	if ctx.Err() != nil {
		return value, c.errors.Interrupted(ctx, errmap.NotSent)
	}
	probe, err := c.breaker.admit(ctx, r.Identity)
	if err != nil {
		return value, err
	}
	defer probe.finish()
	if err = c.awaitRate(ctx); err != nil {
		return value, err
	}
	if err = c.bulkhead.enter(ctx, r.lane); err != nil {
		return value, err
	}
	if probe == nil && c.breaker.isOpen() { // since this call joined the queue
		c.bulkhead.leave(r.lane)
		return value, c.breaker.refusal()
	}

	if attempt.Number == 1 {
		c.budget.earn()
	}
	start := time.Now()
	value, err = c.send(ctx, r, attempt, start)
	end := start.Add(time.Since(start)) // one reading of the clock, where Now takes two
	verdict := judge(err, r.Personal, end.Sub(start) >= min(c.config.Timeout/2, time.Second))
	c.count(verdict)
	c.breaker.observe(verdict, err, r.lane, r.Identity)
	c.bulkhead.finish(r.lane, err, start, end, c.config.Timeout)
	return value, err
}

// send bounds the attempt with a context deadline. failsafe's timeout policy
// sets none, so an upstream would never learn of it.
func (c *Chain[T]) send(parent context.Context, r *run[T], attempt Attempt, start time.Time) (value T, err *errmap.Error) {
	end := start.Add(c.config.Timeout)
	ctx := deadline.At(parent, end)
	defer ctx.Cancel()
	defer func() { // further out, a panic would leak the permits
		if recovered := recover(); recovered != nil {
			err = errmap.Panic(recovered)
			err.Outcome = errmap.MaybeApplied
		}
	}()
	value, err = r.Attempt(ctx, attempt)
	if err != nil && err.Origin == errmap.OriginRequestEnded && err.Category == errmap.DeadlineExceeded {
		if effective, _ := ctx.Deadline(); effective.Equal(end) {
			timeout := *err
			timeout.Origin = errmap.OriginTimeout
			err = &timeout
		}
	}
	return value, err
}
