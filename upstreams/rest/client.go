// Package rest calls JSON services over HTTP, GraphQL ones included.
package rest

import (
	"bytes"
	"context"
	"crypto/tls"
	"fmt"
	"net/url"
	"strings"
	"sync/atomic"

	"github.com/breakwater-graphql/breakwater/errmap"
	"github.com/breakwater-graphql/breakwater/internal/value"
	"github.com/breakwater-graphql/breakwater/upstreams"
)

// Options say where a service is, and how its failures are reported.
type Options struct {
	// URL is what every call's path follows. Its query, if any, is sent too.
	URL *url.URL
	// TLS may be nil.
	TLS         *tls.Config
	Errors      errmap.Upstream
	ErrorFormat ErrorFormat
	// MaxReplySize bounds a reply, before and after decompression.
	MaxReplySize int
}

// Client holds the connections to one service. It is safe for concurrent use.
type Client struct {
	options  Options
	standard *standardTransport
	direct   *directTransport
	// lastFreshDrop is when a new connection was last lost, in Unix nanoseconds.
	lastFreshDrop atomic.Int64
}

// New returns a client that connects when it is first used.
func New(options Options) *Client {
	return &Client{
		options:  options,
		standard: newStandardTransport(options),
		direct:   newDirectTransport(options),
	}
}

// Close drops the idle connections.
func (c *Client) Close() error {
	c.standard.closeIdle()
	c.direct.closeIdle()
	return nil
}

// Endpoint returns the means to make calls with an HTTP method. A reply with no
// body has an Absent root.
func (c *Client) Endpoint(method string) upstreams.Endpoint {
	return &endpoint{
		Client: c, method: method, read: c.readJSON,
		basePath: strings.TrimSuffix(c.options.URL.EscapedPath(), "/"),
		accept:   acceptJSON,
	}
}

const acceptJSON = "application/json, application/problem+json, */*;q=0.1"

type endpoint struct {
	*Client
	method, basePath, accept string
	// read parses a reply, and returns its failure if it is one.
	read    func(*exchange, *value.Doc) *errmap.Error
	replies value.Pool
}

func (e *endpoint) Do(ctx context.Context, call *upstreams.Call, attempt upstreams.Attempt) (*value.Doc, *errmap.Error) {
	reply := e.replies.Get()
	x := &exchange{method: e.method, target: e.target(call), accept: e.accept, call: call, attempt: attempt, format: &e.options.ErrorFormat, body: reply.Bytes}
	var err error
	if canCheckIdle && call.Idempotent && len(call.Body) <= maxDirectBody && !attempt.FreshConnection && e.options.URL.Scheme == "http" {
		err = e.direct.roundTrip(ctx, x)
	} else {
		err = e.standard.roundTrip(ctx, x)
	}
	if err == nil && x.encoding != "" && len(x.body) > 0 {
		err = x.decompress(e.options.MaxReplySize)
	}
	reply.Bytes = x.body

	if head := attempt.Head; head != nil {
		head.Status, head.Header = x.status, x.header
	}

	var failure *errmap.Error
	if err == nil || x.status != 0 && !isSuccess(x.status) { // a failure is one whatever became of its body
		failure = e.read(x, reply)
	} else {
		failure = e.classify(ctx, x, err)
	}
	if failure != nil && !reply.HasFailures() {
		reply.Release()
		return nil, failure
	}
	return reply, failure
}

func (c *Client) readJSON(x *exchange, reply *value.Doc) *errmap.Error {
	var malformed error
	if len(bytes.TrimSpace(x.body)) > 0 && (isSuccess(x.status) || x.format.readsBody()) {
		malformed = reply.ParseJSON() // the content type is no guide: services send JSON under every name
	}
	switch rule := x.format.rule(x, reply.Root); {
	case rule != nil || !isSuccess(x.status):
		return c.options.Errors.FromOwnFormat(x.status, x.header, x.body, x.format.read(rule, x.header, reply.Root))
	case malformed != nil && !x.call.BodyOptional:
		return c.options.Errors.BadReply(fmt.Errorf("HTTP %d: %w", x.status, malformed))
	}
	return nil
}

func (e *endpoint) target(call *upstreams.Call) string {
	switch query := e.options.URL.RawQuery; {
	case query == "":
		return e.basePath + call.Target
	case strings.Contains(call.Target, "?"):
		return e.basePath + call.Target + "&" + query
	default:
		return e.basePath + call.Target + "?" + query
	}
}
