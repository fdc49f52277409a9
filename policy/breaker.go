package policy

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/failsafe-go/failsafe-go/circuitbreaker"

	"github.com/breakwater-graphql/breakwater/errmap"
)

// probeGrace is how long after a probe sets out other calls wait for its result.
const probeGrace = 200 * time.Millisecond

// BreakerState is the state of a circuit breaker, from best to worst.
type BreakerState uint8

// The states. A breaker is half-open while a probe is under way.
const (
	Closed BreakerState = iota
	HalfOpen
	Open
)

func (s BreakerState) String() string { return [...]string{"closed", "half-open", "open"}[s] }

// breaker stops the calls to an operation that is wholly down. One that is partly
// down stays in service, and the retry budget keeps its load from growing.
//
// Counts alone would open it by chance: failures often come back sooner than
// successes, so a burst of traffic can begin with dozens of them.
type breaker struct {
	errors  errmap.Upstream
	config  Breaker
	circuit circuitbreaker.CircuitBreaker[struct{}]
	// These let a healthy operation's calls pass without the lock.
	troubled, open atomic.Bool

	mu sync.Mutex
	// The failures since the last success.
	since           time.Time
	requests, calls int
	cause           *errmap.Error
	probe           *probe
}

// probe is a call that is let through an open breaker.
type probe struct {
	started time.Time
	done    chan struct{}
}

func (p *probe) finish() {
	if p != nil {
		close(p.done)
	}
}

func (p *probe) isPending() bool {
	if p == nil {
		return false
	}
	select {
	case <-p.done:
		return false
	default:
		return true
	}
}

func newBreaker(errors errmap.Upstream, config Breaker) *breaker {
	return &breaker{
		errors:  errors,
		config:  config,
		circuit: circuitbreaker.NewBuilder[struct{}]().WithFailureThreshold(uint(config.Requests)).WithDelay(config.Delay).Build(),
	}
}

func (b *breaker) isOpen() bool { return b.open.Load() }

func (b *breaker) state() BreakerState {
	b.mu.Lock()
	defer b.mu.Unlock()
	switch {
	case !b.isOpen():
		return Closed
	case b.probe.isPending():
		return HalfOpen
	}
	return Open
}

// admit returns a probe, which the caller must finish, if the call is one.
func (b *breaker) admit(ctx context.Context) (*probe, *errmap.Error) {
	if !b.isOpen() {
		return nil, nil
	}
	current, isOwn := b.nextProbe()
	if isOwn {
		return current, nil
	}
	if current.isPending() {
		grace := time.NewTimer(time.Until(current.started.Add(probeGrace)))
		defer grace.Stop()
		select {
		case <-current.done:
		case <-grace.C:
		case <-ctx.Done():
		}
	}
	if b.isOpen() {
		return nil, b.refusal()
	}
	return nil, nil
}

// nextProbe starts a probe if one is due, and otherwise returns the latest.
func (b *breaker) nextProbe() (p *probe, isNew bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if !b.isOpen() || !b.circuit.TryAcquirePermit() {
		return b.probe, false
	}
	// Opening again at once starts the wait for the next probe, so one that
	// hangs, or whose client hangs up, does not hold up recovery.
	b.circuit.Open()
	b.probe = &probe{time.Now(), make(chan struct{})}
	return b.probe, true
}

func (b *breaker) refusal() *errmap.Error {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.errors.BreakerOpen(b.cause, b.circuit.RemainingDelay())
}

func (b *breaker) observe(v verdict, err *errmap.Error, l *lane) {
	if !b.config.Enabled || v == neutral || v == healthy && !b.troubled.Load() {
		return
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	if v == healthy {
		b.circuit.Close()
		b.circuit.RecordSuccess()
		b.troubled.Store(false)
		b.open.Store(false)
		return
	}
	if b.isOpen() {
		return
	}
	if !b.troubled.Swap(true) {
		b.since, b.requests, b.calls = time.Now(), 0, 0
	}
	b.calls++
	if !l.counted.Swap(true) {
		if b.requests++; b.requests < b.config.Requests {
			b.circuit.RecordFailure()
		}
	}
	// The failure that trips the circuit is held back until the rest holds too.
	if b.requests >= b.config.Requests && b.calls >= b.config.Calls && time.Since(b.since) >= b.config.After {
		b.circuit.RecordFailure()
		b.cause = err
		b.open.Store(b.circuit.IsOpen())
	}
}
