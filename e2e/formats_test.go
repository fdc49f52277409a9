package e2e_test

import (
	"testing"

	"github.com/breakwater-graphql/breakwater/e2e/harness"
)

func failure(status int, body string) harness.Reply {
	return harness.HTTP(status, "application/json", body)
}

func TestErrorsInAnEnvelope(t *testing.T) {
	s := overREST(t)
	g := s.start(`
		type Query { item: Item @read(Get) }
		type Mutation { put(input: Input): Item @write(Put, {items: "$args.input.lines"}) }
		type Item { id: ID }
		input Input { lines: [Line] }
		input Line { unitCount: Int }`,
		oneAttempt, "errors: {code: error.code, message: error.message, violations: {select: error, field: param, message: message}}")
	for _, c := range []struct {
		reply harness.Reply
		want  string
	}{
		{
			failure(402, `{"error":{"code":"card_declined","message":"Your card was declined.","param":null}}`),
			`{"code":"card_declined","category":"FAILED_PRECONDITION","message":"Your card was declined.","violations":null}`,
		},
		{
			failure(400, `{"error":{"message":"Too many.","param":"items[1][unit_count]"}}`),
			`{"code":"INVALID_ARGUMENT","violations":[{"field":"input.lines[1].unitCount","message":"Too many."}]}`,
		},
		{failure(400, `{"error":{"code":"not a code","message":"secret at http://db.internal/x"}}`), `{"code":"INVALID_ARGUMENT"}`},
		{failure(500, `{"error":{"code":"oops","message":"secret"}}`), `{"code":"oops","category":"INTERNAL","outcomeUnknown":true}`},
		{failure(404, `{"error":["secret"]}`), `{"code":"NOT_FOUND"}`},
		{failure(404, `{"error":{"code":"cut","message":"secr`), `{"code":"NOT_FOUND"}`},
		{harness.HTTP(502, "text/html", `<h1>secret</h1>`), `{"code":"UNAVAILABLE"}`},
	} {
		s.on("Put", c.reply)
		answer := g.Query(t, `mutation { put(input: {lines: []}) { id } }`)
		answer.Want(`{"put":null}`, c.want)
		wantLacks(t, answer.Body, "secr")
	}
}

func TestErrorsWithAStatusOf200(t *testing.T) {
	s := overREST(t)
	g := s.start(itemSchema, oneAttempt, `errors: {code: error, rules: [`+
		`{body: {error: channel_not_found}, category: NOT_FOUND}, {body: {ok: false}, category: UNKNOWN}]}`)
	s.on("Get", harness.JSON(`{"ok":false,"error":"channel_not_found"}`), harness.JSON(`{"ok":true,"id":"1"}`), harness.JSON(`{"id":"2"}`))
	g.Query(t, readItem).Want(`{"item":null}`, `{"code":"channel_not_found","category":"NOT_FOUND","retryable":false}`)
	g.Query(t, readItem).Want(`{"item":{"id":"1"}}`)
	g.Query(t, readItem).Want(`{"item":{"id":"2"}}`)

	s.on("Put", harness.JSON(`{"ok":false,"error":"fatal_error"}`))
	g.Query(t, writeItem).Want(`{"put":null}`, `{"code":"fatal_error","category":"UNKNOWN","outcomeUnknown":true}`)
}

func TestARateLimitAsA403(t *testing.T) {
	s := overREST(t)
	g := s.start(itemSchema, `errors: {rules: [`+
		`{status: [403, 429], header: {x-ratelimit-remaining: 0}, category: RESOURCE_EXHAUSTED, retry_at: x-ratelimit-reset},`+
		`{status: [403], header: {retry-after: "*"}, category: RESOURCE_EXHAUSTED}]}`)
	s.on("Get",
		harness.JSON(`{"id":"1"}`).With("X-Ratelimit-Remaining", "0"),
		failure(403, `{}`).With("X-Ratelimit-Remaining", "0").With("X-Ratelimit-Reset", "90").With("Date", "Thu, 01 Jan 1970 00:00:00 GMT"),
		failure(403, `{}`).With("X-Ratelimit-Remaining", "7").With("Retry-After", "60"),
		failure(403, `{}`).With("X-Ratelimit-Remaining", "7"))
	g.Query(t, readItem).Want(`{"item":{"id":"1"}}`)
	g.Query(t, readItem).Want(`{"item":null}`, `{"category":"RESOURCE_EXHAUSTED","retryable":true,"retryAfter":90}`)
	g.Query(t, readItem).Want(`{"item":null}`, `{"category":"RESOURCE_EXHAUSTED","retryable":true,"retryAfter":60}`)
	g.Query(t, readItem).Want(`{"item":null}`, `{"category":"PERMISSION_DENIED","retryable":false}`)
}

func TestViolationsInAMapByField(t *testing.T) {
	s := overREST(t)
	const schema = `
		type Query { name: String @read(Get, select: "name") }
		type Mutation { put(hostName: ID, lines: [Line]): ID @write(Put, {host_name: "$args.hostName", lines: "$args.lines"}, select: "id") }
		input Line { unitCount: Int }`
	for format, body := range map[string]string{
		`{field: "*", message: "*"}`:                  `{"host_name":["A.","B."],"lines":[{},{"unit_count":["C."]}]}`,
		`{select: errors, field: "*", message: text}`: `{"errors":{"host_name":[{"text":"A."},{"text":"B."}],"lines.1.unit_count":{"text":"C."}}}`,
	} {
		s.on("Put", failure(400, body))
		s.start(schema, "errors: {violations: "+format+"}").Query(t, `mutation { put }`).Want(`{"put":null}`,
			`{"violations":[{"field":"hostName","message":"A."},{"field":"hostName","message":"B."},{"field":"lines[1].unitCount","message":"C."}]}`)
	}
}

func TestAWriteThatSelectsItsStatusTakesAnyBody(t *testing.T) {
	s := overREST(t)
	g := s.start(`
		type Query { name: String @read(Get, select: "name") }
		type Mutation { done: Boolean @write(Put, select: "$response.status")  status: Int @write(Put, select: "$response.status") }`)
	for _, body := range []string{"", "OK", `{"status":"rebooting"}`, "false"} {
		s.on("Put", harness.HTTP(202, "text/plain", body))
		g.Query(t, `mutation { done status }`).Want(`{"done":true,"status":202}`)
	}
}
