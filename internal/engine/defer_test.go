package engine_test

import (
	"context"
	"fmt"
	"maps"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/99designs/gqlgen/graphql"
	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/gqlerror"

	"github.com/breakwater-graphql/breakwater/errmap"
	"github.com/breakwater-graphql/breakwater/internal/engine"
	"github.com/breakwater-graphql/breakwater/internal/value"
)

// start begins an operation as a streaming transport does.
func start(ctx context.Context, t *testing.T, e *engine.Engine, query, onError string, variables map[string]any) func() *graphql.Response {
	t.Helper()
	opCtx, errs := e.CreateOperationContext(ctx, &graphql.RawParams{
		Query: query, Variables: variables,
		Extensions: map[string]any{engine.StreamsKey: engine.Streams{Deferred: true, Events: true}, engine.OnErrorKey: value.NewDoc().String(onError)},
	})
	if errs != nil {
		t.Fatal(errs)
	}
	next, ctx := e.DispatchOperation(ctx, opCtx)
	return func() *graphql.Response { return next(ctx) }
}

// client puts responses together, and holds them to the rules of the protocol.
type client struct {
	t       *testing.T
	data    any
	errors  []string
	pending map[string]bool
	patches int
}

func (c *client) read(r *graphql.Response) {
	if r.Data != nil {
		c.data = decode(c.t, string(r.Data))
	}
	c.note(r.Errors)
	update, _ := r.Extensions[engine.UpdateKey].(*engine.Update)
	if update == nil {
		return
	}
	for _, f := range update.Pending {
		c.pending[f.ID] = true
	}
	for _, patch := range update.Patches {
		object := c.at(patch.Path)
		for key, member := range decode(c.t, string(patch.Data)).(map[string]any) {
			if _, twice := object[key]; twice || !c.pending[patch.Fragment.ID] {
				c.t.Fatalf("%v.%s came twice, or for a fragment that is not pending", patch.Path, key)
			}
			object[key] = member
		}
		c.note(patch.Errors)
		c.patches++
	}
	for _, done := range update.Completed {
		if !c.pending[done.Fragment.ID] {
			c.t.Fatalf("fragment %q was not pending", done.Fragment.ID)
		}
		delete(c.pending, done.Fragment.ID)
		c.note(done.Errors)
	}
	if *r.HasNext != (len(c.pending) > 0) {
		c.t.Fatalf("hasNext is %v with %v pending", *r.HasNext, slices.Collect(maps.Keys(c.pending)))
	}
}

func (c *client) note(errs gqlerror.List) {
	c.errors = append(c.errors, codes(&graphql.Response{Errors: errs})...)
}

func (c *client) at(path ast.Path) map[string]any {
	v := c.data
	for _, step := range path {
		if index, ok := step.(ast.PathIndex); ok {
			v = v.([]any)[index]
		} else {
			v = v.(map[string]any)[string(step.(ast.PathName))]
		}
	}
	return v.(map[string]any)
}

func (c *client) readAll(next func() *graphql.Response) *client {
	c.pending = map[string]bool{}
	for r := next(); r != nil; r = next() {
		c.read(r)
	}
	if len(c.pending) > 0 {
		c.t.Fatalf("%v never completed", c.pending)
	}
	slices.Sort(c.errors)
	return c
}

