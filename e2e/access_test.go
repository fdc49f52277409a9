package e2e_test

import (
	"path/filepath"
	"strings"
	"testing"

	"google.golang.org/grpc/codes"

	"github.com/breakwater-graphql/breakwater/e2e/harness"
)

func TestClaimsReachEveryPartOfACall(t *testing.T) {
	overBoth(t, func(t *testing.T, s *service) {
		s.Handle("*", harness.JSON(`{}`))
		s.on("Get", harness.JSON(`{"id":"1","address":{}}`))
		s.on("Batch", harness.Func(echoKeys))
		g, issuer := s.startWithAuth(`
			type Query {
			  plain: Item @read(Other, {note: "$claims.org"})
			  text: Item @read(Other, {note: "org={$claims.org}"})
			  header: Item @read(Other, headers: [{name: "x-org", value: "$claims.org"}])
			  carrier: Item @read(Get, carry: {org: "$claims.org"})
			  key: Item @read(Batch, {ids: "$keys"}, select: "items", batch: {key: "$claims.org", itemKey: "id"})
			}
			type Mutation { body: Item @write(Put, {note: "$claims.org"}) }
			type Item { address: Address }
			type Address { org: Item @read(Other, {note: "$carry.org"}) }`, "", "headers: {forward: [x-org]}")
		const all = `{ plain { __typename } text { __typename } header { __typename } key { __typename } carrier { address { org { __typename } } } }`
		const write, none = `mutation { body { __typename } }`, `{"plain":null,"text":null,"header":null,"key":null,"carrier":null}`

		member := append(issuer.Bearer(`{"org":"a+b"}`), "X-Org", "chosen")
		wantEqual(t, "errors", len(g.Query(t, all, member...).Errors)+len(g.Query(t, write, member...).Errors), 0)
		calls := s.TakeCalls(t, len(s.Calls()))
		wantSent(t, calls, "ids", "a+b")
		var notes, headers []string
		for _, call := range calls {
			notes, headers = append(notes, sent(call, "note")...), append(headers, call.Header["X-Org"]...)
		}
		wantContains(t, strings.Join(notes, " "), "org=a+b")
		wantEqual(t, "notes", len(notes), strings.Count(strings.Join(notes, " "), "a+b"))
		wantSent(t, calls[len(calls)-1:], "note", "a+b")
		wantEqual(t, "headers", len(headers), len(calls))
		wantEqual(t, "headers from the claim", strings.Count(strings.Join(headers, " "), "a+b"), 1)

		g.Query(t, all).Want(none, needsSignIn, needsSignIn, needsSignIn, needsSignIn, needsSignIn)
		for _, claims := range []string{`{}`, `{"Org":"a"}`, `{"org":null}`, `{"org":""}`, `{"org":" "}`, `{"org":[]}`, `{"org":[""]}`, `{"org":{"id":null}}`} {
			g.Query(t, all, issuer.Bearer(claims)...).Want(none, forbidden, forbidden, forbidden, forbidden, forbidden)
			g.Query(t, write, issuer.Bearer(claims)...).Want(`{"body":null}`, `{"code":"PERMISSION_DENIED","outcomeUnknown":null}`)
		}
		s.TakeCalls(t, 0)
	})
}

func TestClaimsOfEveryShapeFitInAURL(t *testing.T) {
	s := overREST(t)
	s.Handle("*", harness.JSON(anItem))
	g, issuer := s.startWithAuth(`type Item { id: ID } type Query {
	  item: Item @rest(upstream: "store", path: "/users/{$claims.sub}",
	    query: {a: "$claims.org.id", b: "$claims.groups", c: "$claims.https://shop.example/tier", d: "$claims.admin"}) }`, "")
	const rest = `"org":{"id":0},"groups":["x","y"],"https://shop.example/tier":"gold","admin":false}`
	g.Query(t, readItem, issuer.Bearer(`{"sub":"idp|a/b",`+rest)...).Want(gotItem)
	g.Query(t, readItem, issuer.Bearer(`{"sub":"..",`+rest)...).Want(noItem, `{"category":"INVALID_ARGUMENT"}`)
	wantEqual(t, "the target", s.TakeCalls(t, 1)[0].Target, "/users/idp%7Ca%2Fb?a=0&b=x&b=y&c=gold&d=false")
}

