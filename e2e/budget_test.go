package e2e_test

import (
	"testing"
	"time"

	"google.golang.org/grpc/codes"

	"github.com/breakwater-graphql/breakwater/e2e/harness"
)

const hedging = "policy: {timeout: 1m, hedge: {delay: 10ms}, retry: {attempts: 1}}"

// slowItem takes much longer than the hedging delay.
func slowItem() harness.Func { return after(100*time.Millisecond, harness.JSON(anItem)) }

func TestAHedgeOvertakesASlowRead(t *testing.T) {
	overBoth(t, func(t *testing.T, s *service) {
		s.on("Get", harness.Hang(), harness.JSON(anItem))
		s.start(policySchema, hedging).Query(t, readItem).Want(gotItem)
		loser := s.TakeCalls(t, 2)[0]
		select {
		case <-loser.Done:
		case <-time.After(30 * time.Second):
			t.Error("the slow call was not cancelled")
		}
	})
}

func TestAFailedHedgeDoesNotBeatASlowSuccess(t *testing.T) {
	overBoth(t, func(t *testing.T, s *service) {
		hedged := make(gate)
		s.on("Get", harness.Func(func(call harness.Call) harness.Reply {
			hedged.then(harness.Reply{})(call)
			return slowItem()(call)
		}), harness.Func(func(harness.Call) harness.Reply {
			hedged.open()
			return harness.Fail(codes.Internal, "")
		}))
		s.start(policySchema, hedging).Query(t, readItem).Want(gotItem)
		s.TakeCalls(t, 2)
	})
}

func TestHedgingIsOptInAndNeverForWrites(t *testing.T) {
	overBoth(t, func(t *testing.T, s *service) {
		s.Handle("*", slowItem())
		s.start(policySchema).Query(t, readItem).Want(gotItem)
		s.TakeCalls(t, 1)
		s.start(policySchema, hedging).Query(t, writeItem).Want(`{"put":{"id":"1"}}`)
		s.TakeCalls(t, 1)
	})
}

func TestHedgesAndRetriesShareABudget(t *testing.T) {
	overBoth(t, func(t *testing.T, s *service) {
		g := s.start(policySchema, "policy: {timeout: 1m, hedge: {delay: 10ms}, retry: {budget: 0, burst: 2}}")
		for range 2 {
			s.on("Get", harness.Hang(), harness.JSON(anItem))
			g.Query(t, readItem).Want(gotItem)
			s.TakeCalls(t, 2)
		}
		s.on("Get", slowItem(), harness.Fail(codes.Unavailable, ""))
		g.Query(t, readItem).Want(gotItem)
		g.Query(t, readItem).Want(noItem, storeDown)
		s.TakeCalls(t, 2)
	})
}

func TestCallsEarnRetries(t *testing.T) {
	overBoth(t, func(t *testing.T, s *service) {
		s.on("Get", harness.Fail(codes.Unavailable, ""))
		g := s.start(policySchema, "policy: {breaker: {enabled: false}, retry: {budget: 0.25, burst: 2}}")
		for _, calls := range []int{3, 1, 1, 1, 2, 1, 1, 1, 2} {
			g.Query(t, readItem).Want(noItem, storeDown)
			s.TakeCalls(t, calls)
		}
	})
}
