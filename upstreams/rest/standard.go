package rest

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"strings"
	"sync/atomic"
	"time"
)

const (
	// idleTimeout is under the five seconds after which Node, uvicorn and Apache
	// hang up: a write that meets a closing connection has an unknown outcome.
	idleTimeout        = 4 * time.Second
	maxIdleConnections = 1024
	maxHeaderSize      = 64 << 10
)

// standardTransport sends requests with net/http, over HTTP/2 where TLS agrees
// on it. It follows no redirect and obeys no proxy variable.
type standardTransport struct {
	options       Options
	pooled, fresh *http.Transport
}

func newStandardTransport(options Options) *standardTransport {
	pooled := &http.Transport{
		Proxy:                  refuseReplay,
		DialContext:            dial,
		TLSClientConfig:        options.TLS.Clone(),
		TLSHandshakeTimeout:    connectTimeout,
		ForceAttemptHTTP2:      true,
		HTTP2:                  &http.HTTP2Config{SendPingTimeout: 10 * time.Second, PingTimeout: 5 * time.Second},
		DisableCompression:     true,
		MaxIdleConnsPerHost:    maxIdleConnections,
		IdleConnTimeout:        idleTimeout,
		MaxResponseHeaderBytes: maxHeaderSize,
	}
	fresh := pooled.Clone()
	fresh.DisableKeepAlives = true
	return &standardTransport{options, pooled, fresh}
}

func (t *standardTransport) closeIdle() { t.pooled.CloseIdleConnections() }

// progress is what net/http has done with a request so far.
type progress struct {
	conn     atomic.Pointer[httptrace.GotConnInfo]
	answered atomic.Bool
}

type progressKey struct{}

var errConnectionLost = errors.New("the connection was lost before any reply")

// refuseReplay stops net/http from sending a request again on each of its idle
// connections, beneath any retry policy. The proxy hook is the only one that is
// asked before each try and can say no.
func refuseReplay(r *http.Request) (*url.URL, error) {
	if p, ok := r.Context().Value(progressKey{}).(*progress); ok && p.conn.Load() != nil {
		return nil, errConnectionLost
	}
	return nil, nil
}

func (t *standardTransport) roundTrip(ctx context.Context, x *exchange) error {
	return t.send(ctx, x, t.request(x))
}

func (t *standardTransport) send(ctx context.Context, x *exchange, request *http.Request) error {
	var p progress
	ctx = httptrace.WithClientTrace(context.WithValue(ctx, progressKey{}, &p), &httptrace.ClientTrace{
		GotConn:              func(info httptrace.GotConnInfo) { p.conn.Store(&info) },
		GotFirstResponseByte: func() { p.answered.Store(true) },
	})
	transport := t.pooled
	if x.attempt.FreshConnection {
		transport = t.fresh
	}
	response, err := transport.RoundTrip(request.WithContext(ctx))
	conn := p.conn.Load()
	x.connected, x.reused = conn != nil, conn != nil && conn.Reused
	if err != nil {
		if p.answered.Load() && broken(conn.Conn) == nil && !errors.Is(err, io.ErrUnexpectedEOF) && ctx.Err() == nil {
			return errNotHTTP
		}
		return err
	}
	defer response.Body.Close()
	x.status, x.header, x.encoding = response.StatusCode, response.Header, response.Header.Get("Content-Encoding")
	x.declaredLength = response.ContentLength
	if request.Method != http.MethodHead && response.ContentLength > int64(t.options.MaxReplySize) {
		return errTooLarge
	}
	x.body, err = readAll(x.body, response.Body, t.options.MaxReplySize)
	return err
}

func (t *standardTransport) request(x *exchange) *http.Request {
	path, query, _ := strings.Cut(x.target, "?")
	decoded, _ := url.PathUnescape(path) // the target is well escaped
	r := &http.Request{
		Method: x.method,
		URL:    &url.URL{Scheme: t.options.URL.Scheme, Host: t.options.URL.Host, Path: decoded, RawPath: path, RawQuery: query},
		Header: make(http.Header, 8),
	}
	setBody(r, x.call.Body)
	x.eachHeader(func(name, value string) {
		if name == "host" {
			r.Host = value
		} else {
			r.Header.Add(name, value)
		}
	})
	return r
}

func setBody(r *http.Request, body []byte) {
	r.Body, r.GetBody, r.ContentLength = nil, nil, int64(len(body))
	if len(body) > 0 {
		r.Body = io.NopCloser(bytes.NewReader(body))
		// With this, HTTP/2 resends what a closing server says it never began.
		r.GetBody = func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(body)), nil }
	}
}
