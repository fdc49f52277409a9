package e2e_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"google.golang.org/grpc/codes"

	"github.com/breakwater-graphql/breakwater/e2e/harness"
)

const (
	keepStale = `policy: {stale: {max_age: "1m"}}`

	staleSchema = `
type Query {
  item(id: ID): Item @read(Get, {id: "$args.id"}, ` + keepStale + `)
  mine: Item @read(Get, {note: "$headers.x-user"}, ` + keepStale + `)
  brief: Item @read(Get, policy: {stale: {max_age: "50ms"}})
  fresh: Item @read(Get)
  items: [Item] @read(List, select: "items")
}
type Item {
  id: ID
  name: String
  owner: Item @read(Get, {id: "$parent.id"}, ` + keepStale + `)
  to: Item @read(Batch, {ids: "$keys"}, select: "items", batch: {key: "$parent.id", itemKey: "id"}, ` + keepStale + `)
}`
)

// wantStale checks which paths an answer names as stale, each written with dots,
// and returns it.
func wantStale(t *testing.T, answer *harness.Response, want ...string) *harness.Response {
	t.Helper()
	var body struct {
		Extensions struct {
			Stale []struct {
				Path []any
				Age  *float64
			}
		}
	}
	if err := json.Unmarshal([]byte(answer.Body), &body); err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, stale := range body.Extensions.Stale {
		got = append(got, strings.Join(strings.Fields(fmt.Sprintln(stale.Path...)), "."))
		if stale.Age == nil || *stale.Age < 0 || *stale.Age > 60 {
			t.Errorf("got %s\nwant an age of up to 60 seconds", answer.Body)
		}
	}
	if slices.Sort(got); !slices.Equal(got, want) {
		t.Errorf("got %s\nwant the stale paths %q", answer.Body, want)
	}
	return answer
}

func TestTheLastGoodValueOutlastsAServerFault(t *testing.T) {
	overBoth(t, func(t *testing.T, s *service) {
		s.on("Get", harness.JSON(`{"id":"older"}`), harness.JSON(anItem))
		g := s.start(staleSchema, oneAttempt)
		wantStale(t, g.Query(t, readItem)).Want(`{"item":{"id":"older"}}`)
		wantStale(t, g.Query(t, readItem)).Want(gotItem)
		for _, fault := range []harness.Reply{harness.Fail(codes.Unavailable, ""), harness.Fail(codes.Internal, ""), harness.Drop()} {
			s.on("Get", fault)
			wantStale(t, g.Query(t, `{ alias: item { id } }`), "alias").Want(`{"alias":{"id":"1"}}`)
		}
	})
}

func TestAStaleValueOutlastsAnOpenBreaker(t *testing.T) {
	overBoth(t, func(t *testing.T, s *service) {
		s.on("Get", harness.JSON(anItem), harness.Fail(codes.Internal, ""))
		g := s.start(staleSchema, touchy)
		g.Query(t, readItem).Want(gotItem)
		for range 4 {
			wantStale(t, g.Query(t, readItem), "item").Want(gotItem)
		}
		s.TakeCalls(t, 3)
	})
}

func TestOnlyAFieldThatAsksIsServedStale(t *testing.T) {
	overBoth(t, func(t *testing.T, s *service) {
		const both = `{ item { id } fresh { id } }`
		s.on("Get", harness.JSON(anItem))
		g := s.start(staleSchema, oneAttempt)
		g.Query(t, both).Want(`{"item":{"id":"1"},"fresh":{"id":"1"}}`)
		s.on("Get", harness.Fail(codes.Internal, ""))
		wantStale(t, g.Query(t, both), "item").Want(`{"item":{"id":"1"},"fresh":null}`, internal)
	})
}

func TestEachStalePositionIsNamed(t *testing.T) {
	overBoth(t, func(t *testing.T, s *service) {
		s.on("List", itemList(2), harness.JSON(`{"items":[{"id":"1"},{"id":"new"},{"id":"1"}]}`))
		s.on("Get", harness.JSON(anItem))
		g := s.start(staleSchema, oneAttempt)
		g.Query(t, readOwners)
		s.on("Get", harness.Fail(codes.Internal, ""))
		wantStale(t, g.Query(t, readOwners), "items.0.owner", "items.2.owner").
			Want(`{"items":[{"owner":{"id":"1"}},{"owner":null},{"owner":{"id":"1"}}]}`, `{"path":["items",1,"owner"]}`)
	})
}

func TestABatchIsServedStale(t *testing.T) {
	overBoth(t, func(t *testing.T, s *service) {
		s.on("List", itemList(2))
		s.on("Batch", harness.Func(echoKeys), harness.Fail(codes.Internal, ""))
		g := s.start(staleSchema, oneAttempt)
		wantStale(t, g.Query(t, batchQuery)).Want(joined(named("0"), named("1")))
		wantStale(t, g.Query(t, batchQuery), "items.0.to", "items.1.to").Want(joined(named("0"), named("1")))
	})
}