func TestAnOmittedArgumentCannotTakeAClaimWithIt(t *testing.T) {
	overBoth(t, func(t *testing.T, s *service) {
		s.on("Get", harness.JSON(`{}`))
		s.on("Other", harness.Func(echoNote))
		g, issuer := s.startWithAuth(`
			type Query {
			  find(q: String): String @read(Other, {note: "{$claims.sub}:{$args.q}"}, select: "name")
			  header(q: String): String @read(Other, {id: "1"}, headers: [{name: "x-filter", value: "{$claims.sub}:{$args.q}"}], select: "name")
			  outer(q: String): Outer @read(Get, {id: "1"}, carry: {user: "$claims.sub", filter: ["{$claims.sub}:{$args.q}", "all"]})
			}
			type Inner { find(q: String): String @read(Other, {note: "{$carry.renamed}:{$args.q}"}, select: "name") }
			type Outer {
			  inner: Inner @read(Get, carry: {renamed: "$carry.user"})
			  filtered: String @read(Other, {ids: "$carry.filter"}, select: "name")
			}`, "")
		user := issuer.Bearer(`{}`)
		const needsQ = `{"category":"INVALID_ARGUMENT","violations":[{"field":"q","message":"must be given"}]}`
		g.Query(t, `{ find header(q: null) outer { filtered inner { find } } }`, user...).
			Want(`{"find":null,"header":null,"outer":{"filtered":null,"inner":{"find":null}}}`, needsQ, needsQ, needsQ)
		wantSent(t, s.TakeCalls(t, 2), "id", "1") // outer and inner
		g.Query(t, `{ find b: find(q: "b") outer { inner { find(q: "c") } } }`, user...).
			Want(`{"find":null,"b":"user-1:b","outer":{"inner":{"find":"user-1:c"}}}`, needsQ)
	})
}

func TestStaleValuesStayWithTheirClaims(t *testing.T) {
	overBoth(t, func(t *testing.T, s *service) {
		s.on("Get", harness.JSON(anItem))
		s.on("Batch", harness.Func(echoKeys))
		s.on("Other", harness.JSON(`{}`))
		g, issuer := s.startWithAuth(`
			type Query {
			  a: Item @read(Get, {note: "$claims.sub"}, `+keepStale+`)
			  b: Item @read(Get, headers: [{name: "x-user", value: "$claims.sub"}], `+keepStale+`)
			  c: Item @read(Batch, {ids: "$keys"}, select: "items", batch: {key: "$claims.sub", itemKey: "id"}, `+keepStale+`)
			  d: Outer @read(Other, carry: {user: "$claims.sub"})
			  e: Item @read(Get, `+keepStale+`) @requiresScopes(scopes: [["read"]])
			}
			type Outer { item: Item @read(Get, {id: "$carry.user"}, `+keepStale+`) }
			type Item { id: ID }`, "", unguarded)
		const all = `{ a { id } b { id } c { id } d { item { id } } e { id } }`
		const data = `{"a":{"id":"1"},"b":{"id":"1"},"c":{"id":"user-1"},"d":{"item":{"id":"1"}},"e":{"id":"1"}}`
		g.Query(t, all, issuer.Bearer(`{"scope":"read"}`)...).Want(data)
		s.on("Get", harness.Fail(codes.Internal, ""))
		s.on("Batch", harness.Fail(codes.Internal, ""))
		g.Query(t, all, issuer.Bearer(`{"sub":"user-2"}`)...).
			Want(`{"a":null,"b":null,"c":null,"d":{"item":null},"e":null}`, internal, internal, internal, internal, forbidden)
		wantStale(t, g.Query(t, all, issuer.Bearer(`{"scope":"read"}`)...), "a", "b", "c", "d.item", "e").Want(data)
	})
}

func TestScopesAreAllOfOneList(t *testing.T) {
	s := overREST(t)
	s.on("Get", harness.JSON(anItem))
	g, issuer := s.startWithAuth(`type Item { id: ID }
		type Query { item: Item @read(Get) @requiresScopes(scopes: [["a", "b"], ["admin"]]) }
		type Mutation @authenticated { put: Item @write(Put, {id: "1"}) }`, "")
	for _, claims := range []string{`{"scope":"b x a"}`, `{"scp":["a","b"]}`, `{"scp":"admin"}`} {
		g.Query(t, readItem, issuer.Bearer(claims)...).Want(gotItem)
	}
	s.TakeCalls(t, 3)
	for _, claims := range []string{`{}`, `{"scope":"a"}`, `{"scope":"Admin administrator"}`, `{"scope":{"admin":"admin"}}`} {
		queryByGET(t, g, readItem, issuer.Bearer(claims)...).Want(noItem, forbidden)
	}
	g.Query(t, readItem).Want(noItem, `{"code":"UNAUTHENTICATED","path":["item"]}`)
	g.Query(t, writeItem).Want(`{"put":null}`, needsSignIn)
	s.TakeCalls(t, 0)
}

