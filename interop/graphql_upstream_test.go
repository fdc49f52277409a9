//go:build interop

package interop

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/breakwater-graphql/breakwater/e2e/harness"
)

// supportSchema joins federation/support.ts to the shop.
const supportSchema = `
	extend type Query {
	  ticket(id: ID!): Ticket @graphql(upstream: "support")
	  tickets(filter: Filter): [Ticket] @graphql(upstream: "support")
	  search: [Hit] @graphql(upstream: "support")
	  node(id: ID!): Node @graphql(upstream: "support")
	  fail(code: String!, status: Int): String @graphql(upstream: "support")
	  retired: String @graphql(upstream: "support")
	  received: [String!] @graphql(upstream: "support")
	}
	extend type Mutation { openTicket(input: TicketInput!): Ticket @graphql(upstream: "support", field: "open") }
	extend type Order {
	  account: SupportAccount @graphql(upstream: "support", args: {id: "$parent.customerId"})
	}
	extend type Customer {
	  account: SupportAccount @graphql(upstream: "support", field: "accounts", args: {ids: "$keys"}, types: {ids: "[ID!]!"},
	    batch: {key: "$parent.id", itemKey: "id"}, nullOn: [NOT_FOUND])
	}

	interface Node { id: ID! }
	union Hit = Ticket | SupportAccount
	type Ticket implements Node {
	  id: ID!
	  state: State!
	  subject(upTo: Int): String!
	  notes: String
	  queue: String!
	  order: Order @rest(upstream: "orders", path: "/orders/{$parent.orderId}")
	  customer: Customer @grpc(upstream: "customers", method: "shop.v1.Customers/GetCustomer", request: {id: "$parent.customerId"})
	}
	type SupportAccount implements Node @remote(name: "Account") { id: ID!  plan: String  tickets: [Ticket!] }
	enum State { OPEN CLOSED }
	input Filter { state: State }
	input TicketInput { subject: String!  orderId: ID }`

// wantOneRequest returns the only document that support has had since it was last asked.
func wantOneRequest(t *testing.T, g *harness.Gateway) string {
	t.Helper()
	documents := takeRequests(t, g)
	if len(documents) != 1 {
		t.Fatalf("support got %q, want one request", documents)
	}
	return documents[0]
}

func takeRequests(t *testing.T, g *harness.Gateway) []string {
	t.Helper()
	answer := g.Query(t, `{ received }`)
	var data struct{ Received []string }
	if err := json.Unmarshal(answer.Data, &data); err != nil || data.Received == nil {
		t.Fatalf("got %s, want a list of documents", answer.Body)
	}
	return data.Received
}

