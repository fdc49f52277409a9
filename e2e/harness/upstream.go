package harness

import (
	"context"
	"crypto/tls"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"google.golang.org/protobuf/reflect/protoregistry"
)

// Upstream is a REST or gRPC server that answers as its test tells it to.
type Upstream struct {
	// URL is what a config calls the server.
	URL string

	t        testing.TB
	listener *listener
	files    atomic.Pointer[protoregistry.Files] // Of a gRPC server.

	mu       sync.Mutex
	handlers map[string]Handler
	calls    []Call
}

// Option changes how an [Upstream] serves.
type Option func(*options)

type options struct {
	tls                         *tls.Config
	noReflection, oldReflection bool
}

// WithTLS serves over TLS.
func WithTLS(config *tls.Config) Option { return func(o *options) { o.tls = config } }

// WithoutReflection leaves reflection out of a gRPC server.
func WithoutReflection() Option { return func(o *options) { o.noReflection = true } }

// WithOldReflection serves only the v1alpha reflection service.
func WithOldReflection() Option { return func(o *options) { o.oldReflection = true } }

func newUpstream(t testing.TB, scheme string, given []Option) (*Upstream, options) {
	t.Helper()
	var o options
	for _, option := range given {
		option(&o)
	}
	if o.tls != nil {
		scheme += "s"
	}
	l := listen(t)
	return &Upstream{URL: scheme + "://" + l.Addr().String(), t: t, listener: l, handlers: map[string]Handler{}}, o
}

// Call is a request that an upstream received.
type Call struct {
	// Method and Target are as in an HTTP request line; for gRPC, they are POST
	// and /package.Service/Method.
	Method, Target string
	// Header includes Host.
	Header http.Header
	// Body is, for gRPC, the request in proto3 JSON.
	Body string
	// Timeout is how long a gRPC call had left when it arrived.
	Timeout time.Duration
	// Done is closed when the caller gives up.
	Done <-chan struct{}
}

// Handle sets the handlers of the calls to a path, such as /orders/1 or
// /shop.Inventory/GetStock. Each answers one call, and the last all the rest.
// The path "*" stands for any that has no handler of its own.
func (u *Upstream) Handle(path string, handlers ...Handler) {
	u.mu.Lock()
	defer u.mu.Unlock()
	next := 0
	u.handlers[path] = Func(func(call Call) Reply {
		u.mu.Lock()
		handler := handlers[min(next, len(handlers)-1)]
		next++
		u.mu.Unlock()
		return handler.answer(call)
	})
}

// Calls returns the calls so far, in the order of their arrival.
func (u *Upstream) Calls() []Call {
	u.mu.Lock()
	defer u.mu.Unlock()
	return slices.Clone(u.calls)
}

// TakeCalls checks that n calls have arrived since it was last used, and
// returns them.
func (u *Upstream) TakeCalls(t testing.TB, n int) []Call {
	t.Helper()
	u.mu.Lock()
	defer u.mu.Unlock()
	calls := u.calls
	u.calls = nil
	if len(calls) != n {
		for _, call := range calls[:min(len(calls), 10)] {
			t.Log(call.Method, call.Target, call.Body)
		}
		t.Fatalf("the upstream got %d calls, want %d", len(calls), n)
	}
	return calls
}

// SetDown takes the server down, or brings it back. While it is down, it closes
// every connection, old or new; it keeps its port, so that nothing else takes it.
func (u *Upstream) SetDown(down bool) { u.listener.setDown(down) }

func (u *Upstream) answer(ctx context.Context, path string, call Call) Reply {
	call.Done = ctx.Done()
	u.mu.Lock()
	u.calls = append(u.calls, call)
	handler, ok := u.handlers[path]
	if !ok {
		handler, ok = u.handlers["*"]
	}
	u.mu.Unlock()
	if !ok {
		u.t.Errorf("unexpected call: %s %s %s", call.Method, call.Target, call.Body)
		return Drop()
	}
	return handler.answer(call)
}
