package policy

import (
	"context"
	"hash/maphash"
	"sync"
	"sync/atomic"
	"time"

	"github.com/failsafe-go/failsafe-go/circuitbreaker"

	"github.com/breakwater-graphql/breakwater/errmap"
)

// probeGrace is how long after a probe sets out other calls wait for its result.
const probeGrace = 200 * time.Millisecond

const maxFingerprints = 1024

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
// failsafe keeps its state and its timer, but its thresholds are only counts,
// which would open it by chance: failures often come back sooner than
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
	// failed holds the fingerprints of those calls. Any other call has a turn at
	// probing of its own, which comes at novelTurn.
	failed    map[uint64]bool
	seed      maphash.Seed
	novelTurn time.Time
}

// probe is a call that is let through an open breaker.
type probe struct {
	graceEnds time.Time
	done      chan struct{}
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
		seed:    maphash.MakeSeed(),
		circuit: circuitbreaker.NewBuilder[struct{}]().WithDelay(config.Delay).Build(),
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
func (b *breaker) admit(ctx context.Context, id Fingerprinter) (*probe, *errmap.Error) {
	if !b.isOpen() {
		return nil, nil
	}
	current, isOwn := b.nextProbe(id)
	if isOwn {
		return current, nil
	}
	if current.isPending() {
		grace := time.NewTimer(time.Until(current.graceEnds))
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
func (b *breaker) nextProbe(id Fingerprinter) (p *probe, isNew bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	switch {
	case !b.isOpen():
		return b.probe, false
	case b.circuit.TryAcquirePermit():
		// Opening again at once starts the wait for the next probe, so one that
		// hangs, or whose client hangs up, does not hold up recovery.
		b.circuit.Open()
	case id != nil && time.Now().After(b.novelTurn) && !b.failed[id.Fingerprint(b.seed)]:
		b.novelTurn = time.Now().Add(b.config.Delay)
	default:
		return b.probe, false
	}
	graceEnds := time.Now().Add(probeGrace)
	if b.probe.isPending() { // if probes hang, more waiting would only bunch calls up
		graceEnds = b.probe.graceEnds
	}
	b.probe = &probe{graceEnds, make(chan struct{})}
	return b.probe, true
}

func (b *breaker) refusal() *errmap.Error {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.errors.BreakerOpen(b.cause, b.circuit.RemainingDelay())
}

func (b *breaker) observe(v verdict, err *errmap.Error, l *lane, id Fingerprinter) {
	if !b.config.Enabled || v == neutral || v == healthy && !b.troubled.Load() {
		return
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	if v == healthy {
		b.circuit.Close()
		b.troubled.Store(false)
		b.open.Store(false)
		return
	}
	if !b.troubled.Swap(true) {
		b.since, b.requests, b.calls, b.failed = time.Now(), 0, 0, map[uint64]bool{}
	}
	if id != nil && len(b.failed) < maxFingerprints {
		b.failed[id.Fingerprint(b.seed)] = true
	}
	if b.isOpen() {
		return
	}
	b.calls++
	if !l.counted.Swap(true) {
		b.requests++
	}
	age := time.Since(b.since)
	enoughRequests := b.requests >= b.config.Requests || b.requests >= 2 && age >= 2*b.config.After && b.config.After > 0
	if enoughRequests && b.calls >= b.config.Calls && age >= b.config.After {
		b.circuit.Open()
		b.cause, b.novelTurn = err, time.Now().Add(b.config.Delay)
		b.open.Store(true)
	}
}
