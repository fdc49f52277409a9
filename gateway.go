// Package breakwater is a GraphQL gateway over gRPC and REST services, in which
// a failing service nulls only its own fields and explains itself in one shape.
//
// [Load] turns a gateway.yaml into a [Gateway], which is an http.Handler.
package breakwater

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"net/http"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"github.com/99designs/gqlgen/graphql"

	"github.com/breakwater-graphql/breakwater/internal/config"
	"github.com/breakwater-graphql/breakwater/internal/console"
	"github.com/breakwater-graphql/breakwater/internal/engine"
	"github.com/breakwater-graphql/breakwater/internal/lab"
	"github.com/breakwater-graphql/breakwater/internal/problem"
	"github.com/breakwater-graphql/breakwater/internal/server"
	"github.com/breakwater-graphql/breakwater/internal/telemetry"
	"github.com/breakwater-graphql/breakwater/resolvers"
	"github.com/breakwater-graphql/breakwater/schema"
)

// Options are what a config file cannot say. The zero value is ready to use.
type Options struct {
	// Logger defaults to slog.Default().
	Logger *slog.Logger
	// LookupEnv gives the values of ${NAME}. It defaults to os.LookupEnv.
	LookupEnv func(name string) (string, bool)
	// Development lets any client inject faults and read the private causes of
	// errors. It must be off in production.
	Development bool
	// Profiler, if set, serves /debug/pprof/ on the config's `admin`. This package
	// does not import net/http/pprof, which would also publish it on the default mux.
	Profiler http.Handler
}

// Gateway serves GraphQL at /graphql, GraphiQL at /, /healthz and /readyz.
type Gateway struct {
	config    *config.Config
	schema    *schema.Schema
	lab       *lab.Lab // nil outside development
	stale     *resolvers.StaleStore
	log       *slog.Logger
	telemetry *telemetry.Telemetry
	handler   *server.Handler
	admin     http.Handler // nil unless the config asks for it

	// engine is an immutable snapshot. A request keeps the one it began with.
	engine atomic.Pointer[engine.Engine]
	// mu is held while upstreams is replaced and a new snapshot built from it.
	mu        sync.Mutex
	upstreams map[string]*resolvers.Upstream

	stop     context.CancelFunc
	watchers sync.WaitGroup
}

// Load builds a gateway from the config file at path. Its error lists every
// problem in the config and the schema, one on each line. An upstream that is
// down is not a problem: its fields are UNAVAILABLE until it answers.
func Load(ctx context.Context, path string, options Options) (*Gateway, error) {
	g, unreflected, problems := build(ctx, path, options)
	if problems != nil {
		return nil, errors.Join(problems, g.Close())
	}
	for name, err := range unreflected {
		g.log.Warn("cannot read descriptors by reflection yet", "upstream", name, "cause", err)
	}
	g.watchDescriptors(ctx)
	return g, nil
}

// Check is [Load] without the gateway. An upstream that is read by reflection
// must answer, since its bindings cannot be checked otherwise.
func Check(ctx context.Context, path string, options Options) error {
	g, unreflected, problems := build(ctx, path, options)
	for name, err := range unreflected {
		problems.Addf(g.config.Position("upstreams", name, "url"),
			"cannot read %s by reflection: %v; start it with reflection on, or list its protos", name, err)
	}
	return errors.Join(problems.Err(), g.Close())
}

// PublicSchema returns the SDL that clients see. It contacts no upstream.
func PublicSchema(path string, options Options) (string, error) {
	_, s, problems := readFiles(path, options)
	if problems != nil {
		return "", problems
	}
	return s.SDL(), nil
}

