package e2e_test

import (
	"testing"

	"github.com/breakwater-graphql/breakwater/e2e/harness"
)

// These are replies and inputs that could pass for something they are not.
func startMisfits(t *testing.T) (*harness.Upstream, *harness.Gateway) {
	t.Helper()
	up := harness.NewREST(t)
	return up, harness.Start(t, harness.Project{
		Config: "upstreams: {up: {url: " + up.URL + "}}\npolicy: {retry: {attempts: 1}}",
		Schema: `
			type Query {
			  nested: Int @rest(upstream: "up", path: "/x", select: "data.n")
			  allowed: Boolean @rest(upstream: "up", path: "/x", select: "allowed")
			  mine: Int @rest(upstream: "up", path: "/x", query: {tenant: "$headers.x-tenant"})
			  parent: Parent @rest(upstream: "up", path: "/x")
			  many(id: ID): [Parent] @rest(upstream: "up", path: "/x", query: {id: "$keys"}, select: "items", batch: {key: "$args.id", itemKey: "id"})
			  one(id: ID): Parent @rest(upstream: "up", path: "/x", query: {id: "$keys"}, batch: {key: "$args.id", itemKey: "id", errors: {status: "error"}})
			}
			type Parent { id: ID  query: Query  filtered: Int @rest(upstream: "up", path: "/y", query: {f: "$parent.filter"}) }
			type Mutation { write: Boolean @rest(upstream: "up", method: POST, path: "/x", nullOn: [UNAVAILABLE, NOT_FOUND]) }`,
	})
}

func TestRepliesAreNotTakenForWhatTheyAreNot(t *testing.T) {
	t.Parallel()
	up, g := startMisfits(t)
	const bad, unknown = `{"code":"BAD_UPSTREAM_RESPONSE"}`, `{"retryable":false,"outcomeUnknown":true}`
	for _, c := range []struct {
		query       string
		reply       harness.Reply
		data, error string
	}{
		{`{ nested }`, harness.JSON(`{"data":"oops"}`), `{"nested":null}`, bad},
		{`{ nested }`, harness.JSON(`{"data":null}`), `{"nested":null}`, ``},
		{`{ allowed }`, harness.HTTP(204, "", ""), `{"allowed":null}`, ``},
		{`{ many(id: 1) { id } }`, harness.JSON(`{"items":[{"ref":1}]}`), `{"many":null}`, bad},
		{`{ many(id: 1) { id } }`, harness.JSON(`[{"id":1}]`), `{"many":null}`, bad},
		{`{ many(id: 1) { id } }`, harness.JSON(`{"items":[null,{}]}`), `{"many":[]}`, ``},
		{`{ one(id: 1) { id } }`, harness.JSON(`[{"id":1,"error":""}]`), `{"one":{"id":"1"}}`, ``},
		{`{ one(id: 1) { id } }`, harness.JSON(`[{"id":1,"error":{"code":404}}]`), `{"one":null}`, `{"category":"NOT_FOUND"}`},
		{`{ one(id: 1) { id } }`, harness.JSON(`[{"id":1,"error":{"code":"ABORTED"}}]`), `{"one":null}`, `{"category":"ABORTED"}`},
		{`{ one(id: 1) { id } }`, harness.JSON(`[{"id":1,"error":{"code":0,"status":403}}]`), `{"one":null}`, `{"category":"PERMISSION_DENIED"}`},
		{`{ parent { query { __typename } } }`, harness.JSON(`{}`), `{"parent":{"query":{"__typename":"Query"}}}`, ``},
		{`mutation { write }`, harness.HTTP(201, "text/plain", "Created"), `{"write":true}`, ``},
		{`mutation { write }`, harness.HTTP(502, "", ""), `{"write":null}`, unknown},
		{`mutation { write }`, harness.HTTP(500, "application/json", `{"code":10,"message":"db error"}`), `{"write":null}`, unknown},
		{`mutation { write }`, harness.HTTP(500, "application/json", `{"code":5,"message":"db error"}`), `{"write":null}`, unknown},
	} {
		up.Handle("/x", c.reply)
		if r := g.Query(t, c.query); c.error == "" {
			r.Want(c.data)
		} else {
			r.Want(c.data, c.error)
		}
	}
}

func TestNoCallGoesOutWithoutItsFilter(t *testing.T) {
	t.Parallel()
	up, g := startMisfits(t)
	up.Handle("/x", harness.JSON(`{"filter":{"a":null,"b":[]}}`))
	g.Query(t, `{ mine }`).Want(`{"mine":null}`, `{"category":"INVALID_ARGUMENT"}`)
	up.TakeCalls(t, 0)
	g.Query(t, `{ parent { filtered } }`).Want(`{"parent":{"filtered":null}}`)
	up.TakeCalls(t, 1)
}

func TestAListInAPathKeepsItsItemsApart(t *testing.T) {
	t.Parallel()
	up := harness.NewREST(t)
	up.Handle("*", harness.JSON(`1`))
	g := harness.Start(t, harness.Project{
		Config: "upstreams: {up: {url: " + up.URL + "}}",
		Schema: `type Query { count(ids: [ID!]!): Int @rest(upstream: "up", path: "/items/{$args.ids}") }`,
	})
	g.Query(t, `{ count(ids: ["a", "b,c"]) none: count(ids: []) }`).Want(`{"count":1,"none":null}`, `{"category":"INVALID_ARGUMENT"}`)
	if target := up.TakeCalls(t, 1)[0].Target; target != "/items/a,b%2Cc" {
		t.Errorf("the call went to %s", target)
	}
}

func TestOneHungItemDoesNotCostTheFieldsBeneathTheOthers(t *testing.T) {
	t.Parallel()
	up := harness.NewREST(t)
	up.Handle("/list", harness.JSON(`[{"id":"hung"},{"id":"well"}]`))
	up.Handle("/hung", harness.Hang())
	up.Handle("/well", harness.JSON(`{}`))
	up.Handle("/leaf", harness.JSON(`1`))
	g := harness.Start(t, harness.Project{
		Config: "upstreams: {up: {url: " + up.URL + "}}\nlimits: {request_timeout: 3s}\npolicy: {timeout: 1m}",
		Schema: `type Query { list: [Row] @rest(upstream: "up", path: "/list") }
			type Row { item: Item @rest(upstream: "up", path: "/{$parent.id}") }
			type Item { leaf: Int @rest(upstream: "up", path: "/leaf") }`,
	})
	g.Query(t, `{ list { item { leaf } } }`).Want(`{"list":[{"item":null},{"item":{"leaf":1}}]}`, `{"category":"DEADLINE_EXCEEDED"}`)
}
