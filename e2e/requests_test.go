package e2e_test

import (
	"fmt"
	"strings"
	"testing"

	"google.golang.org/grpc/codes"

	"github.com/breakwater-graphql/breakwater/e2e/harness"
)

const spellingSchema = `
scalar JSON
type Query {
  find(pageSize: Int): Boolean @read(List, {sortBy: "unitCount", pageSize: "$args.pageSize"})
  exact: Boolean @rest(upstream: "store", path: "/List", query: [{name: "keepMe", value: 1}])
}
type Mutation { put(input: Order): Boolean @rest(upstream: "store", method: POST, path: "/Put", body: "$args.input") }
input Order { customerID: ID  giftNote: String  tagIds: [ID]  lineItems: [Line]  metadata: JSON }
input Line { unitCount: Int }`

const putOrder = `mutation { put(input: {customerID: "a&b=c d", giftNote: null, tagIds: ["x", "y"], lineItems: [{unitCount: 2}], metadata: {orderId: "7"}}) }`

func TestRequestsInSnakeCase(t *testing.T) {
	s := overREST(t)
	s.Handle("*", harness.HTTP(204, "", ""))
	g := s.start(spellingSchema, "names: snake_case")
	g.Query(t, putOrder).Want(`{"put":true}`)
	wantJSON(t, "the body", s.TakeCalls(t, 1)[0].Body,
		`{"customer_id":"a&b=c d","gift_note":null,"tag_ids":["x","y"],"line_items":[{"unit_count":2}],"metadata":{"orderId":"7"}}`)
	g.Query(t, `{ find(pageSize: 5) }`).Want(`{"find":true}`)
	wantEqual(t, "the target", s.TakeCalls(t, 1)[0].Target, "/List?sort_by=unitCount&page_size=5")
	g.Query(t, `{ exact }`).Want(`{"exact":true}`)
	wantEqual(t, "the target", s.TakeCalls(t, 1)[0].Target, "/List?keepMe=1")
}

func TestRequestsAsForms(t *testing.T) {
	s := overREST(t)
	s.Handle("*", harness.HTTP(204, "", ""))
	g := s.start(spellingSchema, "names: snake_case", "encoding: form")
	for mutation, want := range map[string]string{
		putOrder:                                "customer_id=a%26b%3Dc%20d&gift_note=&tag_ids[]=x&tag_ids[]=y&line_items[0][unit_count]=2&metadata[orderId]=7",
		`mutation { put(input: {tagIds: []}) }`: "tag_ids=",
		`mutation { put(input: {}) }`:           "",
	} {
		g.Query(t, mutation).Want(`{"put":true}`)
		call := s.TakeCalls(t, 1)[0]
		wantEqual(t, "the body", call.Body, want)
		wantEqual(t, "the content type", call.Header.Get("Content-Type"), "application/x-www-form-urlencoded")
	}
}

func TestOnlyAKeyMakesAWriteIdempotent(t *testing.T) {
	overBoth(t, func(t *testing.T, s *service) {
		g := s.start(`
			type Query { item: Item @read(Get) }
			type Mutation { put(key: String): Item @write(Put, {id: "1"}, idempotencyKey: "$args.key") }
			type Item { id: ID }`)
		s.on("Put", harness.Fail(codes.Unavailable, "down"), harness.JSON(`{"id":"1"}`))
		g.Query(t, `mutation { put(key: "k-1") { id } }`).Want(`{"put":{"id":"1"}}`)
		for _, call := range s.TakeCalls(t, 2) {
			wantEqual(t, "the key", call.Header.Get("Idempotency-Key"), "k-1")
		}

		s.on("Put", harness.Fail(codes.Unavailable, "down"))
		for _, key := range []string{`null`, `""`, `" "`} {
			g.Query(t, `mutation { put(key: `+key+`) { id } }`).Want(`{"put":null}`, `{"retryable":false,"outcomeUnknown":true}`)
			wantEqual(t, "keys sent", len(s.TakeCalls(t, 1)[0].Header.Values("Idempotency-Key")), 0)
		}
	})
}

