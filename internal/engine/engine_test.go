package engine_test

import (
	"context"
	"encoding/json"
	"log/slog"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/99designs/gqlgen/graphql"
	"github.com/vektah/gqlparser/v2/ast"

	"github.com/breakwater-graphql/breakwater/errmap"
	"github.com/breakwater-graphql/breakwater/internal/engine"
	"github.com/breakwater-graphql/breakwater/internal/value"
	"github.com/breakwater-graphql/breakwater/schema"
)

var roomy = engine.Limits{
	Timeout: time.Minute, Tokens: 100_000, Depth: 64, Fragments: 2000, Aliases: 1000,
	PlanSize: 30_000, Objects: 250_000, Calls: 2000, ResponseSize: 32 << 20,
}

// backend answers each input of a bound field with JSON, or with a failure.
type backend func(field, parent, args string) (string, *errmap.Error)

func (b backend) Open(context.Context, http.Header) engine.Session { return b }
func (backend) Close()                                             {}

// Subscribe gives the items of the field's list as events, and then fails.
func (b backend) Subscribe(_ context.Context, _ http.Header, binding *schema.Binding, in engine.Input) engine.Stream {
	results := make([]engine.Result, 1)
	b.Resolve(context.Background(), binding, []engine.Input{in}, results)
	return &stream{slices.Collect(results[0].Value.Items())}
}

type stream struct{ events []value.Value }

func (*stream) Close() {}

func (s *stream) Next() (event engine.Event, more bool) {
	if len(s.events) == 0 {
		event.Err = errmap.New(errmap.Unavailable, "gone")
		return event, false
	}
	event.Value, s.events = s.events[0], s.events[1:]
	return event, true
}

func (b backend) Resolve(_ context.Context, binding *schema.Binding, inputs []engine.Input, results []engine.Result) {
	for i, in := range inputs {
		text, failure := b(binding.Name(), in.Parent.String(), in.Args.String())
		if results[i].Err = failure; failure == nil {
			var err error
			if results[i].Value, err = value.NewDoc().AddJSON(text); err != nil {
				panic(err)
			}
		}
	}
}

// load compiles a schema in which @call stands for any binding.
func load(t testing.TB, sdl string) *schema.Schema {
	t.Helper()
	s, problems := schema.Load(schema.Options{}, &ast.Source{Name: "schema.graphql", Input: strings.ReplaceAll(sdl, "@call", `@grpc(upstream: "up", method: "a.B/C")`)})
	if problems != nil {
		t.Fatal(problems)
	}
	return s
}

func newEngine(s *schema.Schema, b backend, limits engine.Limits) *engine.Engine {
	return engine.New(s, b, limits, slog.New(slog.DiscardHandler))
}

// run takes its variables as JSON, and decodes them as gqlgen's transports do.
func run(t testing.TB, e *engine.Engine, query, variables string) *graphql.Response {
	t.Helper()
	params := &graphql.RawParams{Query: query}
	if variables != "" {
		params.Variables, _ = decode(t, variables).(map[string]any)
	}
	opCtx, errs := e.CreateOperationContext(t.Context(), params)
	if errs != nil {
		return e.DispatchError(t.Context(), errs)
	}
	next, ctx := e.DispatchOperation(t.Context(), opCtx)
	return next(ctx)
}

func decode(t testing.TB, text string) (out any) {
	t.Helper()
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	if err := decoder.Decode(&out); err != nil {
		t.Fatalf("decoding %s: %v", text, err)
	}
	return out
}

// codes lists a response's errors as "path CODE".
func codes(r *graphql.Response) []string {
	var list []string
	for _, e := range r.Errors {
		code, _ := e.Extensions["code"].(string)
		list = append(list, strings.TrimSpace(e.Path.String()+" "+code))
	}
	return list
}
