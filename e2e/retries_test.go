package e2e_test

import (
	"net/http"
	"testing"
	"time"

	"google.golang.org/genproto/googleapis/rpc/errdetails"
	"google.golang.org/grpc/codes"

	"github.com/breakwater-graphql/breakwater/e2e/harness"
)

func TestAReadIsRetried(t *testing.T) {
	overBoth(t, func(t *testing.T, s *service) {
		s.on("Get", harness.Fail(codes.Unavailable, ""), harness.Fail(codes.Aborted, ""), harness.JSON(`{"id":"1"}`))
		s.start(itemSchema).Query(t, readItem).Want(`{"item":{"id":"1"}}`)
		s.TakeCalls(t, 3)
	})
}

func TestALostReadIsRetried(t *testing.T) {
	overBoth(t, func(t *testing.T, s *service) {
		s.on("Get", harness.Drop(), harness.JSON(`{"id":"1"}`))
		s.start(itemSchema, "policy: {retry: {attempts: 8}}").Query(t, readItem).Want(`{"item":{"id":"1"}}`)
		s.TakeCalls(t, 2)
	})
}

func TestTheLastRealErrorIsShown(t *testing.T) {
	overBoth(t, func(t *testing.T, s *service) {
		down := func(reason string) harness.Reply {
			return harness.Fail(codes.Unavailable, "", &errdetails.ErrorInfo{Reason: reason})
		}
		s.on("Get", down("FIRST"), down("SECOND"), down("THIRD"), down("FOURTH"))
		g := s.start(itemSchema)
		g.Query(t, readItem).Want(`{"item":null}`, `{"code":"THIRD","retryable":true}`)
		s.TakeCalls(t, 3)
		g.Stop()
		wantEqual(t, "log lines", len(g.Logged("upstream call failed")), 1)
	})
}

func TestWhatIsNotRetryableIsSentOnce(t *testing.T) {
	overBoth(t, func(t *testing.T, s *service) {
		refusal := harness.Problem(503, `{"retryable":false,"retryAfter":0.01}`)
		if s.grpc {
			refusal = harness.Fail(codes.Unavailable, "").With("grpc-retry-pushback-ms", "-1")
		}
		g := s.start(itemSchema)
		for _, reply := range []harness.Reply{harness.Fail(codes.NotFound, ""), harness.Fail(codes.Internal, ""), refusal} {
			s.on("Get", reply)
			g.Query(t, readItem).Want(`{"item":null}`, `{"retryable":false}`)
			s.TakeCalls(t, 1)
		}
	})
}

func TestTheUpstreamMayCallAFaultRetryable(t *testing.T) {
	s := overREST(t)
	s.on("Get", harness.Problem(409, `{"retryable":true}`), harness.JSON(`{"id":"1"}`))
	s.start(itemSchema).Query(t, readItem).Want(`{"item":{"id":"1"}}`)
}

func TestARetryIsNeverSoonerThanAsked(t *testing.T) {
	overBoth(t, func(t *testing.T, s *service) {
		const delay = 300 * time.Millisecond
		arrivals := make(chan time.Time, 2)
		timed := func(reply harness.Reply) harness.Func {
			return func(harness.Call) harness.Reply {
				arrivals <- time.Now()
				return reply
			}
		}
		s.on("Get", timed(harness.Fail(codes.Internal, "", retryIn(delay))), timed(harness.JSON(`{"id":"1"}`)))
		s.start(itemSchema).Query(t, readItem).Want(`{"item":{"id":"1"}}`)
		s.TakeCalls(t, 2)
		if first := <-arrivals; (<-arrivals).Sub(first) < delay {
			t.Errorf("the retry came less than %v after the first attempt", delay)
		}
	})
}

func TestALongDelayIsHandedToTheClient(t *testing.T) {
	overBoth(t, func(t *testing.T, s *service) {
		replies := []harness.Reply{harness.Fail(codes.Unavailable, "", retryIn(2*time.Second))}
		if s.grpc {
			replies = append(replies, harness.Fail(codes.Unavailable, "").With("grpc-retry-pushback-ms", "2000"))
		} else {
			now := time.Now().UTC()
			replies = append(replies,
				harness.HTTP(429, "", "").With("Retry-After", "2"),
				harness.HTTP(503, "", "").With("Date", now.Format(http.TimeFormat)).With("Retry-After", now.Add(2*time.Second).Format(http.TimeFormat)),
				harness.Problem(503, `{"retryAfter":2}`))
		}
		g := s.start(itemSchema)
		for _, reply := range replies {
			s.on("Get", reply)
			g.Query(t, readItem).Want(`{"item":null}`, `{"retryable":true,"retryAfter":2}`)
			s.TakeCalls(t, 1)
		}
	})
}

func TestADelayPastTheDeadlineIsHandedToTheClient(t *testing.T) {
	overBoth(t, func(t *testing.T, s *service) {
		s.on("Get", harness.Fail(codes.Unavailable, "", retryIn(20500*time.Millisecond)))
		s.start(itemSchema, "policy: {retry: {max_delay: 1m}}").Query(t, readItem).Want(`{"item":null}`, `{"code":"UNAVAILABLE","retryAfter":20.5}`)
		s.TakeCalls(t, 1)
	})
}
