package e2e_test

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"google.golang.org/grpc/codes"

	"github.com/breakwater-graphql/breakwater/e2e/harness"
)

const listSchema = `
type Query {
  items: [Item] @read(List, select: "items")
  solid: [Item!] @read(List, select: "items")
  item: Item @read(Get)
  needed: Item! @read(Get)
  optional: Item @read(Get, nullOn: [NOT_FOUND, PERMISSION_DENIED])
}
type Item {
  id: ID
  owner: Item @read(Other, {id: "$parent.ownerId"})
  keeper: Item! @read(Other, {id: "$parent.ownerId"})
}`

// repeated joins n copies of format, in which # is the index.
func repeated(n int, format string) string {
	parts := make([]string, n)
	for i := range parts {
		parts[i] = strings.ReplaceAll(format, "#", fmt.Sprint(i))
	}
	return strings.Join(parts, ",")
}

func TestEachPositionHasItsOwnEntry(t *testing.T) {
	overBoth(t, func(t *testing.T, s *service) {
		s.on("List", harness.JSON(`{"items":[{"ownerId":"bad"},{"ownerId":"good"},{"ownerId":"bad"}]}`))
		s.on("Other", byID(map[string]harness.Reply{"good": harness.JSON(`{"id":"good"}`), "bad": harness.Fail(codes.Internal, "")}))
		g := s.start(listSchema)

		g.Query(t, "{ all: items {\n by: owner { id } } }").Want(`{"all":[{"by":null},{"by":{"id":"good"}},{"by":null}]}`,
			`{"path":["all",0,"by"],"locations":[{"line":2,"column":2}]}`, `{"path":["all",2,"by"]}`)

		g.Query(t, `{ items { keeper { id } } }`).Want(`{"items":[null,{"keeper":{"id":"good"}},null]}`,
			`{"path":["items",0,"keeper"],"code":"INTERNAL"}`, `{"path":["items",2,"keeper"],"code":"INTERNAL"}`)

		s.on("List", harness.JSON(`{"items":[{"ownerId":"good"},{"ownerId":"bad"}]}`))
		g.Query(t, `{ solid { keeper { id } } __typename }`).Want(`{"solid":null,"__typename":"Query"}`, `{"path":["solid",1,"keeper"]}`)
	})
}

func TestFiftyFieldsWaitOnOneFailedCall(t *testing.T) {
	overBoth(t, func(t *testing.T, s *service) {
		s.on("List", harness.JSON(`{"items":[`+repeated(50, `{"ownerId":"same"}`)+`]}`))
		s.on("Other", harness.Fail(codes.Internal, ""))
		g := s.start(listSchema)

		var entries []string
		for i := range 50 {
			entries = append(entries, fmt.Sprintf(`{"path":["items",%d,"owner"]}`, i))
		}
		g.Query(t, `{ items { owner { id } } }`).Want(`{"items":[`+repeated(50, `{"owner":null}`)+`]}`, entries...)
		s.TakeCalls(t, 2)
		g.Stop()
		wantEqual(t, "log lines", len(g.Logged("upstream call failed")), 1)
	})
}

func TestNullsAtTheRoot(t *testing.T) {
	overBoth(t, func(t *testing.T, s *service) {
		s.on("Get", harness.Fail(codes.NotFound, ""))
		g := s.start(listSchema)

		g.Query(t, `{ item { owner { id } } }`).Want(`{"item":null}`, `{"path":["item"],"code":"NOT_FOUND"}`)
		s.TakeCalls(t, 1)
		g.Query(t, `{ needed { id } }`).Want(`null`, `{"path":["needed"],"code":"NOT_FOUND"}`)
		g.Query(t, `{ needed { id } }`, "Accept", "application/graphql-response+json").Want(`null`, `{}`)
	})
}

func TestNullOn(t *testing.T) {
	overBoth(t, func(t *testing.T, s *service) {
		g := s.start(listSchema)
		for _, code := range []codes.Code{codes.NotFound, codes.PermissionDenied} {
			s.on("Get", harness.Fail(code, ""))
			wantEqual(t, "the response", strings.TrimSpace(g.Query(t, `{ optional { id } }`).Body), `{"data":{"optional":null}}`)
		}
		g.Query(t, `{ optional { id } item { id } }`).Want(`{"optional":null,"item":null}`, `{"path":["item"]}`)

		s.on("Get", harness.Fail(codes.Internal, ""))
		g.Query(t, `{ optional { id } }`).Want(`{"optional":null}`, `{"code":"INTERNAL"}`)
	})
}

func TestCallsForAListRunTogether(t *testing.T) {
	overBoth(t, func(t *testing.T, s *service) {
		// No call is answered until all four have arrived.
		var arrivals sync.WaitGroup
		arrivals.Add(4)
		together := make(chan struct{})
		go func() {
			arrivals.Wait()
			close(together)
		}()
		s.on("List", harness.JSON(`{"items":[`+repeated(4, `{"ownerId":"#"},{"ownerId":"#"}`)+`]}`))
		s.on("Other", harness.Func(func(call harness.Call) harness.Reply {
			arrivals.Done()
			select {
			case <-together:
			case <-call.Done:
			}
			return harness.JSON(fmt.Sprintf(`{"id":%q}`, sent(call, "id")[0]))
		}))
		s.start(listSchema).Query(t, `{ items { owner { id } } }`).
			Want(`{"items":[` + repeated(4, `{"owner":{"id":"#"}},{"owner":{"id":"#"}}`) + `]}`)
		wantSent(t, s.TakeCalls(t, 5), "id", "0", "1", "2", "3")
	})
}

func TestOneUpstreamDownLeavesTheOther(t *testing.T) {
	t.Parallel()
	rest, grpc := newService(t, false), newService(t, true)
	rest.on("Get", harness.JSON(`{"id":"r"}`))
	grpc.on("Get", harness.JSON(`{"id":"g"}`))
	g := harness.Start(t, harness.Project{
		Config: fmt.Sprintf("upstreams: {rest: {url: %q}, grpc: {url: %q}}", rest.URL, grpc.URL),
		Schema: `type Query {
		  r: ID @rest(upstream: "rest", path: "/Get", select: "id")
		  g: ID @grpc(upstream: "grpc", method: "store.Store/Get", select: "id")
		}`,
	})
	g.Query(t, `{ r g }`).Want(`{"r":"r","g":"g"}`)
	rest.SetDown(true)
	g.Query(t, `{ r g }`).Want(`{"r":null,"g":"g"}`, `{"code":"UNAVAILABLE","upstream":"rest"}`)
	rest.SetDown(false)
	grpc.SetDown(true)
	g.Query(t, `{ r g }`).Want(`{"r":"r","g":null}`, `{"code":"UNAVAILABLE","upstream":"grpc"}`)
}

func TestCallsForAListAreBounded(t *testing.T) {
	overBoth(t, func(t *testing.T, s *service) {
		const parents = 1000
		s.on("List", harness.JSON(`{"items":[`+repeated(parents, `{"ownerId":"#"}`)+`]}`))
		s.on("Other", harness.Hang())
		p := s.project(listSchema, "policy: {timeout: 1m}")
		p.Config += "limits: {request_timeout: " + shortTimeout + "}"

		harness.Start(t, p).Query(t, `{ items { owner { id } } }`).
			Want(`{"items":[`+repeated(parents, `{"owner":null}`)+`]}`, slices.Repeat([]string{timedOut}, parents)...)
		// No call ever ended, so all that arrived were in flight together.
		if calls := len(s.Calls()); calls > parents/4 {
			t.Errorf("%d calls were in flight at once", calls)
		}
	})
}
