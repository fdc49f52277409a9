// Package httppolicy puts the requests of an ordinary http.Client under the
// gateway's policies, and classifies their failures as the gateway does.
package httppolicy

import (
	"cmp"
	"context"
	"crypto/tls"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"

	"github.com/breakwater-graphql/breakwater/errmap"
	"github.com/breakwater-graphql/breakwater/internal/telemetry"
	"github.com/breakwater-graphql/breakwater/policy"
	"github.com/breakwater-graphql/breakwater/upstreams"
	"github.com/breakwater-graphql/breakwater/upstreams/rest"
)

const defaultMaxReplySize = 16 << 20

// Options describe one service.
type Options struct {
	// Errors names the service, and says which of its words clients may see.
	Errors errmap.Upstream
	// Policy is [policy.Defaults] if zero. Its Stale does not apply.
	Policy policy.Config
	// TLS may be nil.
	TLS *tls.Config
	// MaxReplySize is 16 MiB if zero.
	MaxReplySize int
	// Operation names the breaker and the retry budget that a request uses. Each
	// name is kept for good, so it must hold no ids. The default is the method.
	Operation func(*http.Request) string
}

// Transport is an http.RoundTripper for one service. It has connections of its
// own, since an http.Transport repeats requests beneath any retry policy.
type Transport struct {
	options Options
	relay   *rest.Relay
	service *policy.Upstream
	chains  sync.Map // of *policy.Chain[*http.Response], by operation
}

// New returns a transport, which is safe for concurrent use.
func New(options Options) *Transport {
	options.Policy = cmp.Or(options.Policy, policy.Defaults())
	return &Transport{
		options: options,
		relay:   rest.NewRelay(rest.Options{TLS: options.TLS, Errors: options.Errors, MaxReplySize: cmp.Or(options.MaxReplySize, defaultMaxReplySize)}),
		service: policy.NewUpstream(options.Errors, options.Policy),
	}
}

// RoundTrip returns a 2xx response, with all of its body read. Unlike other
// round trippers, it makes any other status an error: an [*errmap.Error].
//
// GET, HEAD and OPTIONS are reads. PUT, DELETE and a request that has an
// Idempotency-Key are writes that may be repeated.
func (t *Transport) RoundTrip(request *http.Request) (*http.Response, error) {
	var body []byte
	if request.Body != nil {
		defer request.Body.Close()
		var err error
		if body, err = io.ReadAll(request.Body); err != nil {
			return nil, fmt.Errorf("read the request's body: %w", err)
		}
	}
	ctx, method := request.Context(), cmp.Or(request.Method, http.MethodGet)
	reads := method == http.MethodGet || method == http.MethodHead || method == http.MethodOptions
	own := request.Clone(ctx) // a hedge may outlast this call
	if own.Header == nil {
		own.Header = http.Header{}
	}
	response, err := t.chain(request, method).Do(ctx, policy.Call[*http.Response]{
		Idempotent: reads || method == http.MethodPut || method == http.MethodDelete || strings.TrimSpace(own.Header.Get("Idempotency-Key")) != "",
		Write:      !reads,
		Personal:   true, // for all that can be told from here
		Attempt: func(ctx context.Context, attempt policy.Attempt) (*http.Response, *errmap.Error) {
			parent, state := telemetry.Propagate(ctx)
			return t.relay.Do(ctx, own, body, upstreams.Attempt{Traceparent: parent, Tracestate: state, FreshConnection: attempt.FreshConnection})
		},
	})
	if err != nil {
		return nil, err
	}
	return response, nil
}

func (t *Transport) chain(request *http.Request, operation string) *policy.Chain[*http.Response] {
	if t.options.Operation != nil {
		operation = t.options.Operation(request)
	}
	found, ok := t.chains.Load(operation)
	if !ok {
		found, _ = t.chains.LoadOrStore(operation, policy.NewChain[*http.Response](t.service, operation, t.options.Policy)) //nolint:bodyclose // this makes no request
	}
	return found.(*policy.Chain[*http.Response])
}

// CloseIdleConnections serves the method of http.Client that has the same name.
func (t *Transport) CloseIdleConnections() { t.relay.CloseIdleConnections() }
