package e2e_test

import (
	"encoding/json"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strconv"
	"strings"
	"testing"
	"time"

	"google.golang.org/genproto/googleapis/rpc/code"
	"google.golang.org/genproto/googleapis/rpc/errdetails"
	"google.golang.org/grpc/codes"

	"github.com/breakwater-graphql/breakwater/e2e/harness"
)

const (
	faultHeader = "X-Fault"
	noFaults    = `{"faults":[]}`
	unguarded   = "policy: {retry: {attempts: 1}, breaker: {enabled: false}}"
)

func (s *service) startDev(schema string, keys ...string) *harness.Gateway {
	s.t.Helper()
	return harness.StartDev(s.t, s.project(schema, keys...))
}

func setStandingFaults(t *testing.T, g *harness.Gateway, faults string) {
	t.Helper()
	wantEqual(t, "the status", g.Do(t, http.MethodPut, "/dev/faults", nil, faults).Status, http.StatusOK)
}

func wantStandingFaults(t *testing.T, g *harness.Gateway, want string) {
	t.Helper()
	wantJSON(t, "the faults", g.Do(t, http.MethodGet, "/dev/faults", nil, "").Body, want)
}

// wantAlike checks that a read and a write each get the same response from a
// fault as they do from the upstream as it now is.
func wantAlike(t *testing.T, g *harness.Gateway, fault string) {
	t.Helper()
	const trace = "00-4bf92f3577b34da6a3ce929d0e0e4736-00f067aa0ba902b7-01"
	for _, query := range []string{readItem, writeItem} {
		genuine := g.Query(t, query, "traceparent", trace)
		wantEqual(t, "errors", len(genuine.Errors), 1)
		wantJSON(t, fault, g.Query(t, query, "traceparent", trace, faultHeader, fault).Body, genuine.Body)
	}
}

func TestAnInjectedCodeRendersAsARealOne(t *testing.T) {
	overBoth(t, func(t *testing.T, s *service) {
		g := s.startDev(policySchema, unguarded)
		for c := codes.Canceled; c <= codes.Unauthenticated; c++ {
			fault := "store=" + code.Code(c).String()
			s.Handle("*", harness.Fail(c, "injected fault"))
			wantAlike(t, g, fault)
			s.Handle("*", harness.Fail(c, "injected fault", &errdetails.ErrorInfo{Reason: "STOCK_DOWN"}, retryIn(2*time.Second)))
			wantAlike(t, g, fault+";reason=STOCK_DOWN;retryAfter=2s")
		}
	})
}

func TestAnInjectedStatusMeetsTheUpstreamsOwnRules(t *testing.T) {
	s := overREST(t)
	g := s.startDev(policySchema, unguarded, "errors: {rules: [{status: 403, category: RESOURCE_EXHAUSTED}]}")
	s.Handle("*", harness.Problem(403, `{"detail":"injected fault: HTTP 403"}`))
	wantAlike(t, g, "store=403")
	wantEqual(t, "the category", g.Query(t, readItem, faultHeader, "store=403").Errors[0].Text("category"), "RESOURCE_EXHAUSTED")
}

func TestStandingFaultsAreSetByPutEvenFromAWindowsFile(t *testing.T) {
	g := overREST(t).startDev(policySchema)
	answer := g.Do(t, http.MethodPost, "/dev/faults", nil, "store=down")
	wantEqual(t, "the status", answer.Status, http.StatusMethodNotAllowed)
	wantContains(t, answer.Body, "use PUT")
	setStandingFaults(t, g, "\ufeffstore=latency:1s\r\nstore=down\r\n")
	wantStandingFaults(t, g, `{"faults": ["store=latency:1s", "store=down"]}`)
}

func TestAnInjectedStatusRendersAsARealOne(t *testing.T) {
	s := overREST(t)
	g := s.startDev(policySchema, unguarded)
	for _, status := range []int{302, 400, 401, 409, 429, 500, 503, 504} {
		text := strconv.Itoa(status)
		s.Handle("*", harness.Problem(status, `{"code":"QUOTA","detail":"injected fault: HTTP `+text+`"}`).With("Retry-After", "2"))
		wantAlike(t, g, "store="+text+";reason=QUOTA;retryAfter=2s")
	}
}

