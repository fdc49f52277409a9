package policy

import (
	"cmp"
	"math/rand/v2"
	"time"

	"github.com/failsafe-go/failsafe-go"
	"github.com/failsafe-go/failsafe-go/retrypolicy"

	"github.com/breakwater-graphql/breakwater/errmap"
)

const firstBackoff = 25 * time.Millisecond

func (c *Chain[T]) retryPolicy() failsafe.Policy[outcome[T]] {
	return retrypolicy.NewBuilder[outcome[T]]().
		// A dead idle connection is replaced even when retries are off.
		WithMaxAttempts(max(c.config.Retry.Attempts, 2)).
		HandleIf(func(o outcome[T], _ error) bool { return !o.succeeded && o.run.mayRetry() }).
		AbortIf(func(o outcome[T], _ error) bool { return !c.scheduleRetry(o.run) }).
		OnRetry(func(e failsafe.ExecutionEvent[outcome[T]]) { e.LastResult().run.awaitRetry() }).
		ReturnLastFailure().
		Build()
}

// retryAfter hands a failed first attempt to the retry policy. Calls that need no
// retry are spared the dozen allocations of a failsafe execution.
func (c *Chain[T]) retryAfter(first outcome[T]) outcome[T] {
	r := first.run
	last, _ := c.retrying.Get(func() (outcome[T], error) {
		if r.retries == 0 {
			return first, nil
		}
		return c.attempt(r.ctx, r), nil
	})
	return last
}

// awaitRetry stands in for failsafe's delay, which would outlast a cancelled request.
func (r *run[T]) awaitRetry() {
	select {
	case <-time.After(r.retryDelay):
	case <-r.ctx.Done():
	}
}

// mayRetry leaves out timeouts, since a slow upstream needs less work rather
// than more, and the gateway's own refusals.
func (r *run[T]) mayRetry() bool {
	err, _ := r.state()
	return err.Retryable && (r.Idempotent || err.Outcome == errmap.NotSent) &&
		err.Origin != errmap.OriginGateway && err.Origin != errmap.OriginRequestEnded &&
		err.Category != errmap.DeadlineExceeded
}

// scheduleRetry sets r.retryDelay, or returns false if it is better to answer
// now. The jitter never makes the wait shorter than the upstream asked.
func (c *Chain[T]) scheduleRetry(r *run[T]) bool {
	err, _ := r.state()
	if r.retries++; r.retries == 1 && err.Origin == errmap.OriginIdleConnection {
		r.retryDelay = 0
		return true
	}
	longest, attempts := c.config.Retry.MaxDelay, c.config.Retry.Attempts
	if r.retries >= min(attempts, cmp.Or(r.Request.MaxAttempts, attempts)) || err.RetryAfter > longest || c.breaker.isOpen() || r.ctx.Err() != nil {
		return false
	}
	backoff := min(firstBackoff<<min(r.retries-1, 20), longest)
	r.retryDelay = min(max(err.RetryAfter, backoff/2)+rand.N(backoff/2+1), longest) //nolint:gosec // jitter needs no secrecy
	deadline, bounded := r.ctx.Deadline()
	return (!bounded || r.retryDelay < time.Until(deadline)) && c.budget.spend()
}
