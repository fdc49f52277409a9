package rest

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"

	"github.com/breakwater-graphql/breakwater/errmap"
	"github.com/breakwater-graphql/breakwater/upstreams"
)

// Relay sends requests that other code has built, and classifies their failures
// as a [Client] does.
type Relay struct{ client Client }

// NewRelay has no use for options.URL or options.ErrorFormat.
func NewRelay(options Options) *Relay {
	return &Relay{Client{options: options, standard: newStandardTransport(options)}}
}

// CloseIdleConnections leaves the relay usable.
func (r *Relay) CloseIdleConnections() { r.client.standard.closeIdle() }

// Do makes one attempt, with body in place of the request's own. It returns a
// 2xx response, whose body is in memory, or else a failure.
func (r *Relay) Do(ctx context.Context, request *http.Request, body []byte, attempt upstreams.Attempt) (*http.Response, *errmap.Error) {
	out, x := request.Clone(ctx), &exchange{attempt: attempt}
	setBody(out, body)
	if attempt.Traceparent != "" && out.Header.Get("Traceparent") == "" {
		if out.Header.Set("Traceparent", attempt.Traceparent); attempt.Tracestate != "" {
			out.Header.Set("Tracestate", attempt.Tracestate)
		}
	}
	switch err := r.client.standard.send(ctx, x, out); {
	case x.status != 0 && !isSuccess(x.status):
		_ = x.decompress(r.client.options.MaxReplySize) // a failure is one whatever became of its body
		return nil, r.client.options.Errors.FromHTTP(x.status, x.header, x.body)
	case err != nil:
		return nil, r.client.classify(ctx, x, err)
	}
	length := int64(len(x.body))
	if request.Method == http.MethodHead {
		length = x.declaredLength
	}
	return &http.Response{
		Status:     fmt.Sprintf("%d %s", x.status, http.StatusText(x.status)),
		StatusCode: x.status, Proto: "HTTP/1.1", ProtoMajor: 1, ProtoMinor: 1,
		Header: x.header, Body: io.NopCloser(bytes.NewReader(x.body)), ContentLength: length,
		Request: request,
	}, nil
}
