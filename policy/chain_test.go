package policy_test

import (
	"context"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/breakwater-graphql/breakwater/errmap"
	"github.com/breakwater-graphql/breakwater/policy"
)

var classifier = errmap.Upstream{Name: "up"}

func answered(code codes.Code) *errmap.Error { return classifier.FromStatus(status.New(code, ""), nil) }

// service is an operation that answers its nth call, counted from 1, by script.
type service struct {
	upstream *policy.Upstream
	chain    *policy.Chain[int]
	calls    atomic.Int32
	script   func(ctx context.Context, n int) *errmap.Error
}

func newService(change func(*policy.Config), script func(context.Context, int) *errmap.Error) *service {
	config := policy.Defaults()
	if change != nil {
		change(&config)
	}
	s := &service{upstream: policy.NewUpstream(classifier, config), script: script}
	s.chain = policy.NewChain[int](s.upstream, "op", config)
	return s
}

func (s *service) do(ctx context.Context, call policy.Call[int]) (int, *errmap.Error) {
	call.Attempt = func(ctx context.Context, _ policy.Attempt) (int, *errmap.Error) {
		n := int(s.calls.Add(1))
		return n, s.script(ctx, n)
	}
	return s.chain.Do(ctx, call)
}

func (s *service) read(ctx context.Context) *errmap.Error {
	_, err := s.do(ctx, policy.Call[int]{Idempotent: true})
	return err
}

// take lets an attempt last for d, unless its context ends first.
func take(ctx context.Context, d time.Duration) *errmap.Error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return classifier.Interrupted(ctx, errmap.MaybeApplied)
	}
}

// offer makes rate reads a second for d, however slow they are, and returns how
// many of those that began after skip succeeded.
func (s *service) offer(ctx context.Context, rate int, d, skip time.Duration) int {
	var succeeded atomic.Int32
	var reads sync.WaitGroup
	for start := time.Now(); time.Since(start) < d; time.Sleep(time.Second / time.Duration(rate)) {
		counts := time.Since(start) >= skip
		reads.Go(func() {
			if s.read(ctx) == nil && counts {
				succeeded.Add(1)
			}
		})
	}
	reads.Wait()
	return int(succeeded.Load())
}

func bubble(t *testing.T, name string, test func(*testing.T)) {
	t.Run(name, func(t *testing.T) { synctest.Test(t, test) })
}

func TestRetry(t *testing.T) {
	bubble(t, "is never sooner than the upstream asked", func(t *testing.T) {
		busy := *answered(codes.Unavailable)
		busy.RetryAfter = 300 * time.Millisecond
		for range 20 {
			start := time.Now()
			s := newService(nil, func(context.Context, int) *errmap.Error { return &busy })
			if err := s.read(t.Context()); err != &busy || s.calls.Load() != 3 || time.Since(start) < 600*time.Millisecond {
				t.Fatalf("%d calls in %v ended in %v", s.calls.Load(), time.Since(start), err)
			}
		}
	})
	bubble(t, "that is cut short keeps the cause", func(t *testing.T) {
		s := newService(nil, func(ctx context.Context, n int) *errmap.Error {
			if n == 1 {
				return answered(codes.Unavailable)
			}
			return take(ctx, time.Hour)
		})
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		if err := s.read(ctx); err.Category != errmap.Unavailable {
			t.Errorf("got %v", err)
		}
	})
	bubble(t, "stops waiting when the request is cancelled", func(t *testing.T) {
		busy := *answered(codes.Unavailable)
		busy.RetryAfter = 400 * time.Millisecond
		s := newService(nil, func(context.Context, int) *errmap.Error { return &busy })
		ctx, cancel := context.WithCancel(t.Context())
		time.AfterFunc(time.Millisecond, cancel)
		start := time.Now()
		if err := s.read(ctx); err != &busy || s.calls.Load() != 1 || time.Since(start) != time.Millisecond {
			t.Errorf("%d calls in %v ended in %v", s.calls.Load(), time.Since(start), err)
		}
	})
	bubble(t, "does not lose a write that succeeds as the request ends", func(t *testing.T) {
		ctx, cancel := context.WithCancel(t.Context())
		s := newService(nil, func(context.Context, int) *errmap.Error { cancel(); return nil })
		if _, err := s.do(ctx, policy.Call[int]{Write: true}); err != nil {
			t.Errorf("got %v", err)
		}
	})
}

func TestAPanicLeaksNoPermit(t *testing.T) {
	s := newService(func(c *policy.Config) { c.Bulkhead.Concurrency = 2 }, func(context.Context, int) *errmap.Error { panic("boom") })
	for range 3 {
		if _, err := s.do(t.Context(), policy.Call[int]{Write: true}); err.Category != errmap.Internal || !err.OutcomeUnknown {
			t.Fatalf("got %v", err)
		}
	}
}

func TestHedge(t *testing.T) {
	hedged := func(c *policy.Config) { c.Hedge.Delay, c.Retry.Burst, c.Retry.Budget = 50*time.Millisecond, 1, 0 }
	bubble(t, "that fails fast does not beat a slow success", func(t *testing.T) {
		s := newService(hedged, func(ctx context.Context, n int) *errmap.Error {
			if n == 1 {
				return take(ctx, time.Second)
			}
			return answered(codes.Internal)
		})
		if n, err := s.do(t.Context(), policy.Call[int]{Idempotent: true}); n != 1 || err != nil || s.calls.Load() != 2 {
			t.Errorf("got call %d of %d, and %v", n, s.calls.Load(), err)
		}
	})
	bubble(t, "is not sent after a failure, for a write, or past the budget", func(t *testing.T) {
		s := newService(hedged, func(ctx context.Context, n int) *errmap.Error {
			if n == 1 {
				return answered(codes.NotFound)
			}
			return take(ctx, time.Second)
		})
		for i, want := range []int32{1, 2, 4, 5} {
			if _, _ = s.do(t.Context(), policy.Call[int]{Idempotent: true, Write: i == 1}); s.calls.Load() != want {
				t.Fatalf("%d calls after request %d, want %d", s.calls.Load(), i, want)
			}
		}
	})
}
