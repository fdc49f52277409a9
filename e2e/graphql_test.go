package e2e_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/breakwater-graphql/breakwater/e2e/harness"
)

// The inner gateway is a GraphQL service that validates what it is sent.
const innerSchema = `
type Query {
  user(id: ID!): User @rest(upstream: "store", path: "/users/{$args.id}")
  sureUser(id: ID!): User! @rest(upstream: "store", path: "/users/{$args.id}")
  users(ids: [ID!]!): [User] @rest(upstream: "store", path: "/users", query: {ids: "$args.ids"})
  things: [Thing] @rest(upstream: "store", path: "/things")
  nodes: [Node] @rest(upstream: "store", path: "/things")
  echo(text: String, number: Int, filter: Filter): String @rest(upstream: "store", method: POST, path: "/echo", body: "$args")
}
type Mutation { rename(input: Rename!): User! @rest(upstream: "store", method: POST, path: "/rename", body: "$args.input") }
input Rename { id: ID!, name: String }
input Filter { size: Size, tags: [String!], owner: ID }
enum Size { SMALL, LARGE }
type User {
  id: ID!
  name: String
  address: Address
  avatar(size: Size): String @rest(upstream: "store", path: "/avatar", query: {size: "$args.size"})
  sku: ID @rest(upstream: "store", path: "/sku/{$parent.id}")
  rank: Int! @rest(upstream: "store", path: "/rank/{$parent.id}")
}
type Address { city: String, zip: String }
interface Node { name: String }
union Thing = Book | Film
type Book implements Node { name: String, code: Int!, size: Int }
type Film implements Node { name: String, code: String, size: String }`

const outerSchema = `
type Query {
  user(id: ID!): Person @graphql(upstream: "inner")
  maybe(id: ID!): Person @graphql(upstream: "inner", field: "user", nullOn: [NOT_FOUND])
  city(id: ID!): String @graphql(upstream: "inner", field: "user", select: "address.city")
  orders: [Order] @rest(upstream: "store", path: "/orders")
  things: [Thing] @graphql(upstream: "inner")
  nodes: [Node] @graphql(upstream: "inner")
  echo(text: String, number: Int, filter: Criteria): String @graphql(upstream: "inner")
  fixed(tag: String): String @graphql(upstream: "inner", field: "echo", args: {text: "a \"$$\"", filter: {size: LARGE, tags: ["x", "$args.tag"]}})
}
type Mutation { rename(input: Rename!): Person @graphql(upstream: "inner") }
input Rename { id: ID!, name: String }
input Criteria @remote(name: "Filter") { size: Size, tags: [String!] }
enum Size { SMALL, LARGE }
type Order {
  id: ID
  buyer: Person @graphql(upstream: "inner", field: "user", args: {id: "$parent.buyerId"})
  sure: Person @graphql(upstream: "inner", field: "sureUser", args: {id: "$parent.buyerId"})
  batched: Person @graphql(upstream: "inner", field: "users", args: {ids: "$keys"}, batch: {key: "$parent.buyerId", itemKey: "id"})
  label: String @graphql(upstream: "inner", field: "echo", args: {text: "$parent.buyerId"})
}
type Person {
  id: ID!
  name: String
  rank: Int!
  absent: String
  avatar(size: Size): String
  town: String @from(path: "address.city")
  look: Look @from(path: "")
  stock: Int @rest(upstream: "store", path: "/stock/{$parent.sku}")
}
type Look { avatar(size: Size): String }
interface Node { name: String }
union Thing = Book | Movie
type Book implements Node { name: String, size: Int, price: Int @rest(upstream: "store", path: "/price/{$parent.code}") }
type Movie implements Node @remote(name: "Film") { name: String, size: String, price: Int @rest(upstream: "store", path: "/price/{$parent.code}") }
type Local implements Node { name: String }`

// stack is a gateway in front of another, with a wire between them to listen on.
type stack struct {
	*harness.Gateway
	inner       *harness.Gateway
	store, wire *harness.Upstream
}

func userJSON(id any) string {
	return fmt.Sprintf(`{"id":"%v","name":"user %[1]v","address":{"city":"Bergen","zip":"5003"}}`, id)
}

