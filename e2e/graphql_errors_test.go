package e2e_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/breakwater-graphql/breakwater/e2e/harness"
)

func startScriptedGraphQL(t *testing.T, settings string) (*harness.Gateway, *harness.Upstream) {
	t.Helper()
	service := harness.NewREST(t)
	service.Handle("/parents", harness.JSON(`[{"id":"a"},{"id":"b"},{"id":"c"},{"id":"d"}]`))
	return harness.Start(t, harness.Project{
		Config: fmt.Sprintf("upstreams:\n  rest: {url: %s}\n  users: {url: %[1]s/graphql/, policy: {breaker: {enabled: false}}, %s}", service.URL, settings),
		Schema: `
		type Query {
		  me: User @graphql(upstream: "users", nullOn: [NOT_FOUND])
		  kept: User @graphql(upstream: "users", field: "me", ` + keepStale + `)
		  parents: [Parent] @rest(upstream: "rest", path: "/parents")
		}
		type Mutation { pay: Boolean @graphql(upstream: "users") }
		type Parent { user: User @graphql(upstream: "users", args: {id: "$parent.id"}) }
		type User { name: String }`,
	}), service
}

func meFailed(message, extensions string) string {
	return fmt.Sprintf(`{"data":{"me":null},"errors":[{"message":%q,"path":["me"],"extensions":%s}]}`, message, extensions)
}

func TestGraphQLErrorsGetTheirCategories(t *testing.T) {
	t.Parallel()
	g, service := startScriptedGraphQL(t, "errors: {rules: [{body: {extensions.code: SOLD_OUT}, category: FAILED_PRECONDITION}]}")
	for _, c := range []struct {
		status      int
		reply, want string
	}{
		{200, meFailed("Too short.", `{"code":"BAD_USER_INPUT"}`), `{"code":"BAD_USER_INPUT","category":"INVALID_ARGUMENT","message":"Too short."}`},
		{200, meFailed("Not yours.", `{"code":"FORBIDDEN"}`), `{"category":"PERMISSION_DENIED","message":"Not yours."}`},
		{200, meFailed("see http://db.internal:5432", `{"code":"FORBIDDEN"}`), `{"message":"users denied permission"}`},
		{200, meFailed("x is undefined", `{"code":"INTERNAL_SERVER_ERROR","stacktrace":["at f"]}`), `{"category":"INTERNAL","message":"users had an internal error","stacktrace":null}`},
		{200, meFailed("no rows", `null`), `{"code":"UNKNOWN","message":"users failed","retryable":false}`},
		{200, meFailed("None left.", `{"code":"SOLD_OUT"}`), `{"code":"SOLD_OUT","category":"FAILED_PRECONDITION","message":"None left."}`},
		{401, `{"errors":[{"message":"Sign in.","extensions":{"code":"UNAUTHENTICATED"}}]}`, `{"category":"UNAUTHENTICATED","message":"Sign in."}`},
		{400, `{"errors":[{"message":"Did you mean secretField?"}]}`, `{"message":"users rejected the request as invalid"}`},
		{422, `{"data":null,"errors":[{"message":"must be defined","path":["variable","id"],"extensions":{"code":"GRAPHQL_VALIDATION_FAILED"}}]}`, `{"category":"INTERNAL"}`},
		{200, `{"data":null,"errors":[{"message":"Too complex.","extensions":{"code":"COMPLEXITY_LIMIT_EXCEEDED"}}]}`, `{"category":"INVALID_ARGUMENT"}`},
		{200, `{"data":{"me":null},"errors":[{"message":"Slow down.","type":"RATE_LIMITED"}]}`, `{"category":"RESOURCE_EXHAUSTED","retryable":true}`},
		{503, `<html>down</html>`, `{"category":"UNAVAILABLE","retryable":true}`},
		{404, `no such route`, `{"category":"UNIMPLEMENTED"}`},
		{200, `<html>sign in</html>`, `{"code":"BAD_UPSTREAM_RESPONSE"}`},
		{200, `{"data":{}}`, `{"code":"BAD_UPSTREAM_RESPONSE"}`},
		{200, `{"data":null}`, `{"code":"BAD_UPSTREAM_RESPONSE"}`},
	} {
		service.Handle("/graphql/", harness.HTTP(c.status, "application/json", c.reply))
		g.Query(t, `{ me { name } }`).Want(`{"me":null}`, c.want)
	}
}

