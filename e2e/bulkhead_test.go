package e2e_test

import (
	"sync"
	"testing"
	"time"

	"google.golang.org/grpc/codes"

	"github.com/breakwater-graphql/breakwater/e2e/harness"
)

func TestAnOperationHoldsAtMostHalfThePermits(t *testing.T) {
	overBoth(t, func(t *testing.T, s *service) {
		slow := make(gate)
		s.Handle("*", slow.then(harness.JSON(anItem)))
		g := s.start(policySchema, "policy: {timeout: 1m, bulkhead: {concurrency: 8, queue: 0}, "+touchyBreaker+"}")
		items := inBackground(t, g, 10, readItem)
		wantNext(t, items, 6, noItem, storeDown)
		others := inBackground(t, g, 4, readOther)
		s.awaitCalls(8)
		g.Query(t, writeItem).Want(`{"put":null}`, `{"code":"UNAVAILABLE","retryable":true,"outcomeUnknown":null}`)

		slow.open()
		wantNext(t, items, 4, gotItem)
		wantNext(t, others, 4, gotOther)
		// The gateway's own refusals did not open the breaker, and were not retried.
		g.Query(t, readItem).Want(gotItem)
		s.TakeCalls(t, 9)
	})
}

func TestTheQueueIsBoundedInLength(t *testing.T) {
	overBoth(t, func(t *testing.T, s *service) {
		slow := make(gate)
		s.on("Get", slow.then(harness.JSON(anItem)))
		g := s.start(policySchema, "policy: {timeout: 1m, bulkhead: {concurrency: 4, queue: 6, max_wait: 1m}}")
		answers := inBackground(t, g, 9, readItem)
		wantNext(t, answers, 4, noItem, storeDown)
		s.awaitCalls(2)
		s.TakeCalls(t, 2)
		slow.open()
		wantNext(t, answers, 5, gotItem)
	})
}

func TestTheQueueIsBoundedInTime(t *testing.T) {
	overBoth(t, func(t *testing.T, s *service) {
		slow := make(gate)
		s.on("Get", slow.then(harness.JSON(anItem)))
		g := s.start(policySchema, "policy: {timeout: 1m, bulkhead: {concurrency: 2, max_wait: 20ms}, "+touchyBreaker+"}")
		first := inBackground(t, g, 1, readItem)
		s.awaitCalls(1)
		// Were these to count against the breaker, it would refuse them with a delay.
		for range 4 {
			g.Query(t, readItem).Want(noItem, `{"code":"UNAVAILABLE","retryAfter":null}`)
		}
		slow.open()
		wantNext(t, first, 1, gotItem)
		s.TakeCalls(t, 1)
	})
}

func TestAnOpenBreakerRefusesBeforeQueueing(t *testing.T) {
	overBoth(t, func(t *testing.T, s *service) {
		slow := make(gate)
		s.Handle("*", slow.then(harness.JSON(`{}`)))
		g := s.start(policySchema, "policy: {timeout: 1m, bulkhead: {concurrency: 2, max_wait: 1m}, "+touchyBreaker+"}")
		s.trip(g)
		holders := inBackground(t, g, 1, `{ other { __typename } items { id } }`)
		s.awaitCalls(4)
		g.Query(t, readItem).Want(noItem, storeDown)
		slow.open()
		wantEqual(t, "errors of the request that held every permit", len((<-holders).Errors), 0)
	})
}

// widest notes the most calls that were ever under way at once.
type widest struct {
	mu        sync.Mutex
	now, most int
}

func (w *widest) add(calls int) int {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.now += calls
	w.most = max(w.most, w.now)
	return w.most
}

func TestAFanOutWaitsInItsOwnWindow(t *testing.T) {
	overBoth(t, func(t *testing.T, s *service) {
		// In neither case is there a queue to wait in.
		for _, bulkhead := range []string{"{window: 4, queue: 0}", "{concurrency: 8, queue: 0}"} {
			var calls widest
			slow := make(gate)
			s.on("List", itemList(30))
			s.on("Get", harness.Func(func(call harness.Call) harness.Reply {
				calls.add(1)
				defer calls.add(-1)
				return after(2*time.Millisecond, slow.then(harness.JSON(anItem))(call))(call)
			}))
			answers := inBackground(t, s.start(policySchema, "policy: {bulkhead: "+bulkhead+"}"), 1, readOwners)
			harness.Await(t, "the window to fill", func() bool { return calls.add(0) >= 4 })
			slow.open()
			wantEqual(t, "errors with "+bulkhead, len((<-answers).Errors), 0)
			wantEqual(t, "calls at once with "+bulkhead, calls.add(0), 4)
			s.TakeCalls(t, 31)
		}
	})
}

func TestARateLimitSpacesOutAnUpstreamsCalls(t *testing.T) {
	overBoth(t, func(t *testing.T, s *service) {
		s.on("List", itemList(10))
		s.on("Get", harness.JSON(anItem))
		g := s.start(policySchema, "policy: {rate_limit: {per_second: 40}}")
		start := time.Now()
		wantEqual(t, "errors", len(g.Query(t, readOwners).Errors), 0)
		s.TakeCalls(t, 11)
		if took := time.Since(start); took < 9*time.Second/40 {
			t.Errorf("11 calls took %v, which is more than 40 a second", took)
		}
	})
}

func TestARateLimitRefusesWhatCannotWait(t *testing.T) {
	overBoth(t, func(t *testing.T, s *service) {
		s.on("Other", harness.Fail(codes.NotFound, ""))
		g := s.start(policySchema, "policy: {rate_limit: {per_second: 0.001}, "+touchyBreaker+"}")
		g.Query(t, readOther).Want(`{"other":null}`, `{"code":"NOT_FOUND"}`)
		for range 4 {
			g.Query(t, readItem).Want(noItem, `{"code":"RESOURCE_EXHAUSTED","upstream":"store","retryable":true,"retryAfter":1000}`)
		}
		s.TakeCalls(t, 1)
	})
}
