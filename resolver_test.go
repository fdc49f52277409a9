package breakwater_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/breakwater-graphql/breakwater"
	"github.com/breakwater-graphql/breakwater/e2e/harness"
	"github.com/breakwater-graphql/breakwater/errmap"
)

type numbers = []breakwater.Result[int]

const doubleSchema = `
type Query {
  items: [Item!] @go(resolver: "items")
  double(n: Int!): Int @go(resolver: "double", input: "$args.n")
  hasty: Int @go(resolver: "double", input: 1, policy: {timeout: "20ms"})
}
type Item { double: Int @go(resolver: "double", input: "$parent.n", max: 3, nullOn: [NOT_FOUND]) }
type Mutation { double(n: Int!): Int @go(resolver: "double", input: "$args.n") }`

func loadDouble(t *testing.T, config string, double func(context.Context, []int) (numbers, error)) (project, *harness.Gateway) {
	t.Helper()
	items := func(context.Context, []struct{}) ([]breakwater.Result[[]map[string]any], error) {
		return []breakwater.Result[[]map[string]any]{{Value: []map[string]any{{"n": 1}, {"n": 2}, {"n": 1}, {}, {"n": 3}, {"n": 4}, {"n": "x"}}}}, nil
	}
	p := load(t, harness.Project{Config: config, Schema: doubleSchema}, breakwater.Options{
		Development: true,
		Resolvers:   map[string]breakwater.Resolver{"items": breakwater.Batch(items), "double": breakwater.Batch(double)},
	})
	server := httptest.NewServer(p)
	t.Cleanup(server.Close)
	return p, harness.ClientOf(server)
}

func TestResolverBatchesAndFailsByItem(t *testing.T) {
	var mu sync.Mutex
	var calls []string
	_, client := loadDouble(t, "", func(_ context.Context, inputs []int) (results numbers, _ error) {
		mu.Lock()
		defer mu.Unlock()
		calls = append(calls, fmt.Sprint(inputs))
		failures := map[int]error{
			2: fmt.Errorf("wrapped: %w", errmap.Invalid("TOO_EVEN", "2 is even", errmap.Violation{Field: "n", Message: "is even"})),
			3: errors.New("pq: password"),
			4: errmap.New(errmap.NotFound, "gone"),
		}
		for _, n := range inputs {
			results = append(results, breakwater.Result[int]{Value: 2 * n, Err: failures[n]})
		}
		return results, nil
	})
	response := client.Query(t, "{ items { d: double } }")
	response.Want(`{"items": [{"d": 2}, {"d": null}, {"d": 2}, {"d": null}, {"d": null}, {"d": null}, {"d": null}]}`,
		`{"path": ["items", 1, "d"], "code": "TOO_EVEN", "message": "2 is even", "violations": [{"field": "n", "message": "is even"}]}`,
		`{"path": ["items", 4, "d"], "code": "INTERNAL", "upstream": "double"}`,
		`{"path": ["items", 6, "d"], "code": "INTERNAL"}`)
	if slices.Sort(calls); fmt.Sprint(calls) != "[[1 2 3] [4]]" || strings.Contains(response.Body, "pq:") {
		t.Errorf("made the calls %v, and answered %s", calls, response.Body)
	}
}

func TestResolverFailures(t *testing.T) {
	down := errmap.New(errmap.Unavailable, "try later")
	for name, c := range map[string]struct {
		query, want string
		calls       int32
		fail        func() error
	}{
		"retried":       {"query", `"code": "UNAVAILABLE", "message": "try later", "retryable": true`, 3, func() error { return down }},
		"write":         {"mutation", `"retryable": false, "outcomeUnknown": true`, 1, func() error { return down }},
		"hidden":        {"query", `"code": "INTERNAL"`, 1, func() error { return errors.New("private") }},
		"panic":         {"query", `"code": "INTERNAL"`, 1, func() error { panic("private") }},
		"Goexit":        {"query", `"code": "INTERNAL"`, 1, func() error { runtime.Goexit(); return nil }},
		"too few items": {"query", `"code": "INTERNAL"`, 1, func() error { return nil }},
	} {
		t.Run(name, func(t *testing.T) {
			var calls atomic.Int32
			_, client := loadDouble(t, "", func(context.Context, []int) (numbers, error) {
				calls.Add(1)
				return nil, c.fail()
			})
			response := client.Query(t, c.query+" { double(n: 1) }")
			response.Want(`{"double": null}`, `{"path": ["double"], "upstream": "double", `+c.want+`}`)
			if calls.Load() != c.calls || strings.Contains(response.Body, "private") {
				t.Errorf("made %d calls, want %d, and answered %s", calls.Load(), c.calls, response.Body)
			}
		})
	}
}

func TestResolverThatIgnoresItsContext(t *testing.T) {
	release, seen := make(chan struct{}), make(chan int, 1)
	_, client := loadDouble(t, "", func(_ context.Context, inputs []int) (numbers, error) {
		if inputs[0] == 1 {
			<-release
			seen <- inputs[0]
		}
		return numbers{{Value: 2 * inputs[0]}}, nil
	})
	client.Query(t, "{ hasty double(n: 5) }").Want(`{"hasty": null, "double": 10}`, `{"path": ["hasty"], "code": "DEADLINE_EXCEEDED"}`)
	client.Query(t, "{ double(n: 7) }").Want(`{"double": 14}`)
	if close(release); <-seen != 1 {
		t.Error("a later request changed the input")
	}
}

func TestResolverHasFaultsMetricsAndABreaker(t *testing.T) {
	const config = "admin: 127.0.0.1:0\npolicy: {breaker: {requests: 1, calls: 1, after: 0s, delay: 1h}}"
	p, client := loadDouble(t, config, func(context.Context, []int) (numbers, error) { return nil, errors.New("broken") })
	client.Query(t, "{ double(n: 1) }", "X-Fault", "double=PERMISSION_DENIED").Want(`{"double": null}`, `{"path": ["double"], "category": "PERMISSION_DENIED"}`)
	p.await("{ double(n: 1) }", `"UNAVAILABLE"`)
	p.reload(config)
	wantParts(t, p.do(http.MethodGet, "/dev/upstreams", ""), `"protocol":"Go"`, `"breaker":"open"`)
	metrics := httptest.NewRecorder()
	p.Admin().ServeHTTP(metrics, httptest.NewRequest(http.MethodGet, "/metrics", nil))
	wantParts(t, metrics.Body.String(), `breakwater_upstream_attempts_total{operation="double",outcome="INTERNAL",upstream="double"}`)
}

func TestSchemaWithResolversInAnotherProgram(t *testing.T) {
	path := harness.Project{Schema: doubleSchema}.Write(t)
	must(t, breakwater.Check(t.Context(), path, breakwater.Options{}))
	sdl, err := breakwater.PublicSchema(path, breakwater.Options{})
	if err != nil || strings.Contains(sdl, "@go") {
		t.Errorf("got %s, %v", sdl, err)
	}
	_, err = breakwater.Load(t.Context(), path, breakwater.Options{})
	wantParts(t, fmt.Sprint(err), "schema.graphql:3:", "has no Go resolvers")
	err = breakwater.Check(t.Context(), path, breakwater.Options{Resolvers: map[string]breakwater.Resolver{"item": {}}})
	wantParts(t, fmt.Sprint(err), `has no "items"; did you mean "item"?`)
}
