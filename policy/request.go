package policy

import (
	"context"
	"sync"
	"sync/atomic"
)

// Request ties together the calls that are made for one client request, so that
// it counts once against a breaker and takes one place in a queue. The zero
// value is ready to use, and must not be used for a second request.
type Request struct {
	// MaxAttempts, if not zero, lowers retry.attempts for each of its calls.
	MaxAttempts int

	mu             sync.Mutex
	first          lane
	mostAttempts   int
	metOpenBreaker bool
}

// Failures returns the most attempts that a failed call made, and whether the
// breaker of any was open when it ended.
func (r *Request) Failures() (attempts int, metOpenBreaker bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.mostAttempts, r.metOpenBreaker
}

func (r *Request) noteFailure(attempts int, isBreakerOpen bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.mostAttempts, r.metOpenBreaker = max(r.mostAttempts, attempts), r.metOpenBreaker || isBreakerOpen
}

// lane is one request's calls to one operation.
type lane struct {
	operation *operation
	next      *lane

	counted  atomic.Bool
	inFlight atomic.Int32
	// turn is held by the one call that is in the bulkhead's queue.
	turn     chan struct{}
	makeTurn sync.Once
	// turnedAway spares the rest of a fan-out a wait that has just been in vain.
	turnedAway bool
}

func (r *Request) lane(op *operation) *lane {
	r.mu.Lock()
	defer r.mu.Unlock()
	l := &r.first
	for l.operation != nil && l.operation != op {
		if l.next == nil {
			l.next = new(lane)
		}
		l = l.next
	}
	l.operation = op
	return l
}

// takeTurn returns false if ctx ends first.
func (l *lane) takeTurn(ctx context.Context) bool {
	l.makeTurn.Do(func() { l.turn = make(chan struct{}, 1) })
	select {
	case l.turn <- struct{}{}:
		return true
	case <-ctx.Done():
		return false
	}
}

func (l *lane) endTurn() { <-l.turn }
