package e2e_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/breakwater-graphql/breakwater/e2e/harness"
)

// startLooser puts a schema in front of the inner gateway that promises less than that does.
func startLooser(t *testing.T) *harness.Gateway {
	t.Helper()
	store := harness.NewREST(t)
	store.Handle("/things", harness.JSON(`[{"__typename":"Book","title":"b"},{"__typename":"Film","title":"f"}]`))
	store.Handle("/cover", harness.JSON(`"c"`))
	inner := harness.Start(t, harness.Project{Config: "upstreams:\n  store: {url: " + store.URL + "}", Schema: `
	type Query { things: [Thing] @rest(upstream: "store", path: "/things") }
	union Thing = Book | Film
	type Book { title: String!, cover(size: Int!): String @rest(upstream: "store", path: "/cover", query: {size: "$args.size"}) }
	type Film { title: String }`})
	return harness.Start(t, harness.Project{Config: "upstreams:\n  inner: {url: " + inner.URL + "/graphql}", Schema: `
	type Query { things: [Thing] @graphql(upstream: "inner") }
	union Thing = Book | Film
	type Book { title: String, cover(size: Int): String }
	type Film { title: String }`})
}

func TestASchemaMayBeLooserThanItsGraphQLUpstream(t *testing.T) {
	t.Parallel()
	g := startLooser(t)
	g.Query(t, `{ things { ... on Book { title } ... on Film { title } } }`).Want(`{"things":[{"title":"b"},{"title":"f"}]}`)
	g.Query(t, `{ things { ... on Book { cover(size: 1) } } }`).Want(`{"things":[{"cover":"c"},{}]}`)
}

func TestAnErrorWithNoPathExplainsASelectedNull(t *testing.T) {
	t.Parallel()
	service := harness.NewREST(t)
	g := harness.Start(t, harness.Project{Config: "upstreams:\n  up: {url: " + service.URL + "}", Schema: `
	type Query { name: String @graphql(upstream: "up", field: "me", select: "name"), me: User @graphql(upstream: "up") }
	type User { look: Look @from(path: "") }
	type Look { name: String }`})
	service.Handle("/", harness.JSON(`{"data":{"me":{"name":null}},"errors":[{"message":"No.","extensions":{"code":"FORBIDDEN"}}]}`))
	g.Query(t, `{ name }`).Want(`{"name":null}`, `{"path":["name"],"code":"FORBIDDEN"}`)
	g.Query(t, `{ me { look { __typename } } }`).Want(`{"me":{"look":{"__typename":"Look"}}}`, `{"path":["me"],"code":"FORBIDDEN"}`)
}

func TestAGraphQLUpstreamThatAsksForRestIsNotAskedAgain(t *testing.T) {
	t.Parallel()
	for _, code := range []string{"RATE_LIMITED", "SERVICE_UNAVAILABLE"} {
		g, service := startScriptedGraphQL(t, "")
		service.Handle("/graphql/", harness.JSON(`{"data":null,"errors":[{"message":"Wait.","path":["r0"],"extensions":{"code":"`+code+`","retryAfter":60}}]}`))
		wait := `{"code":"` + code + `","retryAfter":60}`
		g.Query(t, `{ parents { user { name } } }`).Want(`{"parents":[{"user":null},{"user":null},{"user":null},{"user":null}]}`, wait, wait, wait, wait)
		if calls := len(service.Calls()) - 1; calls != 1 {
			t.Errorf("%s took %d requests", code, calls)
		}
	}
}

func TestALargeSelectionIsNotRepeatedWithoutBound(t *testing.T) {
	t.Parallel()
	g, service := startScriptedGraphQL(t, "")
	var parents, selection []string
	for i := range 100 {
		parents = append(parents, fmt.Sprintf(`{"id":%d}`, i))
		selection = append(selection, fmt.Sprintf("%s%d: name", strings.Repeat("n", 200), i))
	}
	service.Handle("/parents", harness.JSON("["+strings.Join(parents, ",")+"]"))
	service.Handle("/graphql/", harness.JSON(`{"data":{}}`))
	g.Query(t, `{ parents { user { `+strings.Join(selection, " ")+` } } }`)
	for _, call := range service.Calls() {
		if len(call.Body) > 1<<20 {
			t.Errorf("a request had %d bytes", len(call.Body))
		}
	}
}

func TestAStaleReplyDoesNotHideThatOneOfItsRootsIsDenied(t *testing.T) {
	t.Parallel()
	service := harness.NewREST(t)
	g := harness.Start(t, harness.Project{Config: "upstreams:\n  up: {url: " + service.URL + "}", Schema: `
	type Query { name(id: ID): String @graphql(upstream: "up", ` + keepStale + `) }`})
	service.Handle("/", harness.JSON(`{"data":{"r0":"a","r1":"b"}}`), harness.JSON(`{"data":{"r0":null,"r1":null},"errors":[
	  {"message":"No.","path":["r0"],"extensions":{"code":"FORBIDDEN"}},{"message":"down","path":["r1"],"extensions":{"code":"SERVICE_UNAVAILABLE"}}]}`))
	const query = `{ a: name(id: 1) b: name(id: 2) }`
	g.Query(t, query).Want(`{"a":"a","b":"b"}`)
	g.Query(t, query).Want(`{"a":null,"b":null}`, `{"code":"FORBIDDEN"}`, `{"code":"SERVICE_UNAVAILABLE"}`)
}

