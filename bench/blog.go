package main

import (
	"context"
	"embed"
	"encoding/pem"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"time"

	collector "go.opentelemetry.io/proto/otlp/collector/trace/v1"
	"google.golang.org/protobuf/proto"
)

//go:embed blog tailcall
var sources embed.FS

func embedded(name string) string {
	content, err := sources.ReadFile(name)
	if err != nil {
		panic(err)
	}
	return string(content)
}

func protoFiles() map[string]string {
	return map[string]string{
		"blog.proto":      embedded("blog/blog.proto"),
		"federated.proto": embedded("blog/federated.proto"),
		"shapes.proto":    shapesProto(),
	}
}

// blog is the upstream for the measurements of CPU cost. It shares a core with
// the load, so its replies are encoded ahead of time.
type blog struct {
	address string
	// certificate is PEM, for a blog that serves TLS.
	certificate string
	latency     time.Duration
	stops       []func()

	usersDown    atomic.Bool
	calls, spans atomic.Int64
}

func startBlog(ctx context.Context, p pairing) (*blog, error) {
	listener, err := net.Listen("tcp", anyLoopbackPort)
	if err != nil {
		return nil, err
	}
	b := &blog{address: listener.Addr().String(), latency: p.latency}
	if p.protocol == overREST {
		b.serveREST(listener, p.secure)
	} else if err := b.serveGRPC(ctx, listener, p.secure); err != nil {
		listener.Close()
		return nil, err
	}
	return b, nil
}

func (b *blog) stop() {
	for _, stop := range b.stops {
		stop()
	}
}

// arrive counts a call, and delays it.
func (b *blog) arrive() {
	b.calls.Add(1)
	time.Sleep(b.latency)
}

// startTLS gives server a certificate, which the gateway is then told to trust.
func (b *blog) startTLS(server *httptest.Server) {
	server.EnableHTTP2 = true
	server.StartTLS()
	b.certificate = string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}))
	b.stops = append(b.stops, server.Close)
}

// startCollector counts the spans that are sent to the URL that it returns.
func (b *blog) startCollector() string {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var export collector.ExportTraceServiceRequest
		if body, err := io.ReadAll(r.Body); err != nil || proto.Unmarshal(body, &export) != nil {
			w.WriteHeader(http.StatusBadRequest)
			return
		}
		for _, resource := range export.GetResourceSpans() {
			for _, scope := range resource.GetScopeSpans() {
				b.spans.Add(int64(len(scope.GetSpans())))
			}
		}
	}))
	b.stops = append(b.stops, server.Close)
	return server.URL
}

// records are encoded, in the order of their ids.
type records [][]byte

// at wraps around, so that requests need never repeat an id.
func (r records) at(id int) []byte { return r[uint(id-1)%uint(len(r))] }

func allUsers() []user { return generate(authors, func(i int) user { return userByID(i + 1) }) }