func startStack(t *testing.T) stack {
	t.Helper()
	s := stack{store: harness.NewREST(t), wire: harness.NewREST(t)}
	for id := 1; id <= 3; id++ {
		s.store.Handle(fmt.Sprint("/users/", id), harness.JSON(userJSON(id)))
		s.store.Handle(fmt.Sprint("/rank/", id), harness.JSON("1"))
	}
	s.store.Handle("/users/9", harness.Problem(404, `{"code":"NO_SUCH_USER","detail":"There is no user 9."}`))
	s.store.Handle("/orders", harness.JSON(`[{"buyerId":1},{"buyerId":9},{"buyerId":2},{"buyerId":1},{}]`))
	s.store.Handle("/avatar", harness.Func(func(c harness.Call) harness.Reply { return harness.JSON(fmt.Sprintf("%q", c.Target)) }))
	s.store.Handle("/echo", harness.Func(func(c harness.Call) harness.Reply { return harness.JSON(fmt.Sprintf("%q", c.Body)) }))
	store := "upstreams:\n  store: {url: " + s.store.URL + "}\n"
	s.inner = harness.Start(t, harness.Project{Config: store, Schema: innerSchema})
	s.wire.Handle("/graphql", harness.Func(func(c harness.Call) harness.Reply {
		reply := s.inner.Do(t, http.MethodPost, "/graphql", harness.Header(
			"Content-Type", "application/json", "Accept", c.Header.Get("Accept"), "Traceparent", c.Header.Get("Traceparent")), c.Body)
		return harness.HTTP(reply.Status, reply.Header.Get("Content-Type"), reply.Body)
	}))
	s.Gateway = harness.Start(t, harness.Project{Config: store + "  inner: {url: " + s.wire.URL + "/graphql}\n", Schema: outerSchema})
	return s
}

// wantAsked checks the documents that have crossed the wire.
func (s stack) wantAsked(t *testing.T, want ...string) {
	t.Helper()
	var got []string
	for _, call := range s.wire.Calls() {
		var request struct{ Query string }
		if err := json.Unmarshal([]byte(call.Body), &request); err != nil {
			t.Fatal(err)
		}
		got = append(got, request.Query)
	}
	if strings.Join(got, "\n") != strings.Join(want, "\n") {
		t.Errorf("the upstream was asked\n%s\nwant\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"))
	}
}

func TestAGraphQLUpstreamIsAskedForTheSelectionAndItsJoins(t *testing.T) {
	t.Parallel()
	s := startStack(t)
	s.store.Handle("/sku/1", harness.JSON(`"rope"`))
	s.store.Handle("/stock/rope", harness.JSON("7"))
	s.Query(t, `{ user(id: 1) { name stock id @skip(if: true) } }`).Want(`{"user":{"name":"user 1","stock":7}}`)
	s.wantAsked(t, `query($v0:ID!){user(id:$v0){name sku}}`)
}

func TestAliasesAndArgumentsReachAGraphQLUpstream(t *testing.T) {
	t.Parallel()
	s := startStack(t)
	s.Post(t, harness.Request{
		Query: `query($s: Size, $unset: Size) {
		  a: user(id: 1) { id: name, avatar(size: $s), name: avatar(size: $unset), town, look { avatar(size: LARGE) } }
		  b: user(id: 2) { __typename ... @defer { avatar(size: LARGE) } }
		  c: user(id: 3) { __typename }
		}`,
		Variables: []byte(`{"s":"SMALL"}`),
	}).Want(`{
	  "a":{"id":"user 1","avatar":"/avatar?size=SMALL","name":"/avatar","town":"Bergen","look":{"avatar":"/avatar?size=LARGE"}},
	  "b":{"__typename":"Person","avatar":"/avatar?size=LARGE"},
	  "c":{"__typename":"Person"}}`)
	if calls := len(s.wire.Calls()); calls != 1 {
		t.Errorf("three aliases took %d requests", calls)
	}
	s.Query(t, `{ city(id: 1) }`).Want(`{"city":"Bergen"}`)
}

