// Package breakwater is a GraphQL gateway over gRPC, REST and GraphQL services and
// Kafka topics, in which a failing service nulls only its own fields and explains
// itself in one shape.
//
// [Load] turns a gateway.yaml into a [Gateway], which is an http.Handler.
// [Batch] adds fields that are resolved in Go.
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

	"github.com/breakwater-graphql/breakwater/internal/config"
	"github.com/breakwater-graphql/breakwater/internal/lab"
	"github.com/breakwater-graphql/breakwater/internal/problem"
	"github.com/breakwater-graphql/breakwater/internal/server"
	"github.com/breakwater-graphql/breakwater/internal/telemetry"
	"github.com/breakwater-graphql/breakwater/policy"
	"github.com/breakwater-graphql/breakwater/resolvers"
)

// Options are what a config file cannot say. The zero value is ready to use.
type Options struct {
	// Logger defaults to slog.Default().
	Logger *slog.Logger
	// LookupEnv gives the values of ${NAME}. It defaults to os.LookupEnv.
	LookupEnv func(name string) (string, bool)
	// Resolvers are those that the schema's @go directives name.
	Resolvers map[string]Resolver
	// Watch calls [Gateway.Reload] whenever the config, or a file that it leads
	// to, is saved.
	Watch bool
	// Development lets any client inject faults and read the private causes of
	// errors. It must be off in production.
	Development bool
	// Profiler, if set, serves /debug/pprof/ on the config's `admin`. This package
	// does not import net/http/pprof, which would also publish it on the default mux.
	Profiler http.Handler

	// skipResolvers lets a program check a schema whose resolvers are in another.
	skipResolvers bool
}

func (o Options) withDefaults() Options {
	o.Logger = cmp.Or(o.Logger, slog.Default())
	if o.LookupEnv == nil {
		o.LookupEnv = os.LookupEnv
	}
	return o
}

// Gateway serves GraphQL at /graphql, GraphiQL at /, /healthz and /readyz.
type Gateway struct {
	options Options
	// initial is the config at start-up, which is the one that the listeners follow.
	initial *config.Config

	// These last through reloads.
	lab       *lab.Lab // nil outside development
	stale     *resolvers.StaleStore
	log       *slog.Logger
	telemetry *telemetry.Telemetry
	traffic   server.Traffic

	current atomic.Pointer[snapshot]
	// mu is held while the next snapshot is made. Requests never take it.
	mu             sync.Mutex
	stopReflecting context.CancelFunc

	// life ends at Close, which then waits for background.
	life       context.Context
	end        context.CancelFunc
	background sync.WaitGroup
	// streaming ends sooner, when the gateway stops serving.
	streaming  context.Context
	endStreams context.CancelFunc
}

// Load builds a gateway from the config file at path. Its error lists every
// problem in the config and the schema, one on each line. An upstream that is
// down is not a problem: its fields are UNAVAILABLE until it answers.
func Load(ctx context.Context, path string, options Options) (*Gateway, error) {
	options = options.withDefaults()
	var saved savedFiles
	if options.Watch { // first, so that an edit made during the build is noticed
		saved = surveyFiles(path, options)
	}
	g, problems := build(ctx, path, options)
	if problems != nil {
		return nil, errors.Join(problems, g.Close())
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	g.describeToLab(g.current.Load())
	g.watchDescriptors(g.current.Load())
	if options.Watch {
		g.background.Go(func() { g.watchFiles(saved) })
	}
	return g, nil
}

// Check is [Load] without the gateway. An upstream that is read by reflection
// must answer, since its bindings cannot be checked otherwise, and each document
// in the manifest of persisted queries must fit the schema. The names in @go
// directives are checked only if options has Resolvers.
func Check(ctx context.Context, path string, options Options) error {
	options.skipResolvers = options.Resolvers == nil
	g, problems := build(ctx, path, options.withDefaults())
	if s := g.current.Load(); s != nil {
		for name, u := range s.upstreams {
			if u.unreflected != nil {
				problems.Addf(s.config.Position("upstreams", name, "url"),
					"cannot read %s by reflection: %v; start it with reflection on, or list its protos", name, u.unreflected)
			}
		}
		s.checkManifest(ctx, &problems)
	}
	return errors.Join(problems.Err(), g.Close())
}

// PublicSchema returns the SDL that clients see. It contacts no upstream.
func PublicSchema(path string, options Options) (string, error) {
	s, err := ReadSchema(path, options)
	if err != nil {
		return "", err
	}
	return s.SDL(), nil
}

// build goes as far as it can past a problem, to find the others. The gateway
// must be closed in any case.
func build(ctx context.Context, path string, options Options) (*Gateway, problem.List) {
	f, problems := readFiles(path, options)
	g := &Gateway{options: options, initial: f.config, stopReflecting: func() {}}
	g.life, g.end = context.WithCancel(context.WithoutCancel(ctx))
	g.streaming, g.endStreams = context.WithCancel(g.life)
	if f.config == nil {
		return g, problems
	}
	var err error
	g.telemetry, err = telemetry.New(ctx, telemetry.Options{Log: options.Logger, Metrics: f.config.Admin != ""})
	if err != nil {
		problems.Addf(f.config.Position(), "%v", err)
		return g, problems
	}
	g.log = g.telemetry.Log()
	g.stale = resolvers.NewStaleStore(int(f.config.Limits.StaleSize))
	if options.Development {
		g.lab = lab.New(g.upstreamStatus)
	}
	g.current.Store(g.newSnapshot(f, g.connect(ctx, f, nil, &problems), &problems))
	return g, problems
}

// ServeHTTP answers with the config and the schema as they are when it is
// called, whatever is reloaded meanwhile.
func (g *Gateway) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s := enterLatest(&g.current)
	defer s.leave()
	s.handler.ServeHTTP(w, r)
}

func (g *Gateway) upstreamStatus() []policy.Status { return g.current.Load().resolvers.Status() }

// flushTimeout is how long a collector that is down can hold up the exit.
const flushTimeout = 3 * time.Second

// Close drops the connections to the upstreams, fails any call under way, and
// flushes telemetry.
func (g *Gateway) Close() error {
	g.end()
	g.mu.Lock() // waits out a reload; none begins from now on
	s := g.current.Load()
	g.mu.Unlock()
	g.background.Wait()
	var err error
	if s != nil {
		err = s.disconnect()
	}
	if g.telemetry != nil {
		ctx, cancel := context.WithTimeout(context.Background(), flushTimeout)
		defer cancel()
		if err := g.telemetry.Shutdown(ctx); err != nil { // no request was harmed, so Close has not failed
			g.log.Warn("cannot export spans", "cause", err)
		}
	}
	return err
}
