package policy

import (
	"context"
	"sync"
	"time"

	"github.com/breakwater-graphql/breakwater/errmap"
)

// run is one call's passage through a chain.
type run[T any] struct {
	Call[T]
	ctx        context.Context
	lane       *lane
	retries    int
	retryDelay time.Duration

	mu                sync.Mutex
	attempts, pending int
	// last is the latest failure, and telling the one that says most about the
	// upstream.
	last, telling *errmap.Error
	maybeApplied  bool
}

// outcome is how an attempt ended. Its failure is in the run rather than being
// failsafe's error, so that the policies can see the whole call.
type outcome[T any] struct {
	run       *run[T]
	value     T
	succeeded bool
	// withheld marks a hedge that was not sent.
	withheld bool
}

func (r *run[T]) begin() Attempt {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.attempts++
	r.pending++
	return Attempt{Number: r.attempts, FreshConnection: r.last != nil && r.last.Origin == errmap.OriginIdleConnection}
}

func (r *run[T]) end(err *errmap.Error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if err == nil { // stays pending, so that no rival's failure ends the race first
		return
	}
	r.pending--
	if !r.Idempotent {
		err = err.ForWrite()
	}
	r.last, r.maybeApplied = err, r.maybeApplied || err.Outcome == errmap.MaybeApplied
	// A retry that was refused or cut short must not hide why it was needed.
	saysNothing := err.Origin == errmap.OriginGateway || err.Origin == errmap.OriginRequestEnded || err.Origin == errmap.OriginIdleConnection
	if r.telling == nil || r.telling.Origin == errmap.OriginIdleConnection || !saysNothing || err.OutcomeUnknown {
		r.telling = err
	}
}

// state returns the latest failure, and how many attempts have not failed.
func (r *run[T]) state() (last *errmap.Error, pending int) {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.last, r.pending
}

func (r *run[T]) failure() (_ *errmap.Error, attempts int) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if !r.Write || !r.maybeApplied || r.telling.OutcomeUnknown {
		return r.telling, r.attempts
	}
	err := *r.telling
	err.OutcomeUnknown = true
	return &err, r.attempts
}
