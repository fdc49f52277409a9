package e2e_test

import (
	"strings"
	"testing"

	"github.com/breakwater-graphql/breakwater/e2e/harness"
)

// echoNote answers with an item that is named after the request's note.
func echoNote(call harness.Call) harness.Reply {
	return harness.JSON(named(strings.Join(sent(call, "note"), "")))
}

func TestAnArgumentIsCarriedDown(t *testing.T) {
	overBoth(t, func(t *testing.T, s *service) {
		s.on("List", harness.JSON(`{"items":[{"id":"1","address":{}}]}`))
		s.on("Get", harness.JSON(`{"id":"2","address":{}}`))
		s.on("Other", harness.Func(echoNote))
		g := s.start(`
			type Query {
			  items(org: ID): [Item] @read(List, {id: "1"}, select: "items", carry: {org: "$args.org"})
			  bare: Item @read(Get)
			}
			type Item {
			  address: Address
			  same: Item @read(Get, {id: "2"}, carry: {other: "$parent.id"})
			  moved(org: ID): Item @read(Get, {id: "2"}, carry: {org: "$args.org"})
			}
			type Address { org: String @read(Other, {note: "$carry.org"}, select: "name") }`)
		g.Query(t, `{
			a: items(org: "a") { ...org same { ...org } moved(org: "m") { ...org } }
			b: items(org: "b") { same { ...org } }
			omitted: items { ...org }
			bare { ...org }
		} fragment org on Item { address { org } }`).Want(`{
			"a":[{"address":{"org":"a"},"same":{"address":{"org":"a"}},"moved":{"address":{"org":"m"}}}],
			"b":[{"same":{"address":{"org":"b"}}}],
			"omitted":[{"address":{"org":""}}],
			"bare":{"address":{"org":null}}}`)
	})
}

func TestABatchIsDividedByWhatIsCarried(t *testing.T) {
	overBoth(t, func(t *testing.T, s *service) {
		s.on("List", harness.JSON(`{"items":[{"region":"eu"},{"region":"us"},{"region":"eu"}]}`))
		s.on("Get", harness.JSON(`{"ownerId":"a"}`))
		s.on("Batch", harness.Func(func(call harness.Call) harness.Reply {
			return page(`{"id":"a","name":"`+sent(call, "note")[0]+`"}`, "")
		}))
		s.start(`
			type Query { items: [Item] @read(List, select: "items") }
			type Item { to: Inner @read(Get, carry: {region: "$parent.region"}) }
			type Inner {
			  name: String @read(Batch, {ids: "$keys", note: "$carry.region"}, select: "items",
			                     batch: {key: "$parent.ownerId", itemKey: "id", select: "name"})
			}`).Query(t, batchQuery).Want(joined(named("eu"), named("us"), named("eu")))
		s.TakeCalls(t, 4)
	})
}

func TestACarriedInputIsRespelled(t *testing.T) {
	s := overREST(t)
	s.on("Get", harness.JSON(`{}`))
	s.on("Other", harness.JSON(named("x")))
	s.start(`
		type Query { item(filter: Filter): Item @read(Get, carry: {filter: "$args.filter"}) }
		type Item { name: String @write(Other, {filter: "$carry.filter"}, select: "name") }
		input Filter { minCount: Int }`, "names: snake_case").
		Query(t, `{ item(filter: {minCount: 1}) { name } }`).Want(`{"item":{"name":"x"}}`)
	wantJSON(t, "the body", s.TakeCalls(t, 2)[1].Body, `{"filter":{"min_count":1}}`)
}