func TestAResourceNameKeepsItsSlashes(t *testing.T) {
	s := overREST(t)
	s.Handle("*", harness.HTTP(204, "", ""))
	g := s.start(`type Query { has(name: ID): Boolean @rest(upstream: "store", path: "/v1/{+$args.name}:check") }`)
	for name, want := range map[string]string{
		"shelves/1/books/2": "/v1/shelves/1/books/2:check",
		"a b/c?d#e/%2e%2e":  "/v1/a%20b/c%3Fd%23e/%252e%252e:check",
	} {
		g.Query(t, fmt.Sprintf(`{ has(name: %q) }`, name)).Want(`{"has":true}`)
		wantEqual(t, "the target", s.TakeCalls(t, 1)[0].Target, want)
	}
	for _, name := range []string{"", "/a", "a/", "a//b", "a/../b", "./a"} {
		answer := g.Query(t, fmt.Sprintf(`{ has(name: %q) }`, name))
		answer.Want(`{"has":null}`, `{"category":"INVALID_ARGUMENT"}`)
		wantContains(t, answer.Body, `"field":"name"`)
	}
	s.TakeCalls(t, 0)
}

func TestAMaskListsWhatTheClientSet(t *testing.T) {
	overBoth(t, func(t *testing.T, s *service) {
		s.on("Put", harness.JSON(`{"id":"1"}`))
		g := s.start(`
			type Query { name: String @read(Get, select: "name") }
			type Mutation { put(input: Patch): ID @write(Put, {item: "$args.input", mask: "$mask.args.input"}, select: "id") }
			input Patch { name: String  ownerId: ID  number: Int  tagIds: [ID]  address: AddressPatch }
			input AddressPatch { city: String }`)
		for input, want := range map[string]string{
			`{name: "", ownerId: null, number: 0}`: "name,ownerId,number",
			`{tagIds: [], address: {city: ""}}`:    "tagIds,address.city",
			`{address: null}`:                      "address",
		} {
			g.Query(t, `mutation { put(input: `+input+`) }`).Want(`{"put":"1"}`)
			wantEqual(t, "the mask", strings.Join(sent(s.TakeCalls(t, 1)[0], "mask"), " "), want)
		}
		for _, input := range []string{`{}`, `null`, `{address: {}}`} {
			g.Query(t, `mutation { put(input: `+input+`) }`).
				Want(`{"put":null}`, `{"violations":[{"field":"input","message":"must set at least one field"}]}`)
		}
		s.TakeCalls(t, 0)
	})
}

func TestAMaskIsSpelledAsTheUpstreamIs(t *testing.T) {
	overBoth(t, func(t *testing.T, s *service) {
		keys, want := []string{"names: snake_case"}, "owner_id,tag_ids"
		if s.grpc {
			keys, want = nil, "ownerId,tagIds" // which is those two in proto3 JSON
		}
		s.on("Put", harness.JSON(`{"id":"1"}`))
		s.start(`
			type Query { name: String @read(Get, select: "name") }
			type Mutation { put(input: Patch): ID @write(Put, {item: "$args.input", mask: "$mask.args.input"}, select: "id") }
			input Patch { ownerID: ID  tag_ids: [ID] }`, keys...).
			Query(t, `mutation { put(input: {ownerID: "a", tag_ids: []}) }`).Want(`{"put":"1"}`)
		wantSent(t, s.TakeCalls(t, 1), "mask", want)
	})
}

func TestAMaskHasTheNamesOfTheMessagesOwnFields(t *testing.T) {
	s := overGRPC(t)
	s.on("Put", harness.JSON(`{"id":"1"}`))
	s.start(`
		type Query { name: String @read(Get, select: "name") }
		type Mutation { put(input: Patch): ID @write(Put, {item: "$args.input", note: "$mask.args.input"}, select: "id") }
		input Patch { ownerId: ID  address: AddressPatch }
		input AddressPatch { line1: String }`).
		Query(t, `mutation { put(input: {ownerId: "a", address: {line1: ""}}) }`).Want(`{"put":"1"}`)
	wantSent(t, s.TakeCalls(t, 1), "note", "owner_id,address.line_1")
}