func TestGraphQLErrorsDoNotRepeatAnOAuthToken(t *testing.T) {
	t.Parallel()
	issuer := harness.NewREST(t)
	issuer.Handle("/token", token(1, 3600))
	g, service := startScriptedGraphQL(t, `auth: {oauth2: {token_url: "`+issuer.URL+`/token", client_id: gateway, client_secret: open-sesame}}`)
	service.Handle("/graphql/", harness.JSON(`{"data":{"me":{"name":null}},"errors":[{"message":"access-token-1 may not","path":["me","name"],"extensions":{"code":"FORBIDDEN"}}]}`))
	answer := g.Query(t, `{ me { name } }`)
	answer.Want(`{"me":{"name":null}}`, `{"code":"FORBIDDEN"}`)
	g.Stop()
	wantLacks(t, answer.Body+g.Log(), "access-token-1")
}

func TestLostDataIsNotBlamedOnAnErrorThatNulledLess(t *testing.T) {
	t.Parallel()
	s := startStack(t)
	s.store.Handle("/orders", harness.JSON(`[{"buyerId":1},{"buyerId":2}]`))
	s.store.Handle("/rank/2", harness.Problem(403, `{"code":"PRIVATE"}`))
	s.store.Handle("/avatar", harness.Problem(410, `{"code":"GONE"}`))
	s.Query(t, `{ orders { sure { rank avatar } } }`).Want(`{"orders":[{"sure":{"rank":1,"avatar":null}},{"sure":null}]}`,
		`{"path":["orders",0,"sure","avatar"]}`, `{"path":["orders",1,"sure","rank"]}`, `{"path":["orders",1,"sure","avatar"]}`)
}

func startGraphQLBatch(t *testing.T) (*harness.Gateway, *harness.Upstream) {
	t.Helper()
	t.Parallel()
	service := harness.NewREST(t)
	service.Handle("/parents", harness.JSON(`[{"id":"a"},{"id":"b"},{"id":"c"}]`))
	return harness.Start(t, harness.Project{Config: "upstreams:\n  up: {url: " + service.URL + "}", Schema: `
	type Query {
	  parents: [Parent] @rest(upstream: "up", path: "/parents")
	  name: String @graphql(upstream: "up", field: "me", select: "name")
	}
	type Parent {
	  user: User @graphql(upstream: "up", field: "users", args: {ids: "$keys"}, batch: {key: "$parent.id", itemKey: "id"}, nullOn: [NOT_FOUND])
	}
	type User { id: ID }`}), service
}

const allUsers = `{"users":[{"id":"a"},{"id":"b"},{"id":"c"}]}`

func TestAFailedItemThatMayNotBeNullCostsOnlyItsOwnKey(t *testing.T) {
	g, service := startGraphQLBatch(t)
	for _, c := range []struct {
		data, path, code string
		errors           []string
	}{
		{`{"users":null}`, `["users",0,"id"]`, "INTERNAL", []string{`{"path":["parents",1,"user"],"code":"INTERNAL"}`}},
		{`null`, `["users",0,"id"]`, "NOT_FOUND", []string{`{"path":["parents",1,"user"],"code":"NOT_FOUND"}`}},
		{`{"users":null}`, `["users",0]`, "NOT_FOUND", nil},
	} {
		service.Handle("/", harness.Func(func(call harness.Call) harness.Reply {
			if strings.Contains(call.Body, `"b"`) {
				return harness.JSON(fmt.Sprintf(`{"data":%s,"errors":[{"message":"No.","path":%s,"extensions":{"code":%q}}]}`, c.data, c.path, c.code))
			}
			return harness.JSON(`{"data":` + allUsers + `}`)
		}))
		g.Query(t, `{ parents { user { id } } }`).Want(`{"parents":[{"user":{"id":"a"}},{"user":null},{"user":{"id":"c"}}]}`, c.errors...)
	}
}

func TestAnErrorWithNoPathIsShownBesideWhatIsSelected(t *testing.T) {
	g, service := startGraphQLBatch(t)
	const errors, old = `,"errors":[{"message":"Old.","extensions":{"code":"OLD"}}]}`, `{"code":"OLD"}`
	service.Handle("/", harness.JSON(`{"data":{"me":{"name":"n"}}`+errors), harness.JSON(`{"data":`+allUsers+errors))
	g.Query(t, `{ name }`).Want(`{"name":"n"}`, `{"path":["name"],"code":"OLD"}`)
	g.Query(t, `{ parents { user { id } } }`).Want(`{"parents":[{"user":{"id":"a"}},{"user":{"id":"b"}},{"user":{"id":"c"}}]}`, old, old, old)
}

func TestAppliedComesThroughFromAnotherGateway(t *testing.T) {
	t.Parallel()
	g, service := startScriptedGraphQL(t, "")
	service.Handle("/graphql/", harness.JSON(`{"data":{"me":{"name":null}},"errors":[{"message":"down","path":["me","name"],"extensions":
	  {"code":"UNAVAILABLE","category":"UNAVAILABLE","retryable":false,"applied":true,"traceId":"4bf92f3577b34da6a3ce929d0e0e4736"}}]}`))
	g.Query(t, `{ me { name } }`).Want(`{"me":{"name":null}}`, `{"applied":true,"retryable":false}`)
}

func TestARefusedVariableNeedsNoCode(t *testing.T) {
	t.Parallel()
	g, service := startScriptedGraphQL(t, "")
	for _, message := range []string{`Variable "$v0" got invalid value "x"`, `Variable '$v0' has invalid value at .since`} {
		service.Handle("/graphql/", harness.JSON(fmt.Sprintf(`{"data":null,"errors":[{"message":%q}]}`, message)))
		g.Query(t, `mutation { pay }`).Want(`{"pay":null}`, `{"category":"INVALID_ARGUMENT","outcomeUnknown":null}`)
	}
}
