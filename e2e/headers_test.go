package e2e_test

import (
	"fmt"
	"strings"
	"testing"

	"google.golang.org/grpc/codes"

	"github.com/breakwater-graphql/breakwater/e2e/harness"
)

func wantHeaders(t *testing.T, call harness.Call, want map[string]string) {
	t.Helper()
	for name, value := range want {
		wantEqual(t, "the header "+name, strings.Join(call.Header.Values(name), ", "), value)
	}
}

func TestHeaderRules(t *testing.T) {
	overBoth(t, func(t *testing.T, s *service) {
		s.on("Get", harness.JSON(`{"id":"1"}`))
		g := harness.Start(t, s.project(`
			type Query {
			  plain: ID @read(Get, select: "id")
			  own(v: String): ID @read(Get, {}, select: "id", headers: [{name: "X-Version", value: "v{$args.v}"}, {name: "x-org", value: "$headers.X-Tenant"}])
			  short: ID @read(Get, select: "id", headers: {region: "eu"})
			}`,
			`headers: {forward: [Authorization, x-role, x-api-key], set: {X-Api-Key: "${STORE_KEY}", x-version: v1, accept: application/vnd.shop+json}}`,
		), "STORE_KEY=k-123")
		client := []string{"Authorization", "Bearer t", "X-Role", "a", "X-Role", "b", "Cookie", "sid=1", "X-Tenant", "acme", "X-Api-Key", "forged"}

		g.Query(t, `{ plain }`, client...).Want(`{"plain":"1"}`)
		wantHeaders(t, s.TakeCalls(t, 1)[0], map[string]string{
			"authorization": "Bearer t", "x-role": "a, b", "x-api-key": "k-123", "x-version": "v1",
			"accept": "application/vnd.shop+json", "cookie": "", "x-tenant": "",
		})

		g.Query(t, `{ own(v: "2") }`, client...).Want(`{"own":"1"}`)
		wantHeaders(t, s.TakeCalls(t, 1)[0], map[string]string{"x-version": "v2", "x-org": "acme", "x-api-key": "k-123"})

		g.Query(t, `{ short }`).Want(`{"short":"1"}`)
		wantHeaders(t, s.TakeCalls(t, 1)[0], map[string]string{"region": "eu", "authorization": ""})

		g.Query(t, `{ a: own(v: "2") b: own(v: "3") }`).Want(`{"a":"1","b":"1"}`)
		s.TakeCalls(t, 2)

		g.Query(t, `{ own(v: "2\r\nx-role: admin") }`).Want(`{"own":null}`, `{"category":"INVALID_ARGUMENT"}`)
		s.TakeCalls(t, 0)

		g.Stop()
		wantLacks(t, g.Log(), "k-123", "Bearer t")
	})
}

func TestASetHeaderReplacesTheProtocolsOwn(t *testing.T) {
	overBoth(t, func(t *testing.T, s *service) {
		s.on("Get", harness.JSON(`{"id":"1"}`))
		s.start(itemSchema, "headers: {set: {host: store.example, user-agent: shop/1}}").Query(t, readItem).Want(`{"item":{"id":"1"}}`)
		call := s.TakeCalls(t, 1)[0]
		wantHeaders(t, call, map[string]string{"host": "store.example"})
		// gRPC always adds its own name to the end.
		agent, _, _ := strings.Cut(strings.Join(call.Header.Values("User-Agent"), ", "), " grpc-go/")
		wantEqual(t, "the user agent", agent, "shop/1")
	})
}

func TestAHeaderThatGRPCCannotCarryIsTheClientsFault(t *testing.T) {
	s := overGRPC(t)
	s.start(itemSchema, "headers: {forward: [x-name]}").Query(t, readItem, "X-Name", "café").
		Want(`{"item":null}`, `{"category":"INVALID_ARGUMENT"}`)
}

func TestTheTraceIDLinksClientUpstreamAndLog(t *testing.T) {
	overBoth(t, func(t *testing.T, s *service) {
		s.on("Get", harness.Fail(codes.Internal, "disk on fire"))
		g := s.start(itemSchema)
		const given = "4bf92f3577b34da6a3ce929d0e0e4736"

		var ids []string
		for _, traceparent := range []string{"00-" + given + "-00f067aa0ba902b7-01", "", "nonsense", "00-" + strings.Repeat("0", 32) + "-00f067aa0ba902b7-01"} {
			r := g.Query(t, readItem, "traceparent", traceparent, "tracestate", "shop=1")
			r.Want(`{"item":null}`, `{"code":"INTERNAL"}`)
			id := r.Errors[0].Text("traceId")
			wantLacks(t, fmt.Sprint(ids), id)
			ids = append(ids, id)

			call := s.TakeCalls(t, 1)[0]
			wantContains(t, call.Header.Get("traceparent"), "00-"+id+"-")
			wantEqual(t, "tracestate is passed on", call.Header.Get("tracestate") == "shop=1", id == given)
		}
		wantEqual(t, "the continued id", ids[0], given)

		g.Stop()
		lines := g.Logged("upstream call failed")
		if len(lines) != len(ids) {
			t.Fatalf("%d log lines, want %d", len(lines), len(ids))
		}
		for i, line := range lines {
			wantEqual(t, "the log line", fmt.Sprintf("%v %v %v", line["traceId"], line["upstream"], line["code"]), ids[i]+" store INTERNAL")
			wantContains(t, fmt.Sprint(line["cause"]), "disk on fire")
		}
	})
}
