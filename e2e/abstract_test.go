package e2e_test

import (
	"testing"

	"github.com/breakwater-graphql/breakwater/e2e/harness"
)

func TestWhenEquals(t *testing.T) {
	overBoth(t, func(t *testing.T, s *service) {
		s.on("List", harness.JSON(`{"items":[{"id":"1","kind":"book","name":"Atlas"},{"id":"2","number":3},{"id":"3","kind":"toy"}]}`))
		s.on("Get", harness.JSON(`{"name":"Studio 2"}`))
		s.start(`
			type Query { items: [Product] @read(List, select: "items") }
			interface Product { id: ID! }
			type Book implements Product @when(path: "kind", equals: "book") { id: ID!  name: String }
			type Film implements Product @when(path: "number", equals: 3) {
			  id: ID!
			  studio: String @read(Get, {id: "$parent.id"}, select: "name")
			}`).
			Query(t, `{ items { __typename id ... on Book { name } ...F } } fragment F on Film { studio }`).
			Want(`{"items":[{"__typename":"Book","id":"1","name":"Atlas"},{"__typename":"Film","id":"2","studio":"Studio 2"},null]}`,
				`{"path":["items",2],"code":"BAD_UPSTREAM_RESPONSE"}`)
		wantSent(t, s.TakeCalls(t, 2), "id", "2")
	})
}

func TestWhenHas(t *testing.T) {
	overBoth(t, func(t *testing.T, s *service) {
		s.on("List", harness.JSON(`{"items":[{"cash":{}},{"card":{"brand":"Acme"}}]}`))
		s.start(`
			type Query { items: [Payment!] @read(List, select: "items") }
			union Payment = Card | Cash
			type Card @when(has: "card") { brand: String @from(path: "card.brand") }
			type Cash @when(has: "cash") { id: ID }`).
			Query(t, `{ items { __typename ... on Card { brand } } }`).
			Want(`{"items":[{"__typename":"Cash"},{"__typename":"Card","brand":"Acme"}]}`)
	})
}

func TestTypenameDecidesWithoutWhen(t *testing.T) {
	s := overREST(t)
	s.on("List", harness.JSON(`[{"__typename":"Cash"},{"__typename":"Card","brand":"Acme"},{"__typename":"Query"},{},null]`))
	s.start(`
		type Query { items: [Payment] @read(List) }
		union Payment = Card | Cash
		type Card { brand: String }
		type Cash { id: ID }`).
		Query(t, `{ items { __typename ... on Card { brand } } }`).
		Want(`{"items":[{"__typename":"Cash"},{"__typename":"Card","brand":"Acme"},null,null,null]}`,
			`{"path":["items",2],"code":"BAD_UPSTREAM_RESPONSE"}`, `{"path":["items",3],"code":"BAD_UPSTREAM_RESPONSE"}`)
}
