package e2e_test

import (
	"context"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"google.golang.org/genproto/googleapis/rpc/errdetails"
	"google.golang.org/grpc/codes"

	"github.com/breakwater-graphql/breakwater/e2e/harness"
)

const (
	// touchyBreaker opens at the second failed request, and sends no probe.
	touchyBreaker = "breaker: {requests: 2, calls: 2, after: 0s, delay: 1h}"
	touchy        = "policy: {retry: {attempts: 1}, " + touchyBreaker + "}"
	probing       = "policy: {retry: {attempts: 1}, breaker: {requests: 2, calls: 2, after: 0s, delay: 200ms}}"
)

// trip fails Get until its breaker refuses a request.
func (s *service) trip(g *harness.Gateway) {
	s.t.Helper()
	s.on("Get", harness.Fail(codes.Internal, ""))
	harness.Await(s.t, "the breaker to open", func() bool {
		return g.Query(s.t, readItem).Errors[0].Text("category") == "UNAVAILABLE"
	})
}

// wantCalledEachTime sends more requests than a touchy breaker lets fail.
func (s *service) wantCalledEachTime(g *harness.Gateway, code string, headers ...string) {
	s.t.Helper()
	for range 4 {
		g.Query(s.t, readItem, headers...).Want(noItem, `{"code":"`+code+`"}`)
	}
	s.TakeCalls(s.t, 4)
}

func TestABrokenMethodSparesItsNeighbours(t *testing.T) {
	overBoth(t, func(t *testing.T, s *service) {
		s.on("Other", harness.JSON(anItem))
		g := s.start(policySchema, touchy)
		s.trip(g)
		s.TakeCalls(t, 2)
		g.Query(t, `{ item(id: "another") { id } other { id } }`).Want(`{"item":null,"other":{"id":"1"}}`, storeDown)
		s.TakeCalls(t, 1)
	})
}

func TestASuccessStartsTheCountAgain(t *testing.T) {
	overBoth(t, func(t *testing.T, s *service) {
		g := s.start(policySchema, touchy)
		for range 4 {
			s.on("Get", harness.Fail(codes.Internal, ""), harness.JSON(anItem))
			g.Query(t, readItem).Want(noItem, internal)
			g.Query(t, readItem).Want(gotItem)
		}
	})
}

func TestABreakerNeedsAllItsConditions(t *testing.T) {
	overBoth(t, func(_ *testing.T, s *service) {
		s.on("Get", harness.Fail(codes.Internal, ""))
		for _, settings := range []string{
			"requests: 5, calls: 2, after: 0s", "requests: 2, calls: 5, after: 0s", "requests: 2, calls: 2, after: 1h",
			"requests: 2, calls: 2, after: 0s, enabled: false",
		} {
			s.wantCalledEachTime(s.start(policySchema, "policy: {breaker: {"+settings+"}}"), "INTERNAL")
		}
	})
}

func TestCallerFaultsLeaveTheBreakerClosed(t *testing.T) {
	overBoth(t, func(_ *testing.T, s *service) {
		g := s.start(policySchema, touchy)
		for code, name := range map[codes.Code]string{
			codes.InvalidArgument: "INVALID_ARGUMENT", codes.NotFound: "NOT_FOUND", codes.AlreadyExists: "ALREADY_EXISTS",
			codes.PermissionDenied: "PERMISSION_DENIED", codes.FailedPrecondition: "FAILED_PRECONDITION",
			codes.OutOfRange: "OUT_OF_RANGE", codes.Unauthenticated: "UNAUTHENTICATED",
		} {
			s.on("Get", harness.Fail(code, ""))
			s.wantCalledEachTime(g, name)
		}
	})
}

// hangUp sends readItem, and leaves once the call has reached the upstream.
func (s *service) hangUp(g *harness.Gateway) {
	s.t.Helper()
	ctx, leave := context.WithCancel(s.t.Context())
	defer leave()
	ended := make(gate)
	s.on("Get", harness.Func(func(call harness.Call) harness.Reply {
		defer ended.open()
		leave()
		<-call.Done
		return harness.JSON(anItem)
	}))
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, g.URL+"/graphql", strings.NewReader(`{"query":"`+readItem+`"}`))
	if err != nil {
		s.t.Fatal(err)
	}
	request.Header.Set("Content-Type", "application/json")
	if response, err := http.DefaultClient.Do(request); err == nil {
		response.Body.Close()
		s.t.Fatal("the request was answered without a call")
	}
	<-ended
}

func TestHangingUpLeavesTheBreakerClosed(t *testing.T) {
	overBoth(t, func(t *testing.T, s *service) {
		g := s.start(policySchema, touchy)
		for range 5 {
			s.hangUp(g)
		}
		s.on("Get", harness.JSON(anItem))
		g.Query(t, readItem).Want(gotItem)
	})
}

func TestOneRequestCountsOnce(t *testing.T) {
	overBoth(t, func(t *testing.T, s *service) {
		const width = 50
		s.on("List", itemList(width))
		s.on("Get", harness.Fail(codes.Internal, ""))
		g := s.start(policySchema, touchy)
		wantEqual(t, "errors", len(g.Query(t, readOwners).Errors), width)
		s.TakeCalls(t, 1+width)
		g.Query(t, readItem).Want(noItem, internal)
		g.Query(t, readItem).Want(noItem, storeDown)
	})
}

func TestRetriesCountAsOneRequest(t *testing.T) {
	overBoth(t, func(t *testing.T, s *service) {
		s.on("Get", harness.Fail(codes.Unavailable, ""))
		s.start(policySchema, "policy: {"+touchyBreaker+"}").Query(t, readItem).Want(noItem, storeDown)
		s.TakeCalls(t, 3)
	})
}