func TestInjectedNetworkFaultsRenderAsRealOnes(t *testing.T) {
	overBoth(t, func(t *testing.T, s *service) {
		s.Handle("*", harness.Hang())
		wantAlike(t, s.startDev(policySchema, "policy: {timeout: 500ms, retry: {attempts: 1}}"), "store=hang")

		s.Handle("*", harness.Drop())
		wantAlike(t, s.startDev(policySchema, "policy: {retry: {attempts: 1}}"), "store=drop")

		// A connection's own end holds a port on which nothing listens.
		_, address, _ := strings.Cut(s.URL, "://")
		conn, err := new(net.Dialer).DialContext(t.Context(), "tcp", address)
		if err != nil {
			t.Fatal(err)
		}
		defer conn.Close()
		p := s.project(policySchema, unguarded)
		p.Config = strings.Replace(p.Config, address, conn.LocalAddr().String(), 1)
		wantAlike(t, harness.StartDev(t, p), "store=down")
	})
}

func TestAnInjectedMalformedReplyRendersAsARealOne(t *testing.T) {
	s := overREST(t)
	s.Handle("*", harness.JSON(`{"id":`))
	wantAlike(t, s.startDev(policySchema, unguarded), "store=malformed")
}

func TestLatencyDelaysACallThatThenGoesAhead(t *testing.T) {
	overBoth(t, func(t *testing.T, s *service) {
		s.on("Get", harness.JSON(anItem))
		g := s.startDev(policySchema)
		start := time.Now()
		g.Query(t, readItem, faultHeader, "store=latency:100ms").Want(gotItem)
		if took := time.Since(start); took < 100*time.Millisecond {
			t.Errorf("the request took only %v", took)
		}
		s.TakeCalls(t, 1)
	})
}

func TestAFaultStrikesOnlyItsTarget(t *testing.T) {
	overBoth(t, func(t *testing.T, s *service) {
		const query = `{ item(id: "1") { id owner { id } } other { id } }` // item and owner make the same call
		s.Handle("*", harness.JSON(anItem))
		g := s.startDev(policySchema)
		g.Query(t, query, faultHeader, "Item.owner=503, Query.other=malformed").Want(`{"item":{"id":"1","owner":null},"other":null}`,
			`{"path":["item","owner"],"category":"UNAVAILABLE"}`, `{"path":["other"],"category":"INTERNAL"}`)
		s.TakeCalls(t, 1)
		g.Query(t, query, faultHeader, "store=UNAVAILABLE").Want(`{"item":null,"other":null}`, storeDown, storeDown)
		s.TakeCalls(t, 0)
	})
}

func TestAPercentageSparesSomeCalls(t *testing.T) {
	overBoth(t, func(t *testing.T, s *service) {
		const width = 100
		s.on("List", itemList(width))
		s.on("Get", harness.JSON(anItem))
		failed := len(s.startDev(policySchema, unguarded).Query(t, readOwners, faultHeader, "Item.owner=drop;percent=50").Errors)
		if failed < 10 || failed > 90 {
			t.Errorf("%d of %d calls failed, want about half", failed, width)
		}
		s.TakeCalls(t, 1+width-failed)
	})
}

func TestOnlyStandingFaultsOpenTheBreaker(t *testing.T) {
	overBoth(t, func(t *testing.T, s *service) {
		s.on("Get", harness.JSON(anItem))
		g := s.startDev(policySchema, touchy)
		for range 4 {
			g.Query(t, readItem, faultHeader, "store=INTERNAL").Want(noItem, internal)
		}
		g.Query(t, readItem).Want(gotItem)

		setStandingFaults(t, g, "store=internal")
		wantStandingFaults(t, g, `{"faults":["store=INTERNAL"]}`)
		for range 2 {
			g.Query(t, readItem).Want(noItem, internal)
		}
		wantJSON(t, "the faults", g.Do(t, http.MethodDelete, "/dev/faults", nil, "").Body, noFaults)
		g.Query(t, readItem).Want(noItem, storeDown)
		wantContains(t, g.Do(t, http.MethodGet, "/dev/upstreams", nil, "").Body, `"breaker":"open","inFlight":0,"calls":3,"failures":2`)
		s.TakeCalls(t, 1)
	})
}

