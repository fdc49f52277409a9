package e2e_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"google.golang.org/grpc/codes"

	"github.com/breakwater-graphql/breakwater/e2e/harness"
)

// These tests run with the default policies.

const stormRequests = 1000

// failing fails that share of calls, at random.
func failing(share float64) harness.Func {
	var mu sync.Mutex
	random := rand.New(rand.NewPCG(1, 2))
	return func(harness.Call) harness.Reply {
		mu.Lock()
		defer mu.Unlock()
		if random.Float64() < share {
			return harness.Fail(codes.Unavailable, "")
		}
		return harness.JSON(anItem)
	}
}

// storm shares out requests, each for its own id, and counts those with errors.
func storm(s *service, clients int) int64 {
	g := s.start(policySchema)
	var failed atomic.Int64
	inParallel(clients, func(client int) {
		for id := client; id < stormRequests; id += clients {
			request := harness.Request{Query: `query($id: ID) { item(id: $id) { id } }`, Variables: fmt.Appendf(nil, `{"id":%d}`, id)}
			if len(g.Post(s.t, request).Errors) > 0 {
				failed.Add(1)
			}
		}
	})
	return failed.Load()
}

func TestOccasionalFailuresAreHidden(t *testing.T) {
	overBoth(t, func(t *testing.T, s *service) {
		s.on("Get", failing(0.05))
		if failed := storm(s, 10); failed > stormRequests/200 {
			t.Errorf("%d of %d requests had an error, want at most 0.5%%", failed, stormRequests)
		}
	})
}

func TestAPartialOutageNeitherOpensTheBreakerNorMultipliesLoad(t *testing.T) {
	t.Parallel()
	for _, clients := range []int{1, 100} {
		t.Run(fmt.Sprint(clients, " clients"), func(t *testing.T) {
			overBoth(t, func(t *testing.T, s *service) {
				s.on("Get", failing(0.3))
				storm(s, clients)
				calls, reached := s.Calls(), map[string]bool{}
				for _, call := range calls {
					reached[sent(call, "id")[0]] = true
				}
				wantEqual(t, "requests that reached the upstream", len(reached), stormRequests)
				if most := stormRequests*11/10 + 100; len(calls) <= stormRequests || len(calls) > most {
					t.Errorf("%d requests made %d calls, want some retries and at most %d calls", stormRequests, len(calls), most)
				}
			})
		})
	}
}

func TestWideFanOutIsNoOverload(t *testing.T) {
	overBoth(t, func(t *testing.T, s *service) {
		const clients, width = 100, 100
		s.on("List", itemList(width))
		s.on("Get", after(5*time.Millisecond, harness.JSON(anItem)))
		// The race detector makes this ten times slower, so the clocks are eased,
		// but no count is. `make bench` runs it with neither changed.
		p := s.project(policySchema, "policy: {timeout: 1m, bulkhead: {max_wait: 1m}}")
		p.Config += "limits: {request_timeout: 1m}"
		g := harness.Start(t, p)
		inParallel(clients, func(int) {
			if errors := g.Query(t, readOwners).Errors; len(errors) > 0 {
				t.Errorf("got %d errors, such as %v", len(errors), errors[0])
			}
		})
		s.TakeCalls(t, clients*(1+width))
	})
}

// arrivals notes when calls come.
type arrivals struct {
	mu    sync.Mutex
	times []time.Time
}

func (a *arrivals) note(answer harness.Func) harness.Func {
	return func(call harness.Call) harness.Reply {
		a.mu.Lock()
		a.times = append(a.times, time.Now())
		a.mu.Unlock()
		return answer(call)
	}
}

// since returns the calls that came after 2 seconds or 25 calls, whichever was
// later, and then grace; and how long ago that was.
func (a *arrivals) since(grace time.Duration) (calls int, elapsed time.Duration) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if len(a.times) < 25 {
		return 0, 0
	}
	start := slices.MaxFunc([]time.Time{a.times[0].Add(2 * time.Second), a.times[24]}, time.Time.Compare).Add(grace)
	before, _ := slices.BinarySearchFunc(a.times, start, time.Time.Compare)
	return len(a.times) - before, time.Since(start)
}

func TestAnOutageLowersTheCallRateUntilItEnds(t *testing.T) {
	overBoth(t, func(t *testing.T, s *service) {
		const timeout, window = 3 * time.Second, 2 * time.Second
		var failed, hung arrivals
		outage := make(gate)
		s.on("Get", failed.note(failing(1)))
		s.on("Other", hung.note(outage.then(harness.JSON(anItem))))
		g := s.start(policySchema)

		// Clients come at each of Await's ticks, whether or not others were answered.
		var clients sync.WaitGroup
		defer clients.Wait()
		harness.Await(t, "the outage to run its course", func() bool {
			clients.Go(func() { g.Query(t, `{ item { id } other { id } }`) })
			_, elapsed := hung.since(timeout)
			return elapsed > window
		})
		for grace, operation := range map[time.Duration]*arrivals{0: &failed, timeout: &hung} {
			if calls, elapsed := operation.since(grace); calls == 0 || float64(calls) > 5*elapsed.Seconds() {
				t.Errorf("with %v of grace, got %d calls in %v; want some probes, and at most 5 a second", grace, calls, elapsed)
			}
		}

		s.on("Get", harness.JSON(anItem))
		outage.open()
		harness.Await(t, "recovery", func() bool { return len(g.Query(t, `{ item { id } other { id } }`).Errors) == 0 })
		wantNext(t, inBackground(t, g, 20, readItem), 20, gotItem)
		wantNext(t, inBackground(t, g, 20, readOther), 20, gotOther)
	})
}