func TestApolloServerAsAnUpstream(t *testing.T) {
	t.Parallel()
	support := startNode(t, "support")
	project := shopProject(t, fmt.Sprintf(`  support: {url: "http://%s/graphql", policy: {timeout: 10s}}`, support.Address()))
	project.Files["schema.graphql"] += supportSchema
	g := harness.Start(t, project, shopEnv(t, harness.StartShop(t))...)
	internals := []string{"SELECT", "db-7", "shard-7", "stacktrace", "node_modules", "support.js"}

	t.Run("errors move to the client's aliases and positions", func(t *testing.T) {
		answer := g.Query(t, `{
			all: tickets { key: id text: notes }
			one: ticket(id: "t-2") { id a: notes b: notes }
			none: ticket(id: "t-9") { id }
		}`)
		answer.Want(`{
			"all":[{"key":"t-1","text":"Notes on t-1"},{"key":"t-2","text":null},{"key":"t-3","text":"Notes on t-3"}],
			"one":{"id":"t-2","a":null,"b":null},"none":null}`,
			`{"path":["all",1,"text"],"category":"INTERNAL","upstream":"support","retryable":false,"locations":[{"line":2,"column":27}]}`,
			`{"path":["one","a"],"category":"INTERNAL"}`,
			`{"path":["one","b"],"category":"INTERNAL"}`,
			`{"path":["none"],"category":"NOT_FOUND","message":"There is no t-9."}`)
		wantUnsaid(t, answer, internals...)
		g.Await("the cause in its log", func() bool { return strings.Contains(g.Log(), "db-7.internal refused") })
	})

	t.Run("a null in a non-null field moves up, with one error", func(t *testing.T) {
		g.Query(t, `{ tickets { id line: queue } }`).
			Want(`{"tickets":[{"id":"t-1","line":"general"},null,{"id":"t-3","line":"general"}]}`,
				`{"path":["tickets",1,"line"],"category":"INTERNAL"}`)
		g.Query(t, `{ order(id: "o-2") { city account { plan open: tickets { queue } } } }`).
			Want(`{"order":{"city":"Porto","account":{"plan":"basic","open":null}}}`,
				`{"path":["order","account","open",0,"queue"],"category":"INTERNAL"}`)
	})

	t.Run("the usual codes get their categories", func(t *testing.T) {
		for args, category := range map[string]string{
			`code: "BAD_USER_INPUT"`:               "INVALID_ARGUMENT",
			`code: "UNAUTHENTICATED"`:              "UNAUTHENTICATED",
			`code: "UNAUTHENTICATED", status: 401`: "UNAUTHENTICATED",
			`code: "FORBIDDEN"`:                    "PERMISSION_DENIED",
			`code: "FORBIDDEN", status: 403`:       "PERMISSION_DENIED",
			`code: "INTERNAL_SERVER_ERROR"`:        "INTERNAL",
		} {
			answer := g.Query(t, `{ fail(`+args+`) }`)
			answer.Want(`{"fail":null}`, fmt.Sprintf(`{"path":["fail"],"category":%q,"retryable":false}`, category))
			wantUnsaid(t, answer, internals...)
		}
	})

	t.Run("a field that the service lacks is not the client's fault", func(t *testing.T) {
		answer := g.Query(t, `{ retired product(sku: "rope") { name } }`)
		answer.Want(`{"retired":null,"product":{"name":"Mooring rope"}}`, `{"path":["retired"],"category":"INTERNAL"}`)
		wantUnsaid(t, answer, append(internals, "Cannot query")...)
	})

	t.Run("only the selection is sent, with values as variables", func(t *testing.T) {
		takeRequests(t, g)
		g.Post(t, harness.Request{
			Query:     `query($n: Int) { tickets(filter: {state: CLOSED}) { short: subject(upTo: $n) subject notes @skip(if: true) } }`,
			Variables: json.RawMessage(`{"n":6}`),
		}).Want(`{"tickets":[{"short":"Frayed","subject":"Frayed rope"}]}`)
		document := wantOneRequest(t, g)
		for _, word := range []string{"CLOSED", "notes", "queue", "orderId"} {
			if strings.Contains(document, word) {
				t.Errorf("support was sent %q: %s", word, document)
			}
		}
	})

	t.Run("REST parents go out as one request", func(t *testing.T) {
		takeRequests(t, g)
		g.Query(t, `{ orders { account { plan tickets { notes } } } }`).Want(`{"orders":[
			{"account":{"plan":"priority","tickets":[{"notes":"Notes on t-1"},{"notes":"Notes on t-3"}]}},
			{"account":{"plan":"basic","tickets":[{"notes":null}]}},
			{"account":{"plan":"priority","tickets":[{"notes":"Notes on t-1"},{"notes":"Notes on t-3"}]}},
			{"account":null},
			{"account":{"plan":"basic","tickets":[{"notes":null}]}}]}`,
			`{"path":["orders",1,"account","tickets",0,"notes"],"category":"INTERNAL"}`,
			`{"path":["orders",3,"account"],"category":"NOT_FOUND"}`,
			`{"path":["orders",4,"account","tickets",0,"notes"],"category":"INTERNAL"}`)
		wantOneRequest(t, g)
	})

	t.Run("gRPC parents go out as one batch", func(t *testing.T) {
		takeRequests(t, g)
		g.Query(t, `{ orders(first: 4) { customer { account { plan tickets { n: notes } } } } }`).Want(`{"orders":[
			{"customer":{"account":{"plan":"priority","tickets":[{"n":"Notes on t-1"},{"n":"Notes on t-3"}]}}},
			{"customer":{"account":{"plan":"basic","tickets":[{"n":null}]}}},
			{"customer":{"account":{"plan":"priority","tickets":[{"n":"Notes on t-1"},{"n":"Notes on t-3"}]}}},
			{"customer":{"account":null}}]}`,
			`{"path":["orders",1,"customer","account","tickets",0,"n"],"category":"INTERNAL"}`)
		wantOneRequest(t, g)
	})

	t.Run("its types join to REST and gRPC by fields that the schema leaves out", func(t *testing.T) {
		g.Query(t, `{ tickets { orderId: id order { city account { plan } } customer { name } } }`).Want(`{"tickets":[
			{"orderId":"t-1","order":{"city":"Bergen","account":{"plan":"priority"}},"customer":{"name":"North Pier Ferries"}},
			{"orderId":"t-2","order":{"city":"Porto","account":{"plan":"basic"}},"customer":{"name":"Slipway Repairs"}},
			{"orderId":"t-3","order":null,"customer":{"name":"North Pier Ferries"}}]}`)
	})

	t.Run("unions and interfaces", func(t *testing.T) {
		g.Query(t, `{
			search { __typename ... on Node { id } ... on SupportAccount { text: plan } ...ticket }
			node(id: "c-2") { __typename id ... on SupportAccount { plan } ... on Ticket { state } }
		}
		fragment ticket on Ticket { text: notes order { city } }`).Want(`{"search":[
			{"__typename":"SupportAccount","id":"c-1","text":"priority"},
			{"__typename":"Ticket","id":"t-1","text":"Notes on t-1","order":{"city":"Bergen"}},
			{"__typename":"Ticket","id":"t-2","text":null,"order":{"city":"Porto"}}],
			"node":{"__typename":"SupportAccount","id":"c-2","plan":"basic"}}`,
			`{"path":["search",2,"text"],"category":"INTERNAL"}`)
	})

	t.Run("mutations", func(t *testing.T) {
		takeRequests(t, g)
		g.Query(t, `mutation { openTicket(input: {subject: "A \"late\" $parcel }", orderId: "o-4"}) { id subject order { city } } }`).
			Want(`{"openTicket":{"id":"t-4","subject":"A \"late\" $parcel }","order":{"city":"Gdańsk"}}}`)
		wantOneRequest(t, g)
		g.Query(t, `mutation { openTicket(input: {subject: ""}) { id } }`).Want(`{"openTicket":null}`,
			`{"category":"INVALID_ARGUMENT","code":"BAD_USER_INPUT","message":"A ticket needs a subject.","outcomeUnknown":null}`)
	})

	t.Run("its death nulls only its fields", func(t *testing.T) {
		support.Kill()
		g.Query(t, `{ order(id: "o-1") { city account { plan } } }`).Want(`{"order":{"city":"Bergen","account":null}}`,
			`{"path":["order","account"],"code":"UNAVAILABLE","retryable":true,"upstream":"support"}`)
	})
}
