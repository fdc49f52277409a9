package e2e_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/breakwater-graphql/breakwater/e2e/harness"
)

func TestASmallRequestCannotHoldMuchMemory(t *testing.T) {
	t.Parallel()
	up := harness.NewREST(t)
	up.Handle("/big", harness.JSON(`{"n":1,"padding":"`+strings.Repeat("x", 100<<10)+`"}`))
	up.Handle("/rows", harness.JSON("["+strings.Repeat(`{"n":"odd"},`, 999)+`{"n":"odd"}]`))
	g := harness.Start(t, harness.Project{
		Config: "upstreams: {up: {url: " + up.URL + "}}\nlimits: {transfer_size: 1MiB, response_size: 400KiB}\npolicy: {bulkhead: {window: 1}}",
		Schema: `type Query {
			  big(id: Int): Row @rest(upstream: "up", path: "/big", query: "$args")
			  rows: [Row] @rest(upstream: "up", path: "/rows")
			}
			type Row { n: Int }`,
	})
	var aliases strings.Builder
	for i := range 50 {
		fmt.Fprintf(&aliases, "a%d: big(id: %d) { n } ", i, i)
	}
	r := g.Query(t, "{"+aliases.String()+"}")
	if calls := len(up.Calls()); calls > 11 || len(r.Errors) != 40 || !strings.Contains(r.Errors[0].Text("message"), "limits.transfer_size") {
		t.Errorf("%d calls and %d errors: %.300s", calls, len(r.Errors), r.Body)
	}

	// Each error repeats the alias in its path.
	g.Query(t, "{"+strings.Repeat("a", 256)+": rows { n } }").Want(`null`, `{"code":"LIMIT_EXCEEDED"}`)
	g.Query(t, "{"+strings.Repeat("a", 257)+": rows { n } }").WantRefusal(200, `{"code":"LIMIT_EXCEEDED"}`)
}

func TestACredentialIsRedactedByWhateverRouteItWent(t *testing.T) {
	t.Parallel()
	up := harness.NewREST(t)
	up.Handle("/echo", harness.Func(func(c harness.Call) harness.Reply { return harness.HTTP(404, "text/plain", "Cannot GET "+c.Target) }))
	up.Handle("/batch", harness.JSON(`[{"id":1,"error":{"status":403,"detail":"swordfish is not allowed"}}]`))
	g := harness.Start(t, harness.Project{
		Config: "upstreams: {up: {url: " + up.URL + "}}",
		Schema: `type Query {
			  echo: Int @rest(upstream: "up", path: "/echo", query: {t: "$headers.x-api-key", api_key: "marlinspike"})
			  item(id: ID): Int @rest(upstream: "up", path: "/batch", query: {id: "$keys", t: "$headers.x-api-key"},
			    batch: {key: "$args.id", itemKey: "id", errors: {status: "error"}})
			}`,
	})
	r := g.Query(t, `{ echo item(id: 1) }`, "X-Api-Key", "swordfish")
	g.Stop()
	if seen := r.Body + g.Log(); strings.Contains(seen, "swordfish") || strings.Contains(seen, "marlinspike") || strings.Count(g.Log(), "[redacted]") < 3 {
		t.Errorf("got %s", seen)
	}
}
