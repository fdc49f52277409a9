package schema_test

import (
	"strings"
	"testing"

	"github.com/vektah/gqlparser/v2/ast"

	"github.com/breakwater-graphql/breakwater/internal/value"
	"github.com/breakwater-graphql/breakwater/schema"
)

func TestProblemsNameTheFix(t *testing.T) {
	const get = `upstream: "u", path: "/x"`
	for field, want := range map[string]string{
		`a: Int`:                   `Query.a has nothing to get its value from`,
		`a: Int! @from(path: "a")`: `Query.a has nothing to get its value from`,
		`a: Int @from(path: "a") } type Mutation { b: Int @from(path: "b")`:                                     `Mutation.b has nothing to get its value from`,
		`a: Itn @rest(` + get + `)`:                                                                             `type Itn is not defined`,
		`a: Int @rst(` + get + `)`:                                                                              `did you mean "rest"?`,
		`a: Int @rest(upstream: 'u')`:                                                                           `single quote`,
		`a: Mutation @rest(` + get + `) } type Mutation { b: Int @rest(` + get + `)`:                            `would let a query write`,
		`a: Int @rest(` + get + `) } input A { b: [B] = [{}] } input B { a: A = {}`:                             `contains itself`,
		`a: Int @rest(` + get + `) } extend type Qeury { b: Int`:                                                `did you mean "Query"?`,
		`"é" a: Int Жук`:                                                                                        `unexpected character "Ж"`,
		"a:\u00a0Int":                                                                                           `unexpected character "\u00a0"`,
		`a: Int @rest(upstream: "u")`:                                                                           `@rest needs "path"`,
		`a: Int @rest(` + get + `, selct: "x")`:                                                                 `did you mean "select"?`,
		`a: Int @rest(` + get + `, method: FETCH)`:                                                              `unknown method FETCH`,
		`a: Int @rest(` + get + `, body: 1)`:                                                                    `a GET has no body`,
		`a: Int @rest(` + get + `) @from(path: "")`:                                                             `only one directive`,
		`a: Int @rest(` + get + `, nullOn: MISSING)`:                                                            `MISSING is not one`,
		`a: Int! @rest(` + get + `, nullOn: ABORTED)`:                                                           `drop the !`,
		`a: Int @rest(` + get + `, select: "a[0]")`:                                                             `items.0.id`,
		`a: Int @rest(upstream: "u", path: "x")`:                                                                `starts with a slash`,
		`a(id: ID): Int @rest(upstream: "u", path: "/{id}")`:                                                    `/orders/{$args.id}`,
		`a(id: ID): Int @rest(upstream: "u", path: "/$args.id")`:                                                `needs braces`,
		`a(id: ID): Int @rest(upstream: "u", path: "/{$args.di}")`:                                              `di is not among the arguments of a`,
		`a(id: ID): Int @rest(upstream: "u", path: "/{$arg.id}")`:                                               `did you mean "args"?`,
		`a(in: In): Int @rest(upstream: "u", path: "/{$args.in}")`:                                              `holds objects`,
		`a(in: In): Int @rest(` + get + `, query: {n: "$args.in.m"})`:                                           `m is not among the fields of In`,
		`a: Int @rest(` + get + `, query: {n: "$parent.n"})`:                                                    `has no parent`,
		`a: Int @rest(` + get + `, query: {n: "$keys"})`:                                                        `$keys needs a batch`,
		`a(id: ID): Int @rest(` + get + `, batch: {key: "$args.id", itemKey: "id"})`:                            `never sends the batch's keys`,
		`a(id: ID): Int @rest(` + get + `, query: {n: "$keys"}, batch: {key: "$args.id", itemKey: ["a", "b"]})`: `one path for each part`,
	} {
		_, problems := schema.Load(schema.Options{}, &ast.Source{Name: "s.graphql", Input: "input In { n: Int }\ntype Query {\n" + field + "\n}"})
		if got := problems.Error(); !strings.Contains(got, want) || !strings.HasPrefix(got, "s.graphql:3:") {
			t.Errorf("%s\n got %s\nwant %s", field, got, want)
		}
	}
}

func TestAllProblemsComeAtOnce(t *testing.T) {
	_, problems := schema.Load(schema.Options{},
		&ast.Source{Name: "a.graphql", Input: "type Query {\n a: Ordr @rest(path: \"/\")\n b: Usr @grpc(upstream: \"u\")\n}"},
		&ast.Source{Name: "b.graphql", Input: "type Order @when(has: \"x\") { id: ID @form(path: \"x\") }"},
	)
	if len(problems) != 6 {
		t.Errorf("got %d problems:\n%v", len(problems), problems)
	}
}

func TestPublicSchemaHasNothingOfTheGateway(t *testing.T) {
	s, problems := schema.Load(schema.Options{}, &ast.Source{Input: `
		scalar JSON
		type Batch { city: String @from(path: "address.city") @deprecated(reason: "moved") }
		type Query { a: JSON @rest(upstream: "secret", path: "/a") }
		extend type Query { b: Batch @grpc(upstream: "secret", method: "a.B/C") }`})
	if problems != nil {
		t.Fatal(problems)
	}
	want := "type Batch {\n  city: String @deprecated(reason: \"moved\")\n}\nscalar JSON\ntype Query {\n  a: JSON\n  b: Batch\n}\n"
	got := s.SDL()
	if directives, types, _ := strings.Cut(got, "INLINE_FRAGMENT\n"); types != want || strings.Count(directives, "directive @") != 1 || !strings.Contains(directives, "directive @defer(") {
		t.Errorf("got\n%s", got)
	}
}

func TestTwinsReadOnlyTheirOwnSpelling(t *testing.T) {
	s, problems := schema.Load(schema.Options{}, &ast.Source{Input: `
		type T { a: ID @from(path: "user_id")  userId: ID  b: ID @from(path: "homeTown.name")  home_town: ID  postCode: ID }
		type Query { t: T @rest(upstream: "u", path: "/t") }`})
	reply, err := value.NewDoc().AddJSON(`{"user_id": 1, "home_town": {"name": 2}, "post_code": 3}`)
	if problems != nil || err != nil {
		t.Fatal(problems, err)
	}
	for name, want := range map[string]string{"a": "1", "userId": "null", "b": "null", "postCode": "3"} {
		if got := reply.At(s.From(s.Public.Types["T"].Fields.ForName(name))).String(); got != want {
			t.Errorf("%s is %s, want %s", name, got, want)
		}
	}
}
