package policy_test

import (
	"context"
	"fmt"
	"hash/maphash"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"google.golang.org/grpc/codes"

	"github.com/breakwater-graphql/breakwater/errmap"
	"github.com/breakwater-graphql/breakwater/policy"
)

// These tests run the default settings on a fake clock.

func TestAnOutageGetsFewCallsAndEndsPromptly(t *testing.T) {
	const outage = time.Minute
	for _, rate := range []int{2, 3, 6, 12, 50, 500} {
		for _, hang := range []bool{false, true} {
			bubble(t, fmt.Sprintf("%d a second, hang %v", rate, hang), func(t *testing.T) {
				start := time.Now()
				var mu sync.Mutex
				var arrivals []time.Duration
				s := newService(nil, func(ctx context.Context, _ int) *errmap.Error {
					if time.Since(start) >= outage {
						return take(ctx, 100*time.Millisecond)
					}
					mu.Lock()
					arrivals = append(arrivals, time.Since(start))
					mu.Unlock()
					if hang {
						return take(ctx, time.Hour)
					}
					return answered(codes.Unavailable)
				})
				served := s.offer(t.Context(), rate, outage+5*time.Second, outage+3*time.Second)
				if served < 2*rate {
					t.Errorf("%d of the last %d requests were served", served, 2*rate)
				}
				settled := max(2*time.Second, arrivals[24])
				if hang {
					settled += 3 * time.Second
				}
				for i := 5; i < len(arrivals); i++ {
					if arrivals[i-5] > settled && arrivals[i]-arrivals[i-5] < time.Second {
						t.Fatalf("six calls came within a second, from %v", arrivals[i-5])
					}
				}
			})
		}
	}
}

func TestAPartialFailureLeavesTheBreakerClosed(t *testing.T) {
	for _, clients := range []int{1, 100} {
		bubble(t, fmt.Sprint(clients, " clients"), func(t *testing.T) {
			const requests = 5000
			s := newService(nil, func(ctx context.Context, n int) *errmap.Error {
				if rand.New(rand.NewPCG(1, uint64(n))).IntN(100) < 30 {
					return answered(codes.Unavailable) // sooner than any success
				}
				return take(ctx, 200*time.Millisecond)
			})
			var running sync.WaitGroup
			for range clients {
				running.Go(func() {
					for range requests / clients {
						if err := s.read(t.Context()); err != nil && err.Origin == errmap.OriginGateway {
							t.Errorf("refused: %v", err)
							return
						}
					}
				})
			}
			running.Wait()
			if calls := s.calls.Load(); calls > requests*1.1+100 || calls < requests*1.05 {
				t.Errorf("%d calls", calls)
			}
		})
	}
}

func TestAnOverloadedUpstreamStaysUseful(t *testing.T) {
	// With four workers, every permit in use would mean a wait past the timeout.
	bubble(t, "at five times its capacity", func(t *testing.T) {
		const capacity, work = 40, 100 * time.Millisecond
		workers := make(chan struct{}, 4)
		var backlog sync.WaitGroup
		s := newService(nil, func(ctx context.Context, _ int) *errmap.Error {
			done := make(chan struct{})
			backlog.Go(func() { // goes on even if the caller gives up
				workers <- struct{}{}
				time.Sleep(work)
				<-workers
				close(done)
			})
			select {
			case <-done:
				return nil
			case <-ctx.Done():
				return classifier.Interrupted(ctx, errmap.MaybeApplied)
			}
		})
		served := s.offer(t.Context(), 5*capacity, time.Minute, 0)
		backlog.Wait()
		if served < capacity*60*0.8 {
			t.Errorf("%d were served, of a possible %d", served, capacity*60)
		}
	})
}

type input string

func (i input) Fingerprint(seed maphash.Seed) uint64 { return maphash.String(seed, string(i)) }

func TestOneClientsBadInputDoesNotLockOthersOut(t *testing.T) {
	bubble(t, "while it has the breaker open", func(t *testing.T) {
		sending := input("bad")
		s := newService(nil, func(context.Context, int) *errmap.Error {
			if sending == "bad" {
				return answered(codes.Internal)
			}
			return nil
		})
		for range 200 {
			time.Sleep(10 * time.Millisecond)
			_, _ = s.do(t.Context(), policy.Call[int]{Idempotent: true, Identity: sending})
		}
		if s.upstream.Status()[0].Breaker != policy.Open {
			t.Fatal("the breaker is not open")
		}
		sending = "good"
		if _, err := s.do(t.Context(), policy.Call[int]{Idempotent: true, Identity: sending}); err != nil {
			t.Errorf("got %v", err)
		}
	})
}

func TestAFewWideRequestsOpenTheBreakerInTime(t *testing.T) {
	bubble(t, "but one alone never does", func(t *testing.T) {
		s := newService(nil, func(context.Context, int) *errmap.Error { return answered(codes.Internal) })
		for _, want := range []policy.BreakerState{policy.Closed, policy.Open} {
			request := new(policy.Request)
			for range 100 {
				time.Sleep(50 * time.Millisecond)
				_, _ = s.do(t.Context(), policy.Call[int]{Request: request, Idempotent: true})
			}
			if got := s.upstream.Status()[0].Breaker; got != want {
				t.Fatalf("the breaker is %v, want %v", got, want)
			}
		}
	})
}

func TestHungKeysCostAnOperationNoPermits(t *testing.T) {
	bubble(t, "so a burst of slow calls still fits", func(t *testing.T) {
		s := newService(func(c *policy.Config) { c.Breaker.Enabled = false }, func(ctx context.Context, n int) *errmap.Error {
			if n <= 250 {
				return take(ctx, time.Hour)
			}
			return take(ctx, time.Second)
		})
		s.offer(t.Context(), 250, time.Second, 0)
		if served := s.offer(t.Context(), 200, time.Second, 0); served != 200 {
			t.Errorf("%d of 200 were served", served)
		}
	})
}

func TestAFanOutWaitsRatherThanFails(t *testing.T) {
	bubble(t, "on an upstream slower than the queue's wait", func(t *testing.T) {
		s := newService(nil, func(ctx context.Context, _ int) *errmap.Error { return take(ctx, 700*time.Millisecond) })
		var calls sync.WaitGroup
		var failed atomic.Int32
		request := new(policy.Request)
		for range 600 {
			calls.Go(func() {
				if _, err := s.do(t.Context(), policy.Call[int]{Request: request, Idempotent: true}); err != nil {
					failed.Add(1)
				}
			})
		}
		calls.Wait()
		if failed.Load() > 0 {
			t.Errorf("%d calls failed", failed.Load())
		}
	})
}
