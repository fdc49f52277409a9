package server

import (
	"context"
	"net/http"
	"sync"
	"time"

	"github.com/99designs/gqlgen/graphql"

	"github.com/breakwater-graphql/breakwater/errmap"
	"github.com/breakwater-graphql/breakwater/internal/auth"
	"github.com/breakwater-graphql/breakwater/internal/identity"
	"github.com/breakwater-graphql/breakwater/internal/telemetry"
)

const (
	// keepAlive is well within the minute after which proxies drop a silent connection.
	keepAlive = 15 * time.Second
	// lastWrite is how long a client that does not read can hold up a shutdown.
	lastWrite = 2 * time.Second
)

// stream is a response that is sent piece by piece. Nothing is queued: a client
// that reads slowly slows only its own operation, and one that stops is cut off.
type stream struct {
	w       http.ResponseWriter
	timeout time.Duration
	// cancel ends the operation.
	cancel context.CancelFunc
	// sending is held for the whole of a write, which may block.
	sending sync.Mutex

	mu sync.Mutex
	// hurried says that the write deadline is final.
	hurried bool
}

func (h *Handler) newStream(w http.ResponseWriter, contentType string, cancel context.CancelFunc) *stream {
	header := w.Header()
	header.Set("Content-Type", contentType)
	header.Set("Cache-Control", "no-store")
	header.Set("X-Accel-Buffering", "no") // for nginx
	w.WriteHeader(http.StatusOK)
	return &stream{w: w, timeout: h.options.Streams.WriteTimeout, cancel: cancel}
}

func (s *stream) send(piece []byte) {
	s.sending.Lock()
	defer s.sending.Unlock()
	s.setDeadline(time.Now().Add(s.timeout), false)
	if _, err := s.w.Write(piece); err != nil || http.NewResponseController(s.w).Flush() != nil {
		s.cancel()
		return
	}
	s.setDeadline(time.Time{}, false)
}

// setDeadline also applies to a write that is under way.
func (s *stream) setDeadline(deadline time.Time, isFinal bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.hurried {
		// A writer that has no deadlines is an embedding program's to limit.
		_ = http.NewResponseController(s.w).SetWriteDeadline(deadline)
		s.hurried = isFinal
	}
}

// drain frees what an operation holds, once its context has ended.
func drain(ctx context.Context, next graphql.ResponseHandler) {
	for next(ctx) != nil { //nolint:revive // the responses are for nobody
	}
}

// sendParts sends a response that has deferred fields.
func (h *Handler) sendParts(ctx context.Context, cancel context.CancelFunc, w http.ResponseWriter, format deferFormat, first *graphql.Response, next graphql.ResponseHandler) {
	s := h.newStream(w, `multipart/mixed; boundary="-"; `+string(format), cancel)
	// Each part goes with the delimiter after it, or the client would wait for that.
	const delimiter = "\r\n---"
	piece := []byte(delimiter)
	for response := first; response != nil; response = next(ctx) {
		telemetry.RequestIn(ctx).Answers(errorsIn(response))
		piece = append(piece, "\r\nContent-Type: application/json; charset=utf-8\r\n\r\n"...)
		if piece = append(appendResponse(piece, response, format), delimiter...); !*response.HasNext {
			s.send(append(piece, "--\r\n"...))
			return
		}
		s.send(piece)
		piece = piece[:0]
	}
}

// sendEvents speaks GraphQL over SSE, with one connection for each operation.
func (h *Handler) sendEvents(ctx context.Context, cancel context.CancelFunc, w http.ResponseWriter, next graphql.ResponseHandler) {
	s := h.newStream(w, string(eventStream)+"; charset=utf-8", cancel)
	var helpers sync.WaitGroup
	defer helpers.Wait()
	defer cancel()
	s.send([]byte(":\n\n"))
	helpers.Go(func() { every(ctx, keepAlive, func() { s.send([]byte(":\n\n")) }) })
	helpers.Go(func() {
		<-ctx.Done()
		s.setDeadline(time.Now().Add(lastWrite), true)
	})

	var piece []byte
	event := func(response *graphql.Response) {
		telemetry.RequestIn(ctx).Answers(response.Errors)
		piece = append(appendResponse(append(piece[:0], "event: next\ndata: "...), response, ""), "\n\n"...)
		s.send(piece)
	}
	for response := next(ctx); response != nil; response = next(ctx) {
		event(response)
	}
	if err := expiry(ctx); err != nil {
		event(failed(ctx, err))
	} else if ctx.Err() != nil {
		return // With no `complete`, a client connects again.
	}
	s.send([]byte("event: complete\ndata:\n\n"))
}

func every(ctx context.Context, interval time.Duration, do func()) {
	ticker := time.NewTicker(interval)
	defer ticker.Stop()
	for {
		select {
		case <-ticker.C:
			do()
		case <-ctx.Done():
			return
		}
	}
}

// lasting bounds a subscription by the handler's life and by the client's token.
func (h *Handler) lasting(ctx context.Context) (context.Context, context.CancelFunc) {
	ctx, end := context.WithCancelCause(ctx)
	cancel := func() { end(nil) }
	stop := context.AfterFunc(h.options.Streams.Life, cancel)
	context.AfterFunc(ctx, func() { stop() })
	if id := identity.From(ctx); id != nil {
		// As a deadline it would reach the calls, whose upstreams would be blamed for it.
		timer := time.AfterFunc(time.Until(id.Expires), func() { end(auth.Expired()) })
		context.AfterFunc(ctx, func() { timer.Stop() })
	}
	return ctx, cancel
}

// expiry returns the error for a context from lasting whose token has run out.
func expiry(ctx context.Context) *errmap.Error {
	err, _ := context.Cause(ctx).(*errmap.Error) //nolint:errorlint // it is not wrapped
	return err
}
