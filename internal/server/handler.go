// Package server is the gateway's HTTP side: routes, middleware and GraphQL
// transports.
package server

import (
	"log/slog"
	"net/http"
	"slices"

	"github.com/99designs/gqlgen/graphql"
	"github.com/99designs/gqlgen/graphql/handler/transport"

	"github.com/breakwater-graphql/breakwater/errmap"
	"github.com/breakwater-graphql/breakwater/internal/telemetry"
)

const graphQLPath = "/graphql"

// Options are what a handler serves.
type Options struct {
	// Executor returns the executor for a new request.
	Executor func() graphql.GraphExecutor
	// Pages serves the paths that are not the API's.
	Pages       http.Handler
	MaxBodySize int
	Log         *slog.Logger
}

// Handler serves the gateway's public routes.
type Handler struct {
	options    Options
	transports []graphql.Transport
	graphQL    http.Handler
	root       http.Handler
}

type middleware func(next http.Handler) http.Handler

// New returns a handler.
func New(options Options) *Handler {
	h := &Handler{options: options}
	h.transports = []graphql.Transport{
		post{maxBodySize: options.MaxBodySize},
		get{},
		transport.Options{AllowedMethods: []string{http.MethodGet, http.MethodPost, http.MethodOptions}},
	}

	// The order of each list is the order that a request meets them in.
	h.root = chain(http.HandlerFunc(h.route), startTrace, h.errorBoundary)
	h.graphQL = chain(http.HandlerFunc(h.serveGraphQL), preventCSRF)
	return h
}

func chain(last http.Handler, list ...middleware) http.Handler {
	for _, wrap := range slices.Backward(list) {
		last = wrap(last)
	}
	return last
}

func (h *Handler) ServeHTTP(w http.ResponseWriter, r *http.Request) { h.root.ServeHTTP(w, r) }

func (h *Handler) route(w http.ResponseWriter, r *http.Request) {
	switch r.URL.Path {
	case graphQLPath:
		h.graphQL.ServeHTTP(w, r)
	case "/healthz", "/readyz":
		_, _ = w.Write([]byte("ok\n"))
	default:
		h.options.Pages.ServeHTTP(w, r)
	}
}

func (h *Handler) serveGraphQL(w http.ResponseWriter, r *http.Request) {
	for _, t := range h.transports {
		if t.Supports(r) {
			t.Do(w, r, h.options.Executor())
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

func startTrace(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		next.ServeHTTP(w, r.WithContext(telemetry.StartTrace(r.Context(), r.Header)))
	})
}

// errorBoundary lets a panic cost only its request.
func (h *Handler) errorBoundary(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		defer func() {
			if recovered := recover(); recovered != nil {
				err := errmap.Panic(recovered)
				h.options.Log.ErrorContext(r.Context(), "panic", "cause", err.Cause)
				refuse(w, r, http.StatusInternalServerError, err)
			}
		}()
		next.ServeHTTP(w, r)
	})
}
