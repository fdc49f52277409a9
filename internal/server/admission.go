package server

import (
	"context"
	"fmt"
	"net/http"
	"time"

	"github.com/breakwater-graphql/breakwater/errmap"
	"github.com/breakwater-graphql/breakwater/internal/telemetry"
)

// InFlight is the number of requests that have been let in and not yet answered.
func (t *Traffic) InFlight() int { return int(t.inFlight.Load()) }

// shed turns a request away at once, since a queue would only make all of them late.
func (h *Handler) shed(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !h.admit() {
			telemetry.RequestIn(r.Context()).Shed()
			refuse(w, r, http.StatusServiceUnavailable, overloaded())
			return
		}
		defer h.options.Traffic.inFlight.Add(-1)
		next.ServeHTTP(w, r)
	})
}

func overloaded() *errmap.Error {
	err := errmap.New(errmap.Unavailable, "the gateway is overloaded")
	err.RetryAfter = time.Second
	return err
}

// becomeStream moves a request that was admitted to the count of streams, where
// lasting for hours keeps no other request out. leave moves it back.
func (h *Handler) becomeStream(ctx context.Context) (leave func(), err *errmap.Error) {
	traffic, limit := h.options.Traffic, h.options.Streams.Max
	if traffic.streams.Add(1) > int64(limit) {
		traffic.streams.Add(-1)
		err = overloaded()
		err.Message = fmt.Sprintf("the gateway has too many sockets and subscriptions (limits.streams is %d)", limit)
		return nil, err
	}
	telemetry.RequestIn(ctx).Lasts()
	traffic.inFlight.Add(-1)
	return func() {
		traffic.inFlight.Add(1)
		traffic.streams.Add(-1)
	}, nil
}

// AwaitStreams returns when there are none. net/http does not wait for sockets.
func (t *Traffic) AwaitStreams(ctx context.Context) error {
	for t.streams.Load() > 0 {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(5 * time.Millisecond):
		}
	}
	return nil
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
