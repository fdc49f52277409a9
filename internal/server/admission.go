package server

import (
	"net/http"
	"time"

	"github.com/breakwater-graphql/breakwater/errmap"
	"github.com/breakwater-graphql/breakwater/internal/telemetry"
)

// InFlight is the number of requests that have been let in and not yet answered.
func (t *Traffic) InFlight() int { return int(t.inFlight.Load()) }

// shed turns a request away at once, since a queue would only make all of them late.
func (h *Handler) shed(next http.Handler) http.Handler {
	overloaded := errmap.New(errmap.Unavailable, "the gateway is overloaded")
	overloaded.RetryAfter = time.Second
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !h.admit() {
			telemetry.RequestIn(r.Context()).Shed()
			w.Header().Set("Retry-After", "1")
			refuse(w, r, http.StatusServiceUnavailable, overloaded)
			return
		}
		defer h.options.Traffic.inFlight.Add(-1)
		next.ServeHTTP(w, r)
	})
}

// admit never counts a request that it refuses, so a flood cannot keep the door shut.
func (h *Handler) admit() bool {
	for {
		n := h.options.Traffic.inFlight.Load()
		if n >= int64(h.options.Concurrency) {
			return false
		}
		if h.options.Traffic.inFlight.CompareAndSwap(n, n+1) {
			return true
		}
	}
}

// limitBodyTime sets a deadline that net/http lifts at the end of the body.
func (h *Handler) limitBodyTime(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.ContentLength != 0 {
			// A writer that has no deadlines is an embedding program's to limit.
			_ = http.NewResponseController(w).SetReadDeadline(time.Now().Add(h.options.BodyTimeout))
		}
		next.ServeHTTP(w, r)
	})
}

func (h *Handler) limitWriteTime(next http.Handler) http.Handler {
	if h.options.WriteTimeout == 0 {
		return next
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_ = http.NewResponseController(w).SetWriteDeadline(time.Now().Add(h.options.WriteTimeout)) // as for the body
		next.ServeHTTP(w, r)
	})
}