func TestASharedCallIsOneFailure(t *testing.T) {
	overBoth(t, func(t *testing.T, s *service) {
		s.on("List", harness.JSON(`{"items":[`+strings.Repeat(anItem+",", 49)+anItem+`]}`))
		s.on("Get", harness.Fail(codes.Internal, ""))
		g := s.start(policySchema, "policy: {breaker: {requests: 1, calls: 2, after: 0s, delay: 1h}}")
		wantEqual(t, "errors", len(g.Query(t, readOwners).Errors), 50)
		g.Query(t, readItem).Want(noItem, internal)
		s.TakeCalls(t, 3)
		g.Stop()
		wantEqual(t, "log lines", len(g.Logged("upstream call failed")), 2)
	})
}

func TestOnlyTheGatewaysOwnQuotaOpensTheBreaker(t *testing.T) {
	overBoth(t, func(t *testing.T, s *service) {
		s.on("Get", harness.Fail(codes.ResourceExhausted, ""))
		g := s.start(policySchema, touchy, "headers: {forward: [authorization], set: {x-api-key: ours}}")
		s.wantCalledEachTime(g, "RESOURCE_EXHAUSTED", "Authorization", "Bearer user-1")
		g.Query(t, readItem).Want(noItem, `{"code":"RESOURCE_EXHAUSTED"}`)
		g.Query(t, readItem).Want(noItem, `{"code":"RESOURCE_EXHAUSTED"}`)
		g.Query(t, readItem).Want(noItem, storeDown)
		s.TakeCalls(t, 2)
	})
}

func TestAHeaderInADirectiveIsIdentityToo(t *testing.T) {
	overBoth(t, func(_ *testing.T, s *service) {
		s.on("Get", harness.Fail(codes.ResourceExhausted, ""))
		g := s.start(`type Query { item: Item @read(Get, {id: "$headers.x-user"}) } type Item { id: ID }`, touchy)
		s.wantCalledEachTime(g, "RESOURCE_EXHAUSTED", "X-User", "user-1")
	})
}

func TestTheCodeDoesNotChangeInAnOutage(t *testing.T) {
	overBoth(t, func(t *testing.T, s *service) {
		const stockDown = `{"code":"STOCK_DOWN","category":"UNAVAILABLE","upstream":"store","retryable":true}`
		s.on("Get", harness.Fail(codes.Unavailable, "", &errdetails.ErrorInfo{Reason: "STOCK_DOWN"}))
		s.on("Other", harness.Fail(codes.Internal, "", &errdetails.ErrorInfo{Reason: "BUG"}))
		g := s.start(policySchema, touchy)
		for range 2 {
			g.Query(t, readItem).Want(noItem, stockDown)
			g.Query(t, readOther).Want(`{"other":null}`, `{"code":"BUG"}`)
		}
		g.Query(t, readOther).Want(`{"other":null}`, storeDown)
		answer := g.Query(t, readItem)
		answer.Want(noItem, stockDown)
		s.TakeCalls(t, 4)
		if wait := seconds(t, answer.Errors[0]["retryAfter"]); wait < 59*time.Minute || wait > time.Hour {
			t.Errorf("retryAfter is %v, want the hour until the next probe", wait)
		}
	})
}

func TestAWriteThatABreakerRefusesMayBeSentAgain(t *testing.T) {
	overBoth(t, func(t *testing.T, s *service) {
		s.on("Put", harness.Fail(codes.Unavailable, ""))
		g := s.start(policySchema, touchy)
		for range 2 {
			g.Query(t, writeItem).Want(`{"put":null}`, `{"retryable":false,"outcomeUnknown":true}`)
		}
		g.Query(t, writeItem).Want(`{"put":null}`, `{"code":"UNAVAILABLE","retryable":true,"outcomeUnknown":null}`)
		s.TakeCalls(t, 2)
	})
}

func TestOnlyAGoodProbeClosesTheBreaker(t *testing.T) {
	overBoth(t, func(t *testing.T, s *service) {
		g := s.start(policySchema, probing)
		s.trip(g)
		start, before := time.Now(), len(s.Calls())
		harness.Await(t, "three probes", func() bool {
			inParallel(4, func(int) { g.Query(t, readItem) })
			return len(s.Calls()) >= before+3
		})
		if probes, elapsed := len(s.Calls())-before, time.Since(start); probes > 2+int(elapsed/(200*time.Millisecond)) {
			t.Errorf("got %d probes in %v, want one each 200ms", probes, elapsed)
		}

		// One that hangs does not hold up the next.
		var clients sync.WaitGroup
		defer clients.Wait()
		stuck := make(gate)
		defer stuck.open()
		s.on("Get", stuck.then(harness.JSON(anItem)), harness.JSON(anItem))
		before = len(s.Calls())
		harness.Await(t, "two more probes", func() bool {
			clients.Go(func() { g.Query(t, readItem) })
			return len(s.Calls()) >= before+2
		})
		harness.Await(t, "the breaker to close", func() bool { return len(g.Query(t, readItem).Errors) == 0 })
		wantNext(t, inBackground(t, g, 10, readItem), 10, gotItem)
	})
}

func TestCallsWaitForAProbe(t *testing.T) {
	overBoth(t, func(t *testing.T, s *service) {
		const width = 10
		s.on("List", itemList(width))
		g := s.start(policySchema, probing)
		// They wait only briefly, so a busy machine may need another outage.
		harness.Await(t, "the request that probes to be answered in full", func() bool {
			s.trip(g)
			s.on("Get", after(30*time.Millisecond, harness.JSON(anItem)))
			failed := width
			harness.Await(t, "a probe", func() bool {
				failed = len(g.Query(t, readOwners).Errors)
				return failed < width
			})
			return failed == 0
		})
	})
}