func TestValuesGoToAGraphQLUpstreamAsVariables(t *testing.T) {
	t.Parallel()
	s := startStack(t)
	for query, want := range map[string]string{
		`{ v: echo(text: "\") { evil } #", filter: {size: SMALL}) }`: `{"text":"\") { evil } #","filter":{"size":"SMALL"}}`,
		`{ v: echo(text: null) }`:                                    `{"text":null}`,
		`{ v: echo }`:                                                `{}`,
		`{ v: fixed(tag: "evil") }`:                                  `{"text":"a \"$\"","filter":{"size":"LARGE","tags":["x","evil"]}}`,
	} {
		s.Query(t, query).Want(fmt.Sprintf(`{"v":%q}`, want))
	}
	for _, call := range s.wire.Calls() {
		if document, _, _ := strings.Cut(call.Body, `"variables"`); strings.Contains(document, "evil") {
			t.Errorf("a client's text is in the document: %s", call.Body)
		}
	}
	// Query.echo tells that text is a String, and so the number becomes one.
	s.store.Handle("/orders", harness.JSON(`[{"buyerId":12}]`))
	s.Query(t, `{ orders { label } }`).Want(`{"orders":[{"label":"{\"text\":\"12\"}"}]}`)
}

const noUser9 = `"code":"NO_SUCH_USER","category":"NOT_FOUND","message":"There is no user 9.","upstream":"inner"}`

func TestAListOfParentsIsOneGraphQLRequest(t *testing.T) {
	t.Parallel()
	s := startStack(t)
	s.Query(t, `{ orders { who: buyer { name } } }`).Want(
		`{"orders":[{"who":{"name":"user 1"}},{"who":null},{"who":{"name":"user 2"}},{"who":{"name":"user 1"}},{"who":null}]}`,
		`{"path":["orders",1,"who"],`+noUser9)
	s.wantAsked(t, `query($v0:ID!,$v1:ID!,$v2:ID!){ r0:user(id:$v0){name} r1:user(id:$v1){name} r2:user(id:$v2){name}}`)
	s.Query(t, `{ maybe(id: 9) { name } }`).Want(`{"maybe":null}`)
}

func TestANonNullRootCostsOnlyItsOwnParent(t *testing.T) {
	t.Parallel()
	s := startStack(t)
	s.Query(t, `{ orders { sure { id } } }`).Want(
		`{"orders":[{"sure":{"id":"1"}},{"sure":null},{"sure":{"id":"2"}},{"sure":{"id":"1"}},{"sure":null}]}`,
		`{"path":["orders",1,"sure"],`+noUser9)
	if calls := len(s.wire.Calls()); calls != 2 {
		t.Errorf("it took %d requests", calls)
	}
}

func TestAGraphQLBatchMatchesByKey(t *testing.T) {
	t.Parallel()
	s := startStack(t)
	s.store.Handle("/users", harness.JSON("["+userJSON(2)+","+userJSON(1)+"]"))
	s.Query(t, `{ orders { batched { name } } }`).Want(
		`{"orders":[{"batched":{"name":"user 1"}},{"batched":null},{"batched":{"name":"user 2"}},{"batched":{"name":"user 1"}},{"batched":null}]}`,
		`{"path":["orders",1,"batched"],"code":"NOT_FOUND"}`)
	s.wantAsked(t, `query($v0:[ID!]!){users(ids:$v0){name id}}`)

	// An item that is lost with its key is not one that does not exist.
	s.store.Handle("/orders", harness.JSON(`[{"buyerId":1},{"buyerId":2}]`))
	s.store.Handle("/rank/2", harness.Problem(500, `{"code":"RANK_BROKE"}`))
	s.Query(t, `{ orders { batched { rank } } }`).Want(`{"orders":[{"batched":{"rank":1}},{"batched":null}]}`,
		`{"path":["orders",1,"batched"],"code":"RANK_BROKE"}`)
}

func TestGraphQLErrorsMoveToTheClientsPaths(t *testing.T) {
	t.Parallel()
	s := startStack(t)
	s.store.Handle("/rank/2", harness.Problem(403, `{"code":"PRIVATE"}`))
	s.store.Handle("/avatar", harness.Problem(410, `{"code":"GONE"}`))
	s.store.Handle("/orders", harness.JSON(`[{"buyerId":1},{"buyerId":2},{"buyerId":2}]`))
	s.Query(t, `{ orders { b: buyer { place: rank, face: avatar } } }`).Want(
		`{"orders":[{"b":{"place":1,"face":null}},{"b":null},{"b":null}]}`,
		`{"path":["orders",0,"b","face"],"code":"GONE"}`,
		`{"path":["orders",1,"b","place"],"code":"PRIVATE","locations":[{"line":1,"column":23}]}`, `{"path":["orders",1,"b","face"],"code":"GONE"}`,
		`{"path":["orders",2,"b","place"],"code":"PRIVATE"}`, `{"path":["orders",2,"b","face"],"code":"GONE"}`)
}