func TestOnlyStandingFaultsSpendTheRetryBudget(t *testing.T) {
	overBoth(t, func(t *testing.T, s *service) {
		g := s.startDev(policySchema, "policy: {retry: {attempts: 2, budget: 0, burst: 2}}")
		for range 4 {
			g.Query(t, readItem, faultHeader, "store=UNAVAILABLE").Want(noItem, storeDown)
		}
		s.on("Get", harness.Fail(codes.Unavailable, ""), harness.JSON(anItem))
		g.Query(t, readItem).Want(gotItem)

		setStandingFaults(t, g, "store=UNAVAILABLE")
		g.Query(t, readItem).Want(noItem, storeDown)
		setStandingFaults(t, g, "")
		s.on("Get", harness.Fail(codes.Unavailable, ""), harness.JSON(anItem))
		g.Query(t, readItem).Want(noItem, storeDown)
	})
}

func TestOnlyStandingFaultsDropAStaleValue(t *testing.T) {
	overBoth(t, func(t *testing.T, s *service) {
		const denied = `{"code":"PERMISSION_DENIED"}`
		s.on("Get", harness.JSON(anItem), harness.Fail(codes.Unavailable, ""))
		g := s.startDev(staleSchema, oneAttempt)
		wantStale(t, g.Query(t, readItem)).Want(gotItem)
		wantStale(t, g.Query(t, readItem, faultHeader, "store=down"), "item").Want(gotItem)
		g.Query(t, readItem, faultHeader, "store=PERMISSION_DENIED").Want(noItem, denied)
		wantStale(t, g.Query(t, readItem), "item").Want(gotItem)

		setStandingFaults(t, g, "store=PERMISSION_DENIED")
		g.Query(t, readItem).Want(noItem, denied)
		setStandingFaults(t, g, "")
		g.Query(t, readItem).Want(noItem, storeDown)
	})
}

func TestAMisspeltFaultGetsTheChoices(t *testing.T) {
	overBoth(t, func(t *testing.T, s *service) {
		g := s.startDev(policySchema)
		setStandingFaults(t, g, "Query.other=drop")
		for fault, choices := range map[string]string{
			"stor=hang":           "choose from store",
			"Item.ownr=hang":      "Item.owner",
			"store=UNAVAIL":       "UNAVAILABLE",
			"store=503;percnt=10": "reason, retryAfter, percent",
		} {
			for _, answer := range []*harness.Response{
				g.Query(t, writeItem, faultHeader, fault),
				g.Do(t, http.MethodPut, "/dev/faults", nil, "store=hang,"+fault),
			} {
				if answer.Data != nil || len(answer.Errors) != 1 {
					t.Fatalf("got %s, want a refusal", answer.Body)
				}
				wantContains(t, answer.Errors[0].Text("message"), choices)
			}
		}
		wantStandingFaults(t, g, `{"faults":["Query.other=drop"]}`)
		s.TakeCalls(t, 0)
	})
}

func TestInspectGivesAttemptsAndPrivateCauses(t *testing.T) {
	overBoth(t, func(t *testing.T, s *service) {
		s.on("Get", harness.Fail(codes.Unavailable, "pool exhausted"))
		g := s.startDev(policySchema)
		wantNoInspection(t, g.Query(t, readItem))

		var body struct {
			Extensions struct {
				Inspect struct {
					Causes []string
					Calls  []struct{ Attempts []struct{ Injected string } }
				}
			}
		}
		answer := g.Query(t, readItem, "X-Inspect", "1", faultHeader, "store=latency:1ms")
		if err := json.Unmarshal([]byte(answer.Body), &body); err != nil {
			t.Fatal(err)
		}
		report := body.Extensions.Inspect
		if len(report.Causes) != 1 || len(report.Calls) != 1 || len(report.Calls[0].Attempts) != 3 {
			t.Fatalf("got %s\nwant one cause, and one call of three attempts", answer.Body)
		}
		wantContains(t, report.Causes[0], "pool exhausted")
		wantEqual(t, "the fault", report.Calls[0].Attempts[2].Injected, "store=latency:1ms")
	})
}

