package e2e_test

import "testing"

func TestConventionsInTheSchemaAreChecked(t *testing.T) {
	s := overGRPC(t)
	const batch = `f(id: ID): Item @read(Batch, {ids: "$keys", page: "$page"}, select: "items", batch: {key: "$args.id", itemKey: "id", `
	const mutation = `f: Item @read(Get, {id: "1"}) } type Mutation { `
	for _, c := range [][2]string{
		{batch + `})`, "$page needs batch.next"},
		{batch + `next: "nextPageTokn"})`, "nextPageTokn"},
		{batch + `next: "nextPageToken", more: "hasMoor"})`, "hasMoor"},
		{batch + `next: "nextPageToken", maxPages: 0})`, "maxPages"},
		{batch + `next: "nextPageToken", splitOn: [MISSING]})`, "MISSING"},
		{`f(id: ID): Item @read(Batch, {ids: "$keys"}, select: "items", batch: {key: "$args.id", itemKey: "id", next: "nextPageToken"})`, `use "$page"`},
		{`f(id: ID): Item @rest(upstream: "store", path: "/{$keys}/{$page}", batch: {key: "$args.id", next: "next"})`, "first call has no $page"},
		{`f: ID @read(Get, select: "$response.header.etag")`, "headers"},
		{`f: Item @read(Get, {id: "$carry.org"})`, "carries org"},
		{`f: Item @read(Get, carry: "$args")`, "carry must be an object"},
		{`f: Item @read(Get, carry: {a: "$args.absent"})`, "absent"},
		{`f(id: ID): Item @read(Get, idempotencyKey: "$args.id")`, "not for a query"},
		{mutation + `m: Item @read(Put, idempotencyKey: "fixed")`, "fixed key"},
		{`f(id: ID): Item @read(Put, {mask: "$mask.args.id"})`, "input object"},
		{`f(id: ID): Item @read(Put, {mask: "$mask.args."})`, "$mask.args.input"},
		{`f(p: Patch): Item @read(Put, {mask: "$mask.args.p"}) } input Patch { number: Int = 1`, "has a default"},
		{`f: Item @read(Get, {id: "$cookies"})`, "needs a name"},
	} {
		config := s.project("type Item { id: ID }\ntype Query { " + c[0] + " }").Write(t)
		wantContains(t, wantExit(t, 1, "check", "-c", config), "schema.graphql:2:", c[1])
	}
}

func TestConventionsInTheConfigAreChecked(t *testing.T) {
	s := overREST(t)
	const auth = `auth: {oauth2: {token_url: "http://127.0.0.1:1/token", client_id: a, client_secret: b}}`
	wantProblem := func(s *service, want, schema string, keys ...string) {
		t.Helper()
		wantContains(t, wantExit(t, 1, "check", "-c", s.project(schema, keys...).Write(t)), want)
	}
	for _, c := range [][]string{
		{"is not a path", `errors: {code: "a[0]"}`},
		{"not a reference", `errors: {code: $response.headers.x-code}`},
		{"needs field and message", `errors: {violations: {select: detail}}`},
		{`"NOT_FOUND"`, `errors: {rules: [{status: [400], category: NOTFOUND}]}`},
		{"is not a category", `errors: {rules: [{status: [400], category: OK}]}`},
		{"would match every reply", `errors: {rules: [{category: NOT_FOUND}]}`},
		{"200 to 599", `errors: {rules: [{status: [40], category: NOT_FOUND}]}`},
		{"snake_case", `names: snakecase`},
		{"form", `encoding: xml`},
		{"client_secret", `auth: {oauth2: {token_url: "http://127.0.0.1:1/token", client_id: a}}`},
		{"token_url", `auth: {oauth2: {client_id: a, client_secret: b}}`},
		{"authorization header itself", auth, `headers: {forward: [Authorization]}`},
		{"name of a cookie", `cookies: {forward: ["s*"]}`},
		{"has no effect", `cookies: {forward: [sid]}`, `headers: {forward: [cookie]}`},
		{"$response.headers.etag", `headers: {return: [etag]}`},
		{"content-length", `headers: {return: [content-length]}`},
	} {
		wantProblem(s, c[0], itemSchema, c[1:]...)
	}
	wantProblem(s, "authorization header itself", `type Query { f: ID @read(Get, headers: {Authorization: "x"}) }`, auth)
	wantProblem(s, "must be an object", `type Query { f(id: ID): ID @rest(upstream: "store", method: POST, path: "/", body: "$args.id") }`, "encoding: form")
	for _, key := range []string{"names: snake_case", "encoding: form", "errors: {code: error}"} {
		wantProblem(newService(t, true), "only for REST", itemSchema, key)
	}
}
