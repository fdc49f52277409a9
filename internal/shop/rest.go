package shop

import (
	"context"
	"encoding/json"
	"net"
	"net/http"
	"strconv"
	"time"
)

// serveREST serves mux, and /healthz, until ctx ends.
func serveREST(ctx context.Context, listener net.Listener, mux *http.ServeMux) error {
	mux.Handle("GET /healthz", route(http.StatusOK, func(*http.Request) (any, *problem) {
		return map[string]string{"status": "ok"}, nil
	}))
	server := &http.Server{Handler: mux, ReadHeaderTimeout: 10 * time.Second}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), stopTimeout)
	defer cancel()
	if server.Shutdown(ctx) != nil {
		return server.Close()
	}
	return nil
}

// problem is an RFC 9457 error.
type problem struct {
	Title  string       `json:"title"`
	Status int          `json:"status"`
	Detail string       `json:"detail"`
	Code   string       `json:"code"`
	Errors []fieldError `json:"errors,omitempty"`
	// Retryable tells the sender of a write that it was not applied.
	Retryable bool `json:"retryable,omitempty"`

	retryAfter time.Duration
}

// fieldError names a place in the body by Pointer, or a query parameter by Field.
type fieldError struct {
	Pointer string `json:"pointer,omitempty"`
	Field   string `json:"field,omitempty"`
	Detail  string `json:"detail"`
}

func invalid(errors ...fieldError) *problem {
	return &problem{
		Status: http.StatusUnprocessableEntity,
		Code:   "VALIDATION_FAILED",
		Detail: "Some fields are not valid.",
		Errors: errors,
	}
}

// route answers with handle's reply as JSON under status, or with its problem.
func route(status int, handle func(*http.Request) (any, *problem)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		reply, failure := handle(r)
		if failure == nil {
			writeJSON(w, status, "application/json", reply)
			return
		}
		if failure.retryAfter > 0 {
			w.Header().Set("Retry-After", strconv.Itoa(int(failure.retryAfter.Seconds())))
		}
		failure.Title = http.StatusText(failure.Status)
		writeJSON(w, failure.Status, "application/problem+json", failure)
	}
}

func writeJSON(w http.ResponseWriter, status int, contentType string, body any) {
	w.Header().Set("Content-Type", contentType)
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // It fails only when the caller has gone.
}