func wantNoInspection(t *testing.T, answer *harness.Response) {
	t.Helper()
	answer.Want(noItem, storeDown)
	if strings.Contains(answer.Body, "inspect") || strings.Contains(answer.Body, "pool exhausted") {
		t.Errorf("the answer holds private data: %s", answer.Body)
	}
}

func TestServeHasNoFaultsAndNoInspection(t *testing.T) {
	overBoth(t, func(t *testing.T, s *service) {
		s.on("Get", harness.JSON(anItem))
		g := s.start(policySchema)
		for _, route := range []string{"PUT /dev/faults", "GET /dev/faults", "DELETE /dev/faults", "GET /dev/upstreams"} {
			method, path, _ := strings.Cut(route, " ")
			wantEqual(t, route, g.Do(t, method, path, nil, "store=down").Status, http.StatusNotFound)
		}
		g.Query(t, readItem, faultHeader, "store=down").Want(gotItem)
		g.Query(t, readItem, faultHeader, "nonsense").Want(gotItem)
		s.on("Get", harness.Fail(codes.Unavailable, "pool exhausted"))
		wantNoInspection(t, g.Query(t, readItem, "X-Inspect", "1"))
	})
}

func TestAnotherSiteCannotSetFaults(t *testing.T) {
	g := overREST(t).startDev(policySchema)
	const standing = `{"faults":["store=drop"]}`
	own := harness.Header("Origin", g.URL, "Sec-Fetch-Site", "same-origin")
	wantJSON(t, "the faults", g.Do(t, http.MethodPut, "/dev/faults", own, "store=drop").Body, standing)
	for _, header := range []http.Header{
		harness.Header("Origin", "https://other.example", "Sec-Fetch-Site", "cross-site"),
		harness.Header("Origin", "http://127.0.0.1:1", "Sec-Fetch-Site", "same-site"),
		harness.Header("Origin", "https://other.example"),
		harness.Header("Origin", "null"),
	} {
		for method, status := range map[string]int{"PUT": 403, "DELETE": 403, "POST": 405, "OPTIONS": 405} {
			answer := g.Do(t, method, "/dev/faults", header, "store=hang")
			wantEqual(t, method, answer.Status, status)
			wantEqual(t, "the allowed origin", answer.Header.Get("Access-Control-Allow-Origin"), "")
		}
	}
	wantStandingFaults(t, g, standing)
}

// underName returns a view of g whose requests arrive with the given Host.
func underName(t *testing.T, g *harness.Gateway, host string) *harness.Gateway {
	t.Helper()
	proxy := httptest.NewServer(&httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) {
		r.SetURL(&url.URL{Scheme: "http", Host: g.Address()})
		r.Out.Host = host
	}})
	t.Cleanup(proxy.Close)
	view := *g
	view.URL = proxy.URL
	return &view
}

func TestARebindingNameGetsNoFaultsAndNoCauses(t *testing.T) {
	s := overREST(t)
	s.on("Get", harness.Fail(codes.Unavailable, "pool exhausted"))
	g := s.startDev(policySchema, unguarded)
	for _, host := range []string{"other.example:4000", "localhost.other.example", "127.0.0.1.other.example"} {
		rebound := underName(t, g, host)
		header := harness.Header("Origin", "http://"+host, "Sec-Fetch-Site", "same-origin")
		wantEqual(t, host, rebound.Do(t, http.MethodPut, "/dev/faults", header, "store=hang").Status, http.StatusForbidden)
		wantEqual(t, host, rebound.Do(t, http.MethodGet, "/dev/upstreams", header, "").Status, http.StatusForbidden)
		wantNoInspection(t, rebound.Query(t, readItem, "X-Inspect", "1"))
	}
	for _, host := range []string{"localhost:4000", "shop.localhost", "gateway:4000", "[::1]:4000", "[::1]"} {
		wantStandingFaults(t, underName(t, g, host), noFaults)
	}
}
