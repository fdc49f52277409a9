// Package server is the gateway's HTTP side: routes, middleware, GraphQL
// transports, and a listener that stops without losing a request.
package server

import (
	"context"
	"net/http"
	"slices"
	"sync/atomic"
	"time"

	"github.com/99designs/gqlgen/graphql"
	"github.com/99designs/gqlgen/graphql/handler/transport"

	"github.com/breakwater-graphql/breakwater/errmap"
	"github.com/breakwater-graphql/breakwater/internal/auth"
	"github.com/breakwater-graphql/breakwater/internal/telemetry"
)

const graphQLPath = "/graphql"

// Options are what a handler serves.
type Options struct {
	Executor graphql.GraphExecutor
	// PartialStatus is that of a response with both data and errors.
	PartialStatus int
	// Compression gzips large responses for the clients that ask.
	Compression bool
	Origins     Origins
	// ExposedHeaders are those that pages on other sites may read.
	ExposedHeaders []string
	// JWT and RateLimit may be nil.
	JWT       *auth.JWT
	RateLimit *auth.RateLimit
	Streams   Streams
	// Pages serves the paths that are not the API's.
	Pages       http.Handler
	MaxBodySize int
	BodyTimeout time.Duration
	// WriteTimeout, unless zero, takes the place of the one in the server's [Settings].
	WriteTimeout time.Duration
	// Concurrency is how many requests may be in flight before more are shed.
	Concurrency int
	Traffic     *Traffic
	Telemetry   *telemetry.Telemetry
	// ReturnHeaders is the middleware for upstreams' headers.return, or nil.
	ReturnHeaders func(http.Handler) http.Handler
	// Development is the middleware that only `dev` and `demo` have, or nil.
	Development func(http.Handler) http.Handler
}

// Streams are the settings of sockets and subscriptions.
type Streams struct {
	// Life ends them all, in a way that makes their clients connect again.
	Life context.Context
	// Max bounds sockets and subscriptions together, and PerSocket the operations on one.
	Max, PerSocket            int
	InitTimeout, WriteTimeout time.Duration
	// TokenHeader may be sent in connection_init, beside Authorization.
	TokenHeader string
}

// Handler serves the gateway's public routes.
type Handler struct {
	options    Options
	transports []graphql.Transport
	root       http.Handler
}

// Traffic is the state that passes from a handler to the one that replaces it.
type Traffic struct {
	draining          atomic.Bool
	inFlight, streams atomic.Int64
}

type middleware func(next http.Handler) http.Handler

// New returns a handler.
func New(options Options) *Handler {
	h := &Handler{options: options}
	h.transports = []graphql.Transport{
		post{h},
		sockets{h},
		get{h},
		transport.Options{AllowedMethods: []string{http.MethodGet, http.MethodPost, http.MethodOptions}},
	}

	// A request meets these in order.
	h.root = chain(http.HandlerFunc(h.route),
		h.closeWhileDraining,
		h.limitWriteTime,
		h.limitBodyTime, // before any refusal, since net/http reads a body to discard it
		h.answerProbes,  // never shed, and not worth a trace
		h.observe,       // from here on there is a trace id, which every error needs
		h.allowOrigins,  // before any refusal, so that a page can read it
		h.shed,          // before anything is read or parsed
		h.preventCSRF,
		h.identify,
		h.limitRate,
		options.Development,
		options.ReturnHeaders,
		h.errorBoundary,
	)
	return h
}

func chain(last http.Handler, list ...middleware) http.Handler {
	for _, wrap := range slices.Backward(list) {
		if wrap != nil {
			last = wrap(last)
		}
	}
	return last
}

func (h *Handler) ServeHTTP(w http.ResponseWriter, r *http.Request) { h.root.ServeHTTP(w, r) }

func (h *Handler) route(w http.ResponseWriter, r *http.Request) {
	if r.URL.Path != graphQLPath {
		h.options.Pages.ServeHTTP(w, r)
		return
	}
	for _, t := range h.transports {
		if t.Supports(r) {
			t.Do(w, r, h.options.Executor)
			return
		}
	}
	w.Header().Set("Allow", "GET, POST, OPTIONS")
	refuse(w, r, http.StatusMethodNotAllowed, badRequest("use POST, or GET for a query"))
}

// NotFound answers a request for a route that does not exist.
func NotFound(w http.ResponseWriter, r *http.Request) {
	refuse(w, r, http.StatusNotFound, errmap.New(errmap.NotFound, "there is nothing at this path; GraphQL is served at "+graphQLPath))
}

// errorBoundary lets a panic cost only its request.
func (h *Handler) errorBoundary(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		defer func() {
			if recovered := recover(); recovered != nil {
				refuse(w, r, http.StatusInternalServerError, h.panicked(r.Context(), recovered))
			}
		}()
		next.ServeHTTP(w, r)
	})
}

func (h *Handler) panicked(ctx context.Context, recovered any) *errmap.Error {
	err := errmap.Panic(recovered)
	h.options.Telemetry.Log().ErrorContext(ctx, "panic", "cause", err.Cause)
	return err
}