func TestAStaleValueHasFieldsThatWereNotAskedForBefore(t *testing.T) {
	overBoth(t, func(t *testing.T, s *service) {
		s.on("Get", harness.JSON(`{"id":"1","name":"one"}`), harness.Fail(codes.Internal, ""))
		g := s.start(staleSchema, oneAttempt)
		g.Query(t, readItem).Want(gotItem)
		wantStale(t, g.Query(t, `{ item { name } }`), "item").Want(`{"item":{"name":"one"}}`)
	})
}

func TestACallerFaultEvictsTheStaleValue(t *testing.T) {
	overBoth(t, func(t *testing.T, s *service) {
		g := s.start(staleSchema, oneAttempt)
		for code, name := range map[codes.Code]string{codes.PermissionDenied: "PERMISSION_DENIED", codes.NotFound: "NOT_FOUND"} {
			s.on("Get", harness.JSON(anItem), harness.Fail(code, ""), harness.Fail(codes.Internal, ""))
			g.Query(t, readItem).Want(gotItem)
			wantStale(t, g.Query(t, readItem)).Want(noItem, `{"code":"`+name+`"}`)
			wantStale(t, g.Query(t, readItem)).Want(noItem, internal)
		}
	})
}

func TestAStaleValueExpires(t *testing.T) {
	overBoth(t, func(t *testing.T, s *service) {
		s.on("Get", harness.JSON(anItem), after(100*time.Millisecond, harness.Fail(codes.Internal, "")))
		g := s.start(staleSchema, oneAttempt)
		g.Query(t, `{ item: brief { id } }`).Want(gotItem)
		wantStale(t, g.Query(t, `{ item: brief { id } }`)).Want(noItem, internal)
	})
}

func TestOneUserNeverGetsAnothersStaleValue(t *testing.T) {
	overBoth(t, func(t *testing.T, s *service) {
		const mine = `{ item: mine { id } }`
		g := s.start(staleSchema, oneAttempt, "headers: {forward: [authorization, x-tenant]}")
		s.on("Get", harness.JSON(anItem))
		g.Query(t, readItem, "Authorization", "user-1", "X-Tenant", "a").Want(gotItem)
		g.Query(t, mine, "X-User", "user-1").Want(gotItem)

		s.on("Get", harness.Fail(codes.Internal, ""))
		for _, headers := range [][]string{
			{"Authorization", "user-2", "X-Tenant", "a"},
			{"Authorization", "user-1", "X-Tenant", "b"},
			{"Authorization", "user-1", "X-Tenant", "a", "X-Tenant", "b"},
			{"Authorization", "a", "X-Tenant", "user-1"},
			{"Authorization", "user-1x-tenanta"},
			{"Authorization", "user-1"},
			{},
		} {
			g.Query(t, readItem, headers...).Want(noItem, internal)
		}
		g.Query(t, `{ item(id: "2") { id } }`, "Authorization", "user-1", "X-Tenant", "a").Want(noItem, internal)
		g.Query(t, mine, "X-User", "user-2").Want(noItem, internal)

		// Neither the trace nor a header that stays behind is part of the key.
		wantStale(t, g.Query(t, mine, "X-User", "user-1"), "item").Want(gotItem)
		wantStale(t, g.Query(t, readItem, "Authorization", "user-1", "X-Tenant", "a", "X-Unsent", "1",
			"Traceparent", "00-4bf92f3577b34da6a3ce929d0e0e4736-00f067aa0ba902b7-01", "Tracestate", "a=b"), "item").Want(gotItem)
	})
}

func TestAWriteIsNeverServedStale(t *testing.T) {
	overBoth(t, func(t *testing.T, s *service) {
		s.on("Put", harness.JSON(anItem), harness.Fail(codes.Internal, ""))
		g := s.start(itemSchema, "policy: {stale: {max_age: 1m}}")
		g.Query(t, writeItem).Want(`{"put":{"id":"1"}}`)
		wantStale(t, g.Query(t, writeItem)).Want(`{"put":null}`, internal)
	})
}

func TestStaleValuesAreBoundedInBytes(t *testing.T) {
	overBoth(t, func(t *testing.T, s *service) {
		const items, room = 40, 10
		s.on("List", itemList(items))
		s.on("Get", harness.JSON(`{"id":"1","name":"`+strings.Repeat("n", 10_000)+`"}`))
		p := s.project(staleSchema, "policy: {retry: {attempts: 1}, breaker: {enabled: false}}")
		p.Config += fmt.Sprintf("limits: {stale_size: %d}", room*10_000)
		g := harness.Start(t, p)
		wantEqual(t, "errors", len(g.Query(t, readOwners).Errors), 0)
		s.on("Get", harness.Fail(codes.Internal, ""))
		var kept int
		harness.Await(t, "the excess to be evicted", func() bool {
			kept = items - len(g.Query(t, readOwners).Errors)
			return kept <= room
		})
		if kept == 0 {
			t.Error("nothing was kept")
		}
	})
}
