package harness

import (
	"context"
	"encoding/hex"
	"io"
	"net/http"
	"net/http/httptest"
	"sync"
	"testing"

	collector "go.opentelemetry.io/proto/otlp/collector/trace/v1"
	trace "go.opentelemetry.io/proto/otlp/trace/v1"
	"google.golang.org/grpc"
	"google.golang.org/protobuf/encoding/prototext"
	"google.golang.org/protobuf/proto"
)

// Collector receives spans by OTLP.
type Collector struct {
	collector.UnimplementedTraceServiceServer
	// Env makes a gateway export to the collector.
	Env []string

	mu       sync.Mutex
	received collector.ExportTraceServiceRequest
}

// NewCollector starts a collector that speaks "grpc" or "http/protobuf".
func NewCollector(t testing.TB, protocol string) *Collector {
	t.Helper()
	l := listen(t)
	c := &Collector{Env: []string{"OTEL_EXPORTER_OTLP_ENDPOINT=http://" + l.Addr().String(), "OTEL_EXPORTER_OTLP_PROTOCOL=" + protocol}}
	if protocol == "grpc" {
		server := grpc.NewServer()
		collector.RegisterTraceServiceServer(server, c)
		go func() { _ = server.Serve(l) }() // It ends with Stop.
		t.Cleanup(server.Stop)
		return c
	}
	routes := http.NewServeMux()
	routes.HandleFunc("POST /v1/traces", func(_ http.ResponseWriter, r *http.Request) {
		var request collector.ExportTraceServiceRequest
		body, err := io.ReadAll(r.Body)
		if err != nil || proto.Unmarshal(body, &request) != nil {
			t.Errorf("the collector cannot read %q (%v)", body, err)
		}
		_, _ = c.Export(r.Context(), &request)
	})
	server := &httptest.Server{Listener: l, Config: &http.Server{Handler: routes}}
	server.Start()
	t.Cleanup(server.Close)
	return c
}

// Export implements OTLP.
func (c *Collector) Export(_ context.Context, request *collector.ExportTraceServiceRequest) (*collector.ExportTraceServiceResponse, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	proto.Merge(&c.received, request)
	return &collector.ExportTraceServiceResponse{}, nil
}

// Trace returns the spans of one trace and kind, in the order that they ended.
func (c *Collector) Trace(id string, kind trace.Span_SpanKind) []*trace.Span {
	c.mu.Lock()
	defer c.mu.Unlock()
	var spans []*trace.Span
	for _, resource := range c.received.GetResourceSpans() {
		for _, scope := range resource.GetScopeSpans() {
			for _, span := range scope.GetSpans() {
				if hex.EncodeToString(span.GetTraceId()) == id && span.GetKind() == kind {
					spans = append(spans, span)
				}
			}
		}
	}
	return spans
}

// String returns all that has been received.
func (c *Collector) String() string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return prototext.Format(&c.received)
}
