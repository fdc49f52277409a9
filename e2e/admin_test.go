package e2e_test

import (
	"net/http"
	"slices"
	"strings"
	"testing"

	"google.golang.org/genproto/googleapis/rpc/errdetails"
	"google.golang.org/grpc/codes"

	"github.com/breakwater-graphql/breakwater/e2e/harness"
)

const withAdmin = "admin: 127.0.0.1:0\n"

// awaitMetrics waits, since a request is counted just after it is answered.
func awaitMetrics(t *testing.T, g *harness.Gateway, lines ...string) (metrics string) {
	t.Helper()
	for _, line := range lines {
		g.Await(line, func() bool {
			metrics = g.Admin().Do(t, http.MethodGet, "/metrics", nil, "").Body
			return slices.Contains(strings.Split(metrics, "\n"), line)
		})
	}
	return metrics
}

// openBreaker repeats readItem until the gateway answers without a call.
func openBreaker(t *testing.T, s *service, g *harness.Gateway) (refusal *harness.Response) {
	t.Helper()
	g.Await("the breaker to open", func() bool {
		before := len(s.Calls())
		refusal = g.Query(t, readItem)
		return len(s.Calls()) == before
	})
	return refusal
}

func TestAdminShowsRequestsAttemptsAndBreakers(t *testing.T) {
	s := overREST(t)
	s.on("Put", harness.JSON(`{"id":"2"}`))
	s.on("Get", harness.Fail(codes.Unavailable, "down", &errdetails.ErrorInfo{Reason: "FROM_UPSTREAM"}))
	p := s.project(itemSchema, oneAttempt)
	p.Config += withAdmin
	g := harness.Start(t, p)

	g.Query(t, "mutation FromClient { put { id } }")
	g.Query(t, readItem)
	g.Query(t, "{ nothing }")
	g.Do(t, http.MethodGet, "/FromClient", nil, "")
	metrics := awaitMetrics(t, g,
		`breakwater_requests_total{outcome="OK",route="/graphql",status="200"} 1`,
		`breakwater_requests_total{outcome="UNAVAILABLE",route="/graphql",status="200"} 1`,
		`breakwater_requests_total{outcome="INVALID_ARGUMENT",route="/graphql",status="200"} 1`,
		`breakwater_requests_total{outcome="NOT_FOUND",route="/*",status="404"} 1`,
		`breakwater_request_duration_seconds_count{route="/graphql"} 3`,
		`breakwater_upstream_attempts_total{operation="POST /Put",outcome="OK",upstream="store"} 1`,
		`breakwater_upstream_attempts_total{operation="GET /Get",outcome="UNAVAILABLE",upstream="store"} 1`,
		`breakwater_upstream_attempt_duration_seconds_count{operation="GET /Get",upstream="store"} 1`,
		`breakwater_upstream_breaker_state{operation="GET /Get",state="closed",upstream="store"} 1`)
	wantLacks(t, metrics, "FromClient", "FROM_UPSTREAM")
	wantJSON(t, "/upstreams", g.Admin().Do(t, http.MethodGet, "/upstreams", nil, "").Body, `{"operations": [
		{"upstream": "store", "operation": "GET /Get", "breaker": "closed", "inFlight": 0, "calls": 1, "failures": 1},
		{"upstream": "store", "operation": "POST /Put", "breaker": "closed", "inFlight": 0, "calls": 1, "failures": 0}]}`)

	openBreaker(t, s, g)
	awaitMetrics(t, g,
		`breakwater_upstream_breaker_state{operation="GET /Get",state="open",upstream="store"} 1`,
		`breakwater_upstream_refusals_total{operation="GET /Get",outcome="UNAVAILABLE",upstream="store"} 1`)
}

func TestAdminRoutesAreOnlyOnAdmin(t *testing.T) {
	g := startHeld(t, withAdmin, "")
	for _, path := range []string{"/metrics", "/upstreams", "/debug/pprof/goroutine"} {
		wantEqual(t, "admin's "+path, g.Admin().Do(t, http.MethodGet, path, nil, "").Status, http.StatusOK)
		g.Do(t, http.MethodGet, path, nil, "").WantRefusal(http.StatusNotFound, `{"code":"NOT_FOUND"}`)
	}
	g.Admin().Query(t, writeItem).WantRefusal(http.StatusNotFound, `{"code":"NOT_FOUND"}`)
}

func TestFailuresAreSampledUnderAFloodAndAllCounted(t *testing.T) {
	s := overREST(t)
	s.on("Get", harness.Fail(codes.NotFound, "no such row"))
	s.on("Put", harness.Fail(codes.Internal, "a rare failure"))
	const fields, requests = 100, 5
	g := s.start(itemSchema + `
		extend type Query { find(n: Int!): Item @read(Get, {n: "$args.n"}) }`)
	for range requests {
		g.Query(t, "{"+repeated(fields, "a#: find(n: #) { id }")+"}")
	}
	g.Query(t, writeItem)
	g.Stop()

	dropped := 0.0
	for _, line := range g.Logged("log lines dropped") {
		count, _ := line["count"].(float64)
		dropped += count
	}
	if dropped == 0 {
		t.Error("no line was dropped")
	}
	wantEqual(t, "lines logged or counted", len(g.Logged("upstream call failed"))+int(dropped), fields*requests+1)
	wantContains(t, g.Log(), "a rare failure")
}