func TestNoGraphQLErrorIsLost(t *testing.T) {
	t.Parallel()
	g, service := startScriptedGraphQL(t, "")
	service.Handle("/graphql/", harness.JSON(`{"data":{"me":{"name":"n"}},"errors":[{"message":"odd","path":["me","name"]},{"message":"old","extensions":{"code":"OLD"}}]}`))
	g.Query(t, `{ me { name } }`).Want(`{"me":{"name":"n"}}`, `{"path":["me","name"],"code":"UNKNOWN"}`, `{"path":["me"],"code":"OLD"}`)

	service.Handle("/graphql/", harness.JSON(`{"data":{"me":null},"errors":[
	  {"message":"One.","path":["me"],"extensions":{"code":"BAD_USER_INPUT"}},{"message":"Two.","path":["me"],"extensions":{"code":"BAD_USER_INPUT"}}]}`))
	g.Query(t, `{ me { name } }`).Want(`{"me":null}`, `{"message":"One."}`, `{"message":"Two."}`)
}

func TestGraphQLErrorsDoNotRepeatCredentials(t *testing.T) {
	t.Parallel()
	g, service := startScriptedGraphQL(t, "headers: {set: {x-api-key: s3cr3t-0123456789}}")
	service.Handle("/graphql/", harness.JSON(`{"data":{"me":{"name":null}},"errors":[{"message":"s3cr3t-0123456789 may not","path":["me","name"],"extensions":{"code":"FORBIDDEN"}}]}`))
	if answer := g.Query(t, `{ me { name } }`); len(answer.Errors) != 1 || strings.Contains(answer.Body, "s3cr3t") {
		t.Errorf("got %s", answer.Body)
	}
	service.Handle("/graphql/", harness.JSON(`{"data":{"me":{"name":null}},"errors":[{"message":"no","path":["me","name"],"extensions":{"code":"UNAUTHENTICATED"}}]}`))
	g.Query(t, `{ me { name } }`).Want(`{"me":{"name":null}}`, `{"code":"UPSTREAM_AUTH_FAILED"}`)
	if g.Stop(); strings.Contains(g.Log(), "s3cr3t") {
		t.Errorf("the log has the key: %s", g.Log())
	}
}

func TestPoliciesApplyToGraphQL(t *testing.T) {
	t.Parallel()
	g, service := startScriptedGraphQL(t, "")
	down, named := harness.JSON(meFailed("down", `{"code":"SERVICE_UNAVAILABLE"}`)), harness.JSON(`{"data":{"me":{"name":"n"}}}`)
	service.Handle("/graphql/", down, named, down)
	wantStale(t, g.Query(t, `{ kept { name } }`)).Want(`{"kept":{"name":"n"}}`)
	wantStale(t, g.Query(t, `{ kept { name } }`), "kept").Want(`{"kept":{"name":"n"}}`)

	before := len(service.Calls())
	service.Handle("/graphql/", harness.JSON(`{"data":{"pay":null},"errors":[{"message":"down","path":["pay"],"extensions":{"code":"SERVICE_UNAVAILABLE"}}]}`))
	g.Query(t, `mutation { pay }`).Want(`{"pay":null}`, `{"retryable":false,"outcomeUnknown":true}`)
	if calls := len(service.Calls()) - before; calls != 1 {
		t.Errorf("the write was sent %d times", calls)
	}
}

func TestABadVariableCostsOnlyItsOwnParent(t *testing.T) {
	t.Parallel()
	g, service := startScriptedGraphQL(t, "")
	service.Handle("/graphql/", harness.Func(func(c harness.Call) harness.Reply {
		if strings.Contains(c.Body, `"c"`) {
			return harness.HTTP(400, "application/json", `{"errors":[{"message":"Not a UUID.","extensions":{"code":"BAD_USER_INPUT"}}]}`)
		}
		return harness.JSON(`{"data":{"user":{"name":"n"},"r0":{"name":"n"},"r1":{"name":"n"}}}`)
	}))
	const ok = `{"user":{"name":"n"}}`
	g.Query(t, `{ parents { user { name } } }`).Want(`{"parents":[`+ok+`,`+ok+`,{"user":null},`+ok+`]}`, `{"path":["parents",2,"user"],"message":"Not a UUID."}`)
}
