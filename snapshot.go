package breakwater

import (
	"context"
	"errors"
	"net/http"
	"sync/atomic"

	"github.com/99designs/gqlgen/graphql"

	"github.com/breakwater-graphql/breakwater/internal/config"
	"github.com/breakwater-graphql/breakwater/internal/console"
	"github.com/breakwater-graphql/breakwater/internal/engine"
	"github.com/breakwater-graphql/breakwater/internal/persisted"
	"github.com/breakwater-graphql/breakwater/internal/problem"
	"github.com/breakwater-graphql/breakwater/internal/server"
	"github.com/breakwater-graphql/breakwater/resolvers"
)

// snapshot is everything that is built from the files. It never changes, and a
// request keeps the one that it began with.
type snapshot struct {
	files
	upstreams map[string]*upstream
	clients   clients
	// endStreams closes its sockets and subscriptions, which would otherwise keep it for ever.
	endStreams context.CancelFunc
	// These are nil if the schema could not be read.
	resolvers *resolvers.Set
	// executor is for consumers, whose operations need no manifest.
	executor graphql.GraphExecutor
	handler  http.Handler
	admin    http.Handler // nil too unless the config asks for it

	// users counts the requests under way, and one more until the snapshot is
	// replaced. At zero, where it then stays, idle is closed.
	users    atomic.Int64
	idle     chan struct{}
	replaced chan struct{}
}

// newSnapshot holds the upstreams' connections open until [snapshot.disconnect].
func (g *Gateway) newSnapshot(f files, upstreams map[string]*upstream, problems *problem.List) *snapshot {
	s := &snapshot{files: f, upstreams: upstreams, idle: make(chan struct{}), replaced: make(chan struct{})}
	s.users.Store(1)
	var streaming context.Context
	streaming, s.endStreams = context.WithCancel(g.streaming)
	s.clients = newClients(f.config, g.current.Load(), g.log, problems)
	services := map[string]*resolvers.Upstream{}
	for name, u := range upstreams {
		u.link.holders.Add(1)
		services[name] = &u.Upstream
	}
	if f.schema == nil {
		return s
	}
	var found problem.List
	s.resolvers, found = resolvers.Bind(f.schema, resolvers.Options{
		Upstreams:   services,
		FieldPolicy: fieldPolicy,
		MaxCalls:    f.config.Limits.Calls,
		MaxTransfer: int(f.config.Limits.TransferSize),
		Stale:       g.stale,
		Telemetry:   g.telemetry,
	})
	*problems = append(*problems, found...)

	executor := engine.New(s.schema, s.resolvers, engineLimits(s.config), g.log)
	for name, operation := range f.operations {
		for _, fault := range executor.CheckOperation(operation) {
			at := problem.Position{File: f.config.Consumers[name].Operation}
			if fault.Locations != nil {
				at.Line, at.Column = fault.Locations[0].Line, fault.Locations[0].Column
			}
			problems.Addf(at, "%s", fault.Message)
		}
	}
	if s.executor = executor; g.lab != nil {
		s.executor = g.lab.Executor(executor)
	}
	handler := server.New(g.serverOptions(streaming, s, executor))
	if s.handler = handler; f.config.Admin != "" {
		s.admin = handler.Admin(s.resolvers.Status, g.options.Profiler)
	}
	return s
}

func (g *Gateway) serverOptions(streaming context.Context, s *snapshot, bare *engine.Engine) server.Options {
	limits := s.config.Limits
	executor := persisted.Executor(bare, persisted.Options{
		Automatic:   s.config.PersistedQueries.Automatic,
		Manifest:    s.clients.manifest,
		OnlyTrusted: s.clients.manifest != nil && !g.options.Development, // where new documents are written
	})
	options := server.Options{
		Executor:      executor,
		Pages:         console.New(console.Options{Query: s.firstQuery, Development: g.options.Development, NotFound: http.HandlerFunc(server.NotFound)}),
		PartialStatus: s.config.PartialStatus,
		Compression:   s.config.Compression,
		Origins:       server.Origins{Allowed: s.config.CORS.Origins, Local: g.options.Development},
		JWT:           s.clients.jwt,
		Streams: server.Streams{
			Life: streaming, Max: limits.Streams, PerSocket: limits.SocketOperations, InitTimeout: limits.HeaderTimeout, WriteTimeout: limits.WriteTimeout,
		},
		MaxBodySize: int(limits.BodySize),
		BodyTimeout: limits.BodyTimeout,
		Concurrency: limits.Concurrency,
		Traffic:     &g.traffic,
		Telemetry:   g.telemetry,
	}
	if !g.options.Development { // where a drill would use it up
		options.RateLimit = s.clients.rateLimit
	}
	if !s.config.GraphiQL.Enabled {
		options.Pages = http.HandlerFunc(server.NotFound)
	}
	if jwt := s.config.Auth.JWT; jwt != nil {
		options.Streams.TokenHeader = jwt.Header
	}
	if timeout := writeTimeout(limits); timeout != writeTimeout(g.initial.Limits) {
		options.WriteTimeout = timeout
	}
	if g.lab != nil {
		options.Executor, options.Development = g.lab.Executor(executor), g.lab.Middleware
	}
	for _, u := range s.upstreams {
		if u.Return != nil {
			options.ReturnHeaders, options.ExposedHeaders = resolvers.ReturnHeaders, append(options.ExposedHeaders, u.Return...)
		}
	}
	return options
}

func engineLimits(c *config.Config) engine.Limits {
	l := c.Limits
	return engine.Limits{
		NoIntrospection: !c.Introspection,
		Timeout:         l.RequestTimeout,
		Tokens:          l.Tokens,
		Depth:           l.Depth,
		Fragments:       l.Fragments,
		Aliases:         l.Aliases,
		PlanSize:        l.PlanSize,
		Objects:         l.Objects,
		Calls:           l.Calls,
		ResponseSize:    int(l.ResponseSize),
	}
}

// enterLatest must be followed by leave.
func enterLatest(latest *atomic.Pointer[snapshot]) *snapshot {
	s := latest.Load()
	for !s.enter() { // it has just been replaced
		s = latest.Load()
	}
	return s
}

// enter must be followed by leave, unless it fails because the snapshot is idle.
func (s *snapshot) enter() bool {
	for n := s.users.Load(); n > 0; n = s.users.Load() {
		if s.users.CompareAndSwap(n, n+1) {
			return true
		}
	}
	return false
}

func (s *snapshot) leave() {
	if s.users.Add(-1) == 0 {
		close(s.idle)
	}
}

// disconnect closes the connections that no other snapshot holds.
func (s *snapshot) disconnect() error {
	s.endStreams()
	var errs []error
	for _, u := range s.upstreams {
		errs = append(errs, u.link.release())
	}
	return errors.Join(errs...)
}