func TestGuardsHoldOnEveryRouteToAValue(t *testing.T) {
	s := overREST(t)
	s.on("List", harness.JSON(`[{"id":"1","open":"o","pin":"p","kind":"A","inner":{}},{"id":"2","shut":"s"}]`))
	s.on("Other", harness.JSON(`{"id":"3","shut":"s"}`))
	g, issuer := s.startWithAuth(`
		type Query {
		  mixed: [Mixed] @read(List)
		  nodes: [Node] @read(List)
		  shut: Shut @read(Other)
		  hidden: Hidden @read(Other)
		  owned: Owned @read(Other)
		  thing: Thing @read(Other)
		}
		union Mixed = Open | Shut
		union Hidden @authenticated = Open | Shut
		interface Node { id: ID, pin: String @authenticated }
		interface Owned @authenticated { id: ID }
		enum Kind @authenticated { A }
		type Open implements Node @when(has: "open") { id: ID, pin: String, kind: Kind, inner: Inner @authenticated, strict: ID! @from(path: "id") @authenticated }
		type Inner { id: ID @read(Other, select: "id") }
		type Shut implements Node @when(has: "shut") @authenticated { id: ID, pin: String, more: ID @read(Other, select: "id") }
		type Thing implements Owned @when(has: "id") { id: ID }`, "")
	for _, c := range []struct {
		query, signedIn, anonymous string
		denials, calls             int
	}{
		{`{ shut { id } }`, `{"shut":{"id":"3"}}`, `{"shut":null}`, 1, 0},
		{`{ hidden { __typename } }`, `{"hidden":{"__typename":"Shut"}}`, `{"hidden":null}`, 1, 0},
		{`{ owned { id } thing { id } }`, `{"owned":{"id":"3"},"thing":{"id":"3"}}`, `{"owned":null,"thing":null}`, 2, 0},
		{`{ nodes { id } }`, `{"nodes":[{"id":"1"},{"id":"2"}]}`, `{"nodes":[{"id":"1"},{"id":null}]}`, 1, 1},
		{`{ mixed { ... on Shut { more } } }`, `{"mixed":[{},{"more":"3"}]}`, `{"mixed":[{},{"more":null}]}`, 1, 1},
		{`{ mixed { ... on Open { alias: pin kind } } }`, `{"mixed":[{"alias":"p","kind":"A"},{}]}`, `{"mixed":[{"alias":null,"kind":null},{}]}`, 2, 1},
		{`{ mixed { ... on Open { inner { id } } } }`, `{"mixed":[{"inner":{"id":"3"}},{}]}`, `{"mixed":[{"inner":null},{}]}`, 1, 1},
		{`{ mixed { ... on Open { strict } } }`, `{"mixed":[{"strict":"1"},{}]}`, `{"mixed":[null,{}]}`, 1, 1},
	} {
		// The plan that the first request leaves in the cache must not let the second in.
		g.Query(t, c.query, issuer.Bearer(`{}`)...).Want(c.signedIn)
		s.TakeCalls(t, len(s.Calls()))
		g.Query(t, c.query).Want(c.anonymous, []string{needsSignIn, needsSignIn}[:c.denials]...)
		s.TakeCalls(t, c.calls)
	}
}

func TestDrillAndExplainWorkBehindEveryDoor(t *testing.T) {
	s := overREST(t)
	s.on("Get", harness.Func(echoNote))
	issuer, p := harness.NewIssuer(t), s.project(whoSchema, "policy: {timeout: 2s, retry: {attempts: 1}}")
	p.Config += issuer.Config() + "rate_limit: {per_second: 0.01}\npersisted_queries: {manifest: manifest.json}\npartial_status: 294\nintrospection: false"
	p.Files["manifest.json"], p.Files["me.graphql"] = `{"a":"{ __typename }"}`, "query Me { me }"
	config := p.Write(t)
	operation := filepath.Join(filepath.Dir(config), "me.graphql")
	for _, args := range [][]string{{"drill", "-H", "Authorization: Bearer " + issuer.Token(`{}`)}, {"explain"}} {
		if result := harness.Run(t, append(args, "-c", config, operation)...); result.ExitCode != 0 || !strings.Contains(result.Stdout, "store") {
			t.Errorf("%s gave %+v", args[0], result)
		}
	}
	anonymous := harness.Run(t, "drill", "-c", config, operation)
	wantEqual(t, "the exit code with no token", anonymous.ExitCode, 1)
	wantContains(t, anonymous.Stdout, "(-H)")
}
