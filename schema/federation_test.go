package schema_test

import (
	"strings"
	"testing"

	"github.com/vektah/gqlparser/v2/ast"

	"github.com/breakwater-graphql/breakwater/schema"
)

func TestFaultsOfSubgraphsAndGraphQLBindings(t *testing.T) {
	const byID = `@rest(upstream: "u", path: "/{$parent.id}")`
	for sdl, want := range map[string]string{
		`type T @key(fields: "id") { id: ID, name: String }`:                                                                         "T.name cannot be resolved from this key alone",
		`type T @key(fields: "id") { id: ID, a: ID @rest(upstream: "u", path: "/{$parent.b}") }`:                                     "T.a cannot be resolved from this key alone",
		`type T @key(fields: "id") @key(fields: "b") ` + byID + ` { id: ID, b: ID }`:                                                 "T.id cannot be resolved from this key alone",
		`type T @key(fields: "id") @rest(upstream: "u", path: "/{$parent.owner}") { id: ID }`:                                        "no @key of T would use this",
		`type T @key(fields: "idd") { id: ID }`:                                                                                      `did you mean "id"`,
		`type T @key(fields: "id {") { id: ID }`:                                                                                     "fields is a selection",
		`type T ` + byID + ` { id: ID }`:                                                                                             "or on a type that has a @key",
		`interface T @key(fields: "id") { id: ID }`:                                                                                  "does not tell which type",
		`type T { a: ID @graphql(upstream: "u", field: "a { b }") }`:                                                                 "the name of one root field",
		`type T { a: ID @graphql(upstream: "u", args: "$parent.id") }`:                                                               "args must be an object",
		`type T { a: ID @graphql(upstream: "u", args: {t: "$parent"}) }`:                                                             `name it, as in types: {t: "SomeInput"}`,
		`type T { a: ID @graphql(upstream: "u", args: {id: "$parent.id"}, types: {id: "["}) }`:                                       "is not a type",
		`type T { a: ID @graphql(upstream: "u", args: {id: "$parent.id"}, types: {ids: "ID"}) }`:                                     `types has no "ids"`,
		`type T { a: ID @graphql(upstream: "u", args: {ids: "$keys"}, select: "nodes", batch: {key: "$parent.id", itemKey: "id"}) }`: "comes in pages",
		`type Subscription { a: ID @graphql(upstream: "u") }`:                                                                        "a subscription is bound to",
	} {
		if _, problems := schema.Load(schema.Options{Subgraph: true}, &ast.Source{Input: sdl}); len(problems) != 1 || !strings.Contains(problems[0].Message, want) {
			t.Errorf("%s\ngot %v\nwant %q", sdl, problems, want)
		}
	}
}

func TestALinkIsKeptAndItsNamesAreUsed(t *testing.T) {
	s, problems := schema.Load(schema.Options{Subgraph: true}, &ast.Source{Input: `
	extend schema @link(url: "https://specs.apollo.dev/federation/v2.5", as: "fed", import: [{name: "@key", as: "@id"}])
	type T @id(fields: "id") @fed__shareable { id: ID }`})
	if problems != nil {
		t.Fatal(problems)
	}
	if sdl := s.SDL(); len(s.Subgraph.Keys) != 1 || strings.Count(sdl, "@link") != 1 || !strings.Contains(sdl, `@id(fields: "id") @fed__shareable`) || strings.Contains(sdl, "{}") {
		t.Errorf("got the keys %v, and\n%s", s.Subgraph.Keys, sdl)
	}
}

func TestAnEmptySubgraphIsRefused(t *testing.T) {
	if _, problems := schema.Load(schema.Options{Subgraph: true}, &ast.Source{Input: "scalar JSON"}); !strings.Contains(problems.Error(), "serves nothing") {
		t.Errorf("got %v", problems)
	}
}
