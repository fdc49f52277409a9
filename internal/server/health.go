package server

import (
	"net/http"

	"github.com/breakwater-graphql/breakwater/errmap"
)

// Drain makes /readyz fail from now on, and every response end its connection.
func (t *Traffic) Drain() { t.draining.Store(true) }

// closeWhileDraining has clients retire their own connections. One that the
// server closed unannounced might have a request on its way.
func (h *Handler) closeWhileDraining(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if h.options.Traffic.draining.Load() {
			w.Header().Set("Connection", "close")
		}
		next.ServeHTTP(w, r)
	})
}

// answerProbes ignores the upstreams: they are the same for every replica, so
// an outage of one would take all of the gateway out of service.
func (h *Handler) answerProbes(next http.Handler) http.Handler {
	notReady := h.observe(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		refuse(w, r, http.StatusServiceUnavailable, errmap.New(errmap.Unavailable, "the gateway is shutting down"))
	}))
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch path := r.URL.Path; {
		case path == "/readyz" && h.options.Traffic.draining.Load():
			notReady.ServeHTTP(w, r)
		case path == "/readyz", path == "/healthz":
			_, _ = w.Write([]byte("ok\n"))
		default:
			next.ServeHTTP(w, r)
		}
	})
}