// With no null moving up, deferring changes only when fields come. With nulls
// moving, the responses must still fit together.
func TestDeferredFieldsAddUpToTheWhole(t *testing.T) {
	s, patches := load(t, zoo), 0
	for seed := range uint64(600) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			random := rand.New(rand.NewPCG(seed, 1))
			query := (&queryMaker{Rand: random, schema: s.Public, defers: true}).operation()
			variables := map[string]any{"a": random.IntN(2) == 0, "b": random.IntN(2) == 0, "n": 1}
			e := newEngine(s, randomBackend(t, s, seed), roomy)
			plain := strings.NewReplacer(" @defer(if: $a)", " @defer(if: false)", " @defer", " @defer(if: false)").Replace(query)
			if !strings.Contains(plain, "$a)") {
				plain = strings.NewReplacer("$a: Boolean!, ", "", "($a: Boolean!)", "").Replace(plain)
			}
			want := (&client{t: t}).readAll(start(t.Context(), t, e, plain, "NULL", variables))
			got := (&client{t: t}).readAll(start(t.Context(), t, e, query, "NULL", variables))
			if !reflect.DeepEqual(got.data, want.data) || !slices.Equal(got.errors, want.errors) || want.patches > 0 {
				t.Fatalf("%s\n got %s %v\nwant %s %v", query, encode(got.data), got.errors, encode(want.data), want.errors)
			}
			patches += got.patches + (&client{t: t}).readAll(start(t.Context(), t, e, query, "PROPAGATE", variables)).patches
		})
	}
	if patches < 300 {
		t.Errorf("only %d patches were sent", patches)
	}
}

const parts = `
type Query { slow: Int @call  quick: Int @call  must: Int! @call }
type Mutation { quick: Int @call  must: Int @call }
type Subscription { ticks: Tick @call }
type Tick { n: Int  must: Int @call }`

func partsBackend(release chan struct{}) backend {
	return func(field, _, _ string) (string, *errmap.Error) {
		switch _, name, _ := strings.Cut(field, "."); name {
		case "slow":
			<-release
		case "must":
			return "", errmap.New(errmap.NotFound, "gone")
		case "ticks":
			return `[{"n":1},{"n":2}]`, nil
		}
		return "1", nil
	}
}

func TestASlowFragmentHoldsUpNoOther(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		release := make(chan struct{})
		next := start(t.Context(), t, newEngine(load(t, parts), partsBackend(release), roomy), `{ ... @defer { slow } ... @defer { must } quick }`, "PROPAGATE", nil)
		c := &client{t: t, pending: map[string]bool{}}
		c.read(next())
		c.read(next())
		if encode(c.data) != `{"quick":1}` || !slices.Equal(c.errors, []string{"must NOT_FOUND"}) {
			t.Errorf("got %s %v", encode(c.data), c.errors)
		}
		close(release)
		if c.read(next()); encode(c.data) != `{"quick":1,"slow":1}` || next() != nil {
			t.Errorf("got %s", encode(c.data))
		}
	})
}

func TestOnError(t *testing.T) {
	e := newEngine(load(t, parts), partsBackend(nil), roomy)
	for _, c := range []struct{ onError, query, want string }{
		{"PROPAGATE", `{ quick a: must b: must }`, `null [a NOT_FOUND b NOT_FOUND]`},
		{"NULL", `{ quick must }`, `{"quick":1,"must":null} [must NOT_FOUND]`},
		{"HALT", `{ quick ... @defer { a: must b: must } }`, `null [a NOT_FOUND]`},
		{"HALT", `mutation { a: must b: must }`, `null [a NOT_FOUND]`},
		{"HALT", `{ quick }`, `{"quick":1} []`},
	} {
		r := start(t.Context(), t, e, c.query, c.onError, nil)()
		if got := fmt.Sprintf("%s %v", r.Data, codes(r)); got != c.want {
			t.Errorf("%s under %s: got %s", c.query, c.onError, got)
		}
	}
}

func TestASubscriptionJoinsEachEventAndEndsWithItsFailure(t *testing.T) {
	next := start(t.Context(), t, newEngine(load(t, parts), partsBackend(nil), roomy), `subscription { t: ticks { n must } }`, "PROPAGATE", nil)
	for _, want := range []string{`{"t":{"n":1,"must":null}} [t.must NOT_FOUND]`, `{"t":{"n":2,"must":null}} [t.must NOT_FOUND]`, ` [t UNAVAILABLE]`} {
		r := next()
		if got := fmt.Sprintf("%s %v", r.Data, codes(r)); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
	if next() != nil {
		t.Error("it did not end")
	}
}
