// Package policy runs calls under failsafe-go policies. It sees failures only as
// errmap has classified them, and knows no protocol.
package policy

import (
	"context"
	"time"

	"github.com/failsafe-go/failsafe-go"

	"github.com/breakwater-graphql/breakwater/errmap"
)

// Call is something to be attempted, perhaps more than once.
type Call[T any] struct {
	// Idempotent says that sending the call twice does no harm.
	Idempotent bool
	// Write says that the call changes something.
	Write bool
	// Attempt must return promptly when its context ends.
	Attempt func(context.Context, Attempt) (T, *errmap.Error)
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
	upstream errmap.Upstream
	config   Config
	executor failsafe.Executor[outcome[T]]
}

// NewChain builds the policies that config describes.
func NewChain[T any](upstream errmap.Upstream, config Config) *Chain[T] {
	c := &Chain[T]{upstream: upstream, config: config}
	c.executor = failsafe.With(c.retryPolicy())
	return c
}

// run is one call's passage through a chain.
type run[T any] struct {
	Call[T]
	ctx      context.Context
	attempts int
	// telling is the failure that says most about the upstream so far.
	telling      *errmap.Error
	maybeApplied bool
	lastWasIdle  bool
	retryDelay   time.Duration
}

// outcome is how an attempt ended. Failures travel in it rather than as
// failsafe's errors, so that the policies can see whose failures they are.
type outcome[T any] struct {
	run   *run[T]
	value T
	err   *errmap.Error
}

// Do runs call, and returns its value or the failure to tell the client.
func (c *Chain[T]) Do(ctx context.Context, call Call[T]) (T, *errmap.Error) {
	r := &run[T]{Call: call, ctx: ctx}
	// failsafe is not given ctx: when that ends it discards the last outcome,
	// even a write's success. Each attempt watches ctx itself.
	last, _ := c.executor.Get(func() (outcome[T], error) { return c.attempt(r), nil })
	if last.err == nil {
		return last.value, nil
	}
	return last.value, r.failure()
}

func (c *Chain[T]) attempt(r *run[T]) outcome[T] {
	r.attempts++
	value, err := c.send(r, Attempt{Number: r.attempts, FreshConnection: r.lastWasIdle})
	if err != nil {
		if !r.Idempotent {
			err = err.ForWrite()
		}
		r.record(err)
	}
	return outcome[T]{r, value, err}
}

// send bounds the attempt with a context deadline. failsafe's timeout policy
// sets none, so an upstream would never learn of it.
func (c *Chain[T]) send(r *run[T], attempt Attempt) (value T, err *errmap.Error) {
	if r.ctx.Err() != nil {
		return value, c.upstream.Interrupted(r.ctx, errmap.NotSent)
	}
	deadline := time.Now().Add(c.config.Timeout)
	ctx, cancel := context.WithDeadline(r.ctx, deadline)
	defer cancel()
	defer func() {
		if recovered := recover(); recovered != nil {
			err = errmap.Panic(recovered)
			err.Outcome = errmap.MaybeApplied
		}
	}()
	value, err = r.Attempt(ctx, attempt)
	if err != nil && err.Origin == errmap.OriginRequestEnded && err.Category == errmap.DeadlineExceeded {
		if effective, _ := ctx.Deadline(); effective.Equal(deadline) {
			timeout := *err
			timeout.Origin = errmap.OriginTimeout
			err = &timeout
		}
	}
	return value, err
}

func (r *run[T]) record(err *errmap.Error) {
	r.maybeApplied = r.maybeApplied || err.Outcome == errmap.MaybeApplied
	r.lastWasIdle = err.Origin == errmap.OriginIdleConnection
	// A retry that was refused or cut short must not hide why it was needed.
	saysNothing := err.Origin == errmap.OriginGateway || err.Origin == errmap.OriginRequestEnded || r.lastWasIdle
	if r.telling == nil || r.telling.Origin == errmap.OriginIdleConnection || !saysNothing || err.OutcomeUnknown {
		r.telling = err
	}
}

func (r *run[T]) failure() *errmap.Error {
	if !r.Write || !r.maybeApplied || r.telling.OutcomeUnknown {
		return r.telling
	}
	err := *r.telling
	err.OutcomeUnknown = true
	return &err
}