func TestAJoinFailsWithTheKeyThatItNeeds(t *testing.T) {
	t.Parallel()
	s := startStack(t)
	s.store.Handle("/sku/1", harness.Problem(403, `{"code":"PRIVATE"}`))
	s.Query(t, `{ user(id: 1) { name stock } }`).Want(`{"user":{"name":"user 1","stock":null}}`, `{"path":["user","stock"],"code":"PRIVATE"}`)
}

func TestUnionsAndInterfacesOverGraphQL(t *testing.T) {
	t.Parallel()
	s := startStack(t)
	s.store.Handle("/things", harness.JSON(`[{"__typename":"Book","name":"b","code":1,"size":2},{"__typename":"Film","name":"f","code":"x","size":"L"}]`))
	s.store.Handle("/price/1", harness.JSON("10"))
	s.store.Handle("/price/x", harness.JSON("20"))
	// Both size and code have one type in a Book, and another in a Film.
	s.Query(t, `{ things { __typename ... on Book { pages: size price } ... on Movie { size price } } }`).
		Want(`{"things":[{"__typename":"Book","pages":2,"price":10},{"__typename":"Movie","size":"L","price":20}]}`)
	// The upstream has no type Local.
	s.Query(t, `{ nodes { name ... on Book { size } } }`).Want(`{"nodes":[{"name":"b","size":2},{"name":"f"}]}`)
}

func TestTheFactsComeThroughAnotherGatewayUnchanged(t *testing.T) {
	t.Parallel()
	s := startStack(t)
	s.store.Handle("/avatar", harness.Problem(503, `{"code":"AVATARS_DOWN"}`).With("Retry-After", "7"))
	s.store.Handle("/rename", harness.Problem(422, `{"code":"BAD_NAME","detail":"Try another.","errors":[{"pointer":"#/name","detail":"is taken"}]}`),
		harness.Problem(422, `{"code":"BAD_NAME","detail":"Try another.","errors":[{"pointer":"#/name","detail":"is taken"}]}`), harness.Drop())
	const trace, rename = "00-4bf92f3577b34da6a3ce929d0e0e4736-00f067aa0ba902b7-01", `mutation { rename(input: {id: 1}) { id } }`
	for _, query := range []string{`{ user(id: 1) { avatar } }`, rename, rename} {
		want, got := s.inner.Query(t, query, "traceparent", trace), s.Query(t, query, "traceparent", trace)
		if len(want.Errors) != 1 {
			t.Fatalf("the inner gateway answered %s", want.Body)
		}
		want.Errors[0]["upstream"] = "inner"
		facts, _ := json.Marshal(want.Errors[0])
		if got.Want(string(got.Data), string(facts)); len(got.Errors[0]) != len(want.Errors[0]) {
			t.Errorf("got %s\nwant just the facts of %s", got.Body, want.Body)
		}
	}
}

func TestAFailureBeneathAGraphQLWriteSaysThatItWasApplied(t *testing.T) {
	t.Parallel()
	s := startStack(t)
	s.store.Handle("/rename", harness.JSON(userJSON(1)))
	s.store.Handle("/rank/1", harness.Problem(503, `{}`).With("Retry-After", "7"))
	s.Query(t, `mutation { rename(input: {id: 1}) { rank } }`).
		Want(`{"rename":null}`, `{"path":["rename","rank"],"category":"UNAVAILABLE","applied":true,"retryable":false}`)
	s.wantAsked(t, `mutation($v0:Rename!){rename(input:$v0){rank}}`)
}

func TestAFieldThatTheUpstreamLacksIsTheGatewaysFault(t *testing.T) {
	t.Parallel()
	s := startStack(t)
	s.Query(t, `{ user(id: 1) { absent } }`).Want(`{"user":null}`,
		`{"code":"GRAPHQL_VALIDATION_FAILED","category":"INTERNAL","message":"inner does not accept what the gateway's schema asks of it"}`)
	if cause, _ := s.AwaitLogged("upstream call failed")["cause"].(string); !strings.Contains(cause, "absent") {
		t.Errorf("the log has %q", cause)
	}
}
