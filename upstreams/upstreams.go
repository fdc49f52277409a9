// Package upstreams is the interface between the gateway and the services
// behind it. Each protocol has a sub-package, which makes single attempts and
// classifies their failures with errmap. Retrying is the job of package policy.
package upstreams

import (
	"context"
	"net/http"

	"github.com/breakwater-graphql/breakwater/errmap"
	"github.com/breakwater-graphql/breakwater/internal/value"
)

// Endpoint is one operation of an upstream: an RPC, an HTTP method, or
// publishing to a topic.
type Endpoint interface {
	// Do makes one attempt, and returns promptly when ctx ends. It does not
	// change call, which concurrent attempts may share. The caller releases
	// the reply. A failure comes with one only if that has failures of its own.
	Do(ctx context.Context, call *Call, attempt Attempt) (*value.Doc, *errmap.Error)
}

// Streamer is an operation that answers one call with many replies.
type Streamer interface {
	// Open starts a stream, which lasts until it ends or ctx does.
	Open(ctx context.Context, call *Call, attempt Attempt) (Stream, *errmap.Error)
}

// Stream is the replies to one call.
type Stream interface {
	// Receive waits for a reply, which the caller releases. It returns a failure,
	// or neither, at the end.
	Receive() (*value.Doc, *errmap.Error)
}

// Call is an encoded request.
type Call struct {
	// Target is the escaped path and query of an HTTP request, or a record's key.
	Target string
	// Headers have lower-case names and values that the protocol can carry.
	Headers []Header
	Body    []byte
	// ContentType is that of an HTTP body. It is JSON if empty.
	ContentType string
	// Idempotent says that sending the call twice does no harm.
	Idempotent bool
	// BodyOptional says that a success counts as empty if its body is not JSON.
	BodyOptional bool
}

// Attempt is what differs between attempts at one call.
type Attempt struct {
	// Traceparent and Tracestate are the W3C Trace Context headers to send.
	Traceparent, Tracestate string
	// FreshConnection asks for a connection that has not lain idle.
	FreshConnection bool
	// Head, if not nil, is filled in from the reply, even if that is a failure.
	Head *Head
}

// Head is what comes with a reply beside its body.
type Head struct {
	// OnlyIfLinked is set by a caller that needs the rest only when there is a
	// Link header. Copying headers is a large part of the cost of a small call.
	OnlyIfLinked bool

	// Status is 0 for gRPC.
	Status int
	// Header holds, for gRPC, both headers and trailers.
	Header http.Header
}

// Header is an HTTP header, or an entry of gRPC metadata.
type Header struct {
	Name, Value string
}
