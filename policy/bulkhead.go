package policy

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/failsafe-go/failsafe-go/bulkhead"

	"github.com/breakwater-graphql/breakwater/errmap"
)

// permits is a failsafe bulkhead, and a bound on its queue.
type permits struct {
	bulkhead.Bulkhead[struct{}]
	queue   int32
	waiting atomic.Int32
}

func newPermits(size, queue int) *permits {
	return &permits{Bulkhead: bulkhead.New[struct{}](uint(size)), queue: int32(queue)}
}

// operationBulkhead gives a call a permit of its operation's, and one of its
// upstream's.
type operationBulkhead struct {
	errors      errmap.Upstream
	config      Bulkhead
	own, shared *permits
	inFlight    atomic.Int32
	pace        pace
}

func newOperationBulkhead(u *Upstream) *operationBulkhead {
	config := u.config.Bulkhead
	half := max(config.Concurrency/2, 1)
	return &operationBulkhead{
		errors: u.errors,
		config: config,
		own:    newPermits(half, (config.Queue+1)/2),
		shared: u.permits,
		pace:   pace{permits: half},
	}
}

// enter must be followed by leave or finish, unless it fails.
func (b *operationBulkhead) enter(ctx context.Context, l *lane) *errmap.Error {
	if b.config.Enabled && !b.tryAcquire() && !b.await(ctx, l) {
		if ctx.Err() != nil {
			return b.errors.Interrupted(ctx, errmap.NotSent)
		}
		return b.errors.Refused("the bulkhead is full")
	}
	b.inFlight.Add(1)
	l.inFlight.Add(1)
	return nil
}

func (b *operationBulkhead) tryAcquire() bool {
	if !b.own.TryAcquirePermit() {
		return false
	}
	if !b.shared.TryAcquirePermit() {
		b.own.ReleasePermit()
		return false
	}
	return true
}

// await lets one of a request's calls queue at a time. While the request has a
// call under way the others are only waiting for their turn, and are not refused.
func (b *operationBulkhead) await(ctx context.Context, l *lane) bool {
	if !l.takeTurn(ctx) {
		return false
	}
	defer l.endTurn()
	const recheck = 10 * time.Millisecond
	for l.inFlight.Load() > 0 && ctx.Err() == nil {
		if b.acquire(ctx, max(b.config.MaxWait, recheck)) {
			l.turnedAway = false
			return true
		}
	}
	ownFull, sharedFull := b.own.waiting.Add(1) > b.own.queue, b.shared.waiting.Add(1) > b.shared.queue
	defer b.own.waiting.Add(-1)
	defer b.shared.waiting.Add(-1)
	wait := b.config.MaxWait
	if ownFull || sharedFull || l.turnedAway {
		wait = 0
	}
	l.turnedAway = !b.acquire(ctx, wait)
	return !l.turnedAway
}

func (b *operationBulkhead) acquire(ctx context.Context, wait time.Duration) bool {
	start := time.Now()
	if b.own.AcquirePermitWithMaxWait(ctx, wait) != nil {
		return false
	}
	if b.shared.AcquirePermitWithMaxWait(ctx, max(wait-time.Since(start), 0)) != nil {
		b.own.ReleasePermit()
		return false
	}
	return true
}

// leave frees the permits of a call that was not made.
func (b *operationBulkhead) leave(l *lane) {
	if b.leaveShared(l) {
		b.own.ReleasePermit()
	}
}

// finish frees the permits of a call that was made, and learns from it.
func (b *operationBulkhead) finish(l *lane, err *errmap.Error, start, end time.Time, timeout time.Duration) {
	if !b.leaveShared(l) {
		return
	}
	permits := 1
	if err == nil {
		permits += b.pace.answered(end, end.Sub(start), timeout)
	} else if err.Origin == errmap.OriginTimeout {
		permits -= b.pace.timedOut(end, timeout)
	}
	for range permits {
		b.own.ReleasePermit()
	}
}

// leaveShared reports whether the call still holds a permit of the operation's.
func (b *operationBulkhead) leaveShared(l *lane) bool {
	b.inFlight.Add(-1)
	l.inFlight.Add(-1)
	if b.config.Enabled {
		b.shared.ReleasePermit()
	}
	return b.config.Enabled
}
