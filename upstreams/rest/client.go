// Package rest calls JSON services over HTTP.
package rest

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"
	"time"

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

// exchange is one request and its reply.
type exchange struct {
	method, target, accept string
	call                   *upstreams.Call
	attempt                upstreams.Attempt
	format                 *ErrorFormat

	// What the transport learns, also when it fails. status is 0 until a reply
	// begins. header need only be set if wantsHeader says so.
	connected, reused bool
	status            int
	header            http.Header
	encoding          string
	body              []byte
	// declaredLength is net/http's ContentLength, which only a [Relay] needs.
	declaredLength int64
}

var errTooLarge = errors.New("the reply is too large")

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

func (x *exchange) wantsHeader(hasLink bool) bool {
	head := x.attempt.Head
	return !isSuccess(x.status) || head != nil && (hasLink || !head.OnlyIfLinked) || x.format.Rules != nil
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

func (x *exchange) size() int {
	size := len(x.target) + len(x.call.Body)
	for _, h := range x.call.Headers {
		size += len(h.Name) + len(h.Value)
	}
	return size
}

// eachHeader gives the headers to send. Those of the call replace the defaults.
func (x *exchange) eachHeader(add func(name, value string)) {
	accept, agent, contentType := cmp.Or(x.accept, acceptJSON), "breakwater", ""
	if x.call.Body != nil {
		contentType = cmp.Or(x.call.ContentType, "application/json")
	}
	for _, h := range x.call.Headers {
		switch add(h.Name, h.Value); h.Name {
		case "accept":
			accept = ""
		case "user-agent":
			agent = ""
		case "content-type":
			contentType = ""
		}
	}
	for _, h := range [...]upstreams.Header{
		{Name: "accept", Value: accept},
		{Name: "user-agent", Value: agent},
		{Name: "content-type", Value: contentType},
		{Name: "traceparent", Value: x.attempt.Traceparent},
		{Name: "tracestate", Value: x.attempt.Tracestate},
	} {
		if h.Value != "" {
			add(h.Name, h.Value)
		}
	}
}

// malformedError is a reply that arrived, and cannot be read.
type malformedError struct{ error }

// errNotHTTP stands for a parser's error, which quotes the reply, cookies and all.
var errNotHTTP = malformedError{errors.New("the reply is not valid HTTP")}

// decompress serves the services that compress without being asked.
func (x *exchange) decompress(limit int) error {
	if !strings.EqualFold(x.encoding, "gzip") {
		return nil
	}
	reader, err := gzip.NewReader(bytes.NewReader(x.body))
	if err == nil {
		x.body, err = readAll(nil, reader, limit)
	}
	if err != nil && !errors.Is(err, errTooLarge) {
		return malformedError{err}
	}
	return err
}

func readAll(dst []byte, r io.Reader, limit int) ([]byte, error) {
	buffer := bytes.NewBuffer(dst)
	n, err := buffer.ReadFrom(io.LimitReader(r, int64(limit)+1))
	if n > int64(limit) {
		err = errTooLarge
	}
	return buffer.Bytes(), err
}

func isSuccess(status int) bool { return status/100 == 2 }

// classify is for a call that brought no whole reply.
func (c *Client) classify(ctx context.Context, x *exchange, err error) *errmap.Error {
	classifier, outcome := c.options.Errors, errmap.NotSent
	if x.connected {
		outcome = errmap.MaybeApplied
	}
	_, malformed := errors.AsType[malformedError](err)
	switch {
	case errors.Is(err, errTooLarge):
		return classifier.ReplyTooLarge(c.options.MaxReplySize)
	case malformed:
		return classifier.BadReply(err)
	case ctx.Err() != nil:
		return classifier.Interrupted(ctx, outcome)
	}
	failure := classifier.Unreachable(err, outcome)
	if x.connected && x.status == 0 && c.blameIdleness(x.reused) {
		failure.Origin = errmap.OriginIdleConnection
	}
	return failure
}

// blameIdleness decides whether a connection that died before any reply had
// only lain idle too long. That looks just like a service dropping requests,
// except that such a service drops new connections too.
func (c *Client) blameIdleness(reused bool) bool {
	now := time.Now().UnixNano()
	if !reused {
		c.lastFreshDrop.Store(now)
	}
	return time.Duration(now-c.lastFreshDrop.Load()) > time.Second
}
