package resolvers

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/breakwater-graphql/breakwater/errmap"
)

// fanOut flies the calls of one field. When they have all come to hang, it gives
// up on the rest rather than wait out a timeout for each windowful.
type fanOut struct {
	*session
	resolver *resolver
	start    time.Time
	// lastReply is the time from start to the last call that did not time out.
	lastReply atomic.Int64
	stall     atomic.Pointer[errmap.Error]
}

func (s *session) newFanOut(r *resolver) *fanOut {
	return &fanOut{session: s, resolver: r, start: time.Now()}
}

func (o *fanOut) fly(ctx context.Context, f *flight) {
	// A flight ends, with its own failure, whatever happens. All that is left to
	// panic is the reporting of that, and it must not end the process.
	defer func() { _ = recover() }()
	if stall := o.stall.Load(); stall != nil {
		o.refuse(o.resolver, f, stall)
		return
	}
	err, elapsed := o.session.fly(ctx, o.resolver, f), time.Since(o.start)
	if err == nil || err.Origin != errmap.OriginTimeout {
		o.lastReply.Store(int64(elapsed))
	} else if elapsed-time.Duration(o.lastReply.Load()) > o.resolver.policy.Timeout/2 {
		unsent := *err
		unsent.Outcome, unsent.OutcomeUnknown, unsent.Retryable = errmap.NotSent, false, true
		o.stall.Store(&unsent)
	}
}

// flyAll flies flights through the field's window, or none if they are too many.
func (s *session) flyAll(ctx context.Context, r *resolver, flights []*flight) {
	if err := s.allowance.spendCalls(len(flights)); err != nil {
		r.observer.Failed(ctx, r.name, err)
		for _, f := range flights {
			s.refuse(r, f, err)
		}
		return
	}
	if len(flights) == 1 {
		_ = s.fly(ctx, r, flights[0]) // the flight holds the failure
		return
	}
	o := s.newFanOut(r)
	var taken atomic.Int64
	var workers sync.WaitGroup
	for range min(len(flights), r.policy.Bulkhead.Window) {
		workers.Go(func() {
			for i := taken.Add(1); i <= int64(len(flights)); i = taken.Add(1) {
				o.fly(ctx, flights[i-1])
			}
		})
	}
	workers.Wait()
}