// build goes as far as it can past a problem, to find the others. The gateway
// must be closed in any case.
func build(ctx context.Context, path string, options Options) (g *Gateway, unreflected map[string]error, problems problem.List) {
	g = &Gateway{stop: func() {}}
	if g.config, g.schema, problems = readFiles(path, options); g.config == nil {
		return g, nil, problems
	}
	var err error
	g.telemetry, err = telemetry.New(ctx, telemetry.Options{Log: cmp.Or(options.Logger, slog.Default()), Metrics: g.config.Admin != ""})
	if err != nil {
		problems.Addf(g.config.Position(), "%v", err)
		return g, nil, problems
	}
	g.log = g.telemetry.Log()
	g.stale = resolvers.NewStaleStore(int(g.config.Limits.StaleSize))
	if options.Development {
		g.lab = lab.New(g.upstreamStatus)
	}
	unreflected = g.connect(ctx, &problems)
	if g.schema != nil {
		problems = append(problems, g.rebuild()...)
	}

	var query []byte
	if file := g.config.GraphiQL.Query; file != "" && problems == nil {
		if query, err = os.ReadFile(file); err != nil {
			problems.Addf(g.config.Position("graphiql", "query"), "%v", err)
		}
	}
	var development, returnHeaders func(http.Handler) http.Handler
	for _, u := range g.upstreams {
		if u.Return != nil {
			returnHeaders = resolvers.ReturnHeaders
		}
	}
	if g.lab != nil {
		development = g.lab.Middleware
	}
	g.handler = server.New(server.Options{
		Executor:      g.executor,
		Development:   development,
		ReturnHeaders: returnHeaders,
		Pages:         console.New(console.Options{Query: string(query), Development: options.Development, NotFound: http.HandlerFunc(server.NotFound)}),
		MaxBodySize:   int(g.config.Limits.BodySize),
		BodyTimeout:   g.config.Limits.BodyTimeout,
		Concurrency:   g.config.Limits.Concurrency,
		Telemetry:     g.telemetry,
	})
	if g.config.Admin != "" {
		g.admin = g.handler.Admin(g.upstreamStatus, options.Profiler)
	}
	return g, unreflected, problems
}

func (g *Gateway) executor() graphql.GraphExecutor {
	if g.lab != nil {
		return g.lab.Executor(g.engine.Load())
	}
	return g.engine.Load()
}

// rebuild swaps in a snapshot of the schema and the upstreams as they are now.
func (g *Gateway) rebuild() problem.List {
	set, problems := resolvers.Bind(g.schema, resolvers.Options{
		Upstreams:   g.upstreams,
		FieldPolicy: fieldPolicy,
		MaxCalls:    g.config.Limits.Calls,
		MaxTransfer: int(g.config.Limits.TransferSize),
		Stale:       g.stale,
		Telemetry:   g.telemetry,
	})
	if g.lab != nil {
		protocols := map[string]string{}
		for name, u := range g.upstreams {
			protocols[name] = u.Protocol()
		}
		g.lab.Describe(g.schema, protocols)
	}
	g.engine.Store(engine.New(g.schema, set, engineLimits(g.config.Limits), g.log))
	return problems
}

func engineLimits(l config.Limits) engine.Limits {
	return engine.Limits{
		Timeout:      l.RequestTimeout,
		Tokens:       l.Tokens,
		Depth:        l.Depth,
		Fragments:    l.Fragments,
		Aliases:      l.Aliases,
		PlanSize:     l.PlanSize,
		Objects:      l.Objects,
		Calls:        l.Calls,
		ResponseSize: int(l.ResponseSize),
	}
}

func (g *Gateway) ServeHTTP(w http.ResponseWriter, r *http.Request) { g.handler.ServeHTTP(w, r) }

// flushTimeout is how long a collector that is down can hold up the exit.
const flushTimeout = 3 * time.Second

// Close drops the connections to the upstreams, fails any call under way, and
// flushes telemetry.
func (g *Gateway) Close() error {
	g.stop()
	g.watchers.Wait()
	var errs []error
	for _, u := range g.upstreams {
		if u.REST != nil {
			errs = append(errs, u.REST.Close())
		}
		if u.GRPC != nil {
			errs = append(errs, u.GRPC.Close())
		}
	}
	if g.telemetry != nil {
		ctx, cancel := context.WithTimeout(context.Background(), flushTimeout)
		defer cancel()
		if err := g.telemetry.Shutdown(ctx); err != nil { // no request was harmed, so Close has not failed
			g.log.Warn("cannot export spans", "cause", err)
		}
	}
	return errors.Join(errs...)
}
