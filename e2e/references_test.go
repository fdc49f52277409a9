package e2e_test

import (
	"strings"
	"testing"

	"github.com/breakwater-graphql/breakwater/e2e/harness"
)

func TestReferences(t *testing.T) {
	overBoth(t, func(t *testing.T, s *service) {
		s.on("Get", harness.JSON(`{"id":"1","number":7,"address":{"city":"Oslo"}}`))
		s.on("Put", harness.JSON(`{"id":"ok"}`))
		g := s.start(`
			type Query { item: Item @read(Get)  place: Place @read(Get, select: "address") }
			input Filter { word: String }
			type Item {
			  typed: ID @write(Put, {numbers: ["$parent.number", 8], id: "$parent.address.city"}, select: "id")
			  spliced(filter: Filter = {word: "a b"}): ID @write(Put, {note: "{$parent.id}/{$args.filter.word} costs $$5"}, select: "id")
			  literal: ID @write(Put, {note: "$$args.id"}, select: "id")
			  tenant: ID @write(Put, {id: "$headers.x-tenant"}, select: "id")
			}
			type Place { selected: ID @write(Put, {id: "$parent.city"}, select: "id") }`)

		for query, want := range map[string]string{
			`{ p: item { f: typed } }`:                              `{"numbers":[7,8],"id":"Oslo"}`,
			`{ p: item { f: spliced } }`:                            `{"note":"1/a b costs $5"}`,
			`{ p: item { f: spliced(filter: {word: "{$keys}"}) } }`: `{"note":"1/{$keys} costs $5"}`,
			`{ p: item { f: literal } }`:                            `{"note":"$args.id"}`,
			`{ p: item { f: tenant } }`:                             `{"id":"acme"}`,
			`{ p: place { f: selected } }`:                          `{"id":"Oslo"}`,
		} {
			g.Query(t, query, "X-Tenant", "acme").Want(`{"p":{"f":"ok"}}`)
			call := s.TakeCalls(t, 2)[1]
			wantJSON(t, query, call.Body, want)
			wantEqual(t, "the header, which is not forwarded", call.Header.Get("X-Tenant"), "")
		}
	})
}

func TestAnOmittedArgumentCannotWidenACall(t *testing.T) {
	overBoth(t, func(t *testing.T, s *service) {
		s.on("Get", harness.JSON(`{"id":"1"}`))
		s.on("Other", harness.Func(echoNote))
		g := s.start(`
			type Query { item: Item @read(Get) }
			type Item {
			  owned(q: String): String @read(Other, {note: "{$parent.id}:{$args.q}"}, select: "name")
			  tenant(q: String): String @read(Other, {note: "{$args.q}:{$headers.x-tenant}"}, select: "name")
			}`)
		const needsQ = `{"category":"INVALID_ARGUMENT","violations":[{"field":"q","message":"must be given"}]}`
		g.Query(t, `{ item { owned tenant } }`, "X-Tenant", "acme").Want(`{"item":{"owned":null,"tenant":null}}`, needsQ, needsQ)
		s.TakeCalls(t, 1)
		g.Query(t, `{ item { owned(q: "a") tenant(q: "b") } }`, "X-Tenant", "acme").Want(`{"item":{"owned":"1:a","tenant":"b:acme"}}`)
	})
}

func TestANullParentValueMakesNoCall(t *testing.T) {
	overBoth(t, func(t *testing.T, s *service) {
		s.on("List", harness.JSON(`{"items":[{"ownerId":null},{},{"ownerId":"","number":0}]}`))
		s.on("Get", harness.JSON(`{"id":"ok"}`))
		s.start(`
			type Query { items: [Item] @read(List, select: "items") }
			type Item {
			  a: ID @read(Get, {id: "$parent.ownerId"}, select: "id")
			  b: ID @read(Get, {note: "n-{$parent.number}"}, select: "id")
			}`).Query(t, `{ items { a b } }`).Want(`{"items":[{"a":null,"b":null},{"a":null,"b":null},{"a":"ok","b":"ok"}]}`)
		calls := s.TakeCalls(t, 3)
		wantSent(t, calls, "id", "")
		wantSent(t, calls, "note", "n-0")
	})
}

func TestFromAndNames(t *testing.T) {
	overBoth(t, func(t *testing.T, s *service) {
		s.on("Get", harness.JSON(`{"id":"1","owner_id":"o","address":{"city":"Oslo","postCode":"0150"}}`), harness.JSON(`{"id":"2"}`))
		g := s.start(`
			type Query { item: Item @read(Get) }
			type Item {
			  ownerId: ID
			  key: ID @from(path: "id")
			  city: String @from(path: "address.city")
			  place: Address @from(path: "address")
			}
			type Address { post_code: String }`)
		const query = `{ item { ownerId key city place { post_code } } }`
		g.Query(t, query).Want(`{"item":{"ownerId":"o","key":"1","city":"Oslo","place":{"post_code":"0150"}}}`)
		g.Query(t, query).Want(`{"item":{"ownerId":null,"key":"2","city":null,"place":null}}`)
	})
}

func TestAnExactNameWins(t *testing.T) {
	s := overREST(t)
	s.on("Get", harness.JSON(`{"owner_id":"snake","ownerId":"camel"}`), harness.JSON(`{"owner_id":"snake"}`), harness.JSON(`{"ownerId":"camel"}`))
	g := s.start(`type Query { item: Item @read(Get) }  type Item { ownerId: ID  owner_id: ID }`)
	for _, want := range []string{`"ownerId":"camel","owner_id":"snake"`, `"ownerId":null,"owner_id":"snake"`, `"ownerId":"camel","owner_id":null`} {
		g.Query(t, `{ item { ownerId owner_id } }`).Want(`{"item":{` + want + `}}`)
	}
}

func TestLargeIntegersKeepEveryDigit(t *testing.T) {
	overBoth(t, func(t *testing.T, s *service) {
		const big = "9007199254740993"
		s.on("Get", harness.JSON(`{"big":`+big+`}`))
		g := s.start(`
			scalar Long
			type Query {
			  byId(id: ID!): Item @read(Get, {big: "$args.id"})
			  byLong(id: Long!): Item @write(Get, {big: "$args.id"})
			}
			type Item { big: ID  next: Item @write(Get, {big: "$parent.big"}) }`)

		for _, request := range []harness.Request{
			{Query: `{ f: byId(id: BIG) { next { big } } }`},
			{Query: `{ f: byLong(id: BIG) { next { big } } }`},
			{Query: `query($id: ID!) { f: byId(id: $id) { next { big } } }`, Variables: []byte(`{"id":` + big + `}`)},
			{Query: `query($id: Long!) { f: byLong(id: $id) { next { big } } }`, Variables: []byte(`{"id":` + big + `}`)},
		} {
			request.Query = strings.Replace(request.Query, "BIG", big, 1)
			g.Post(t, request).Want(`{"f":{"next":{"big":"` + big + `"}}}`)
		}
		for _, call := range s.Calls() {
			wantSent(t, []harness.Call{call}, "big", big)
		}
	})
}
