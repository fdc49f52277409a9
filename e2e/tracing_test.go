package e2e_test

import (
	"fmt"
	"net"
	"strings"
	"testing"

	trace "go.opentelemetry.io/proto/otlp/trace/v1"
	"google.golang.org/genproto/googleapis/rpc/errdetails"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/breakwater-graphql/breakwater/e2e/harness"
)

func spansOf(t *testing.T, c *harness.Collector, id string, kind trace.Span_SpanKind, n int) []*trace.Span {
	t.Helper()
	spans := c.Trace(id, kind)
	if len(spans) != n {
		t.Fatalf("trace %s has %d spans of %v, want %d:\n%v", id, len(spans), kind, n, spans)
	}
	return spans
}

func wantFailedSpan(t *testing.T, span *trace.Span, text string) {
	t.Helper()
	wantEqual(t, "status of "+span.GetName(), span.GetStatus().GetCode(), trace.Status_STATUS_CODE_ERROR)
	wantContains(t, span.GetStatus().GetMessage(), text)
}

func TestTraceIDFindsTheFailedSpans(t *testing.T) {
	t.Parallel()
	for _, protocol := range []string{"http/protobuf", "grpc"} {
		t.Run(protocol, func(t *testing.T) {
			overBoth(t, func(t *testing.T, s *service) {
				const raw = "pq: too many connections"
				s.on("Get", harness.Fail(codes.Unavailable, raw))
				collector := harness.NewCollector(t, protocol)
				// Spans can then arrive only by the flush at exit.
				env := append([]string{"OTEL_BSP_SCHEDULE_DELAY=3600000", "OTEL_SERVICE_NAME=edge-7"}, collector.Env...)
				g := harness.Start(t, s.project(itemSchema, "policy: {retry: {attempts: 2}}"), env...)
				failed := g.Query(t, "query Named { item { id } }").Errors[0].Text("traceId")
				calls := s.TakeCalls(t, 2)
				invalid := g.Query(t, "{ nothing }").Errors[0].Text("traceId")
				unsent := openBreaker(t, s, g).Errors[0].Text("traceId")
				g.Stop()

				request := spansOf(t, collector, failed, trace.Span_SPAN_KIND_SERVER, 1)[0]
				wantFailedSpan(t, request, "UNAVAILABLE")
				wantContains(t, request.String(), "POST /graphql", "Named", raw)
				for i, attempt := range spansOf(t, collector, failed, trace.Span_SPAN_KIND_CLIENT, 2) {
					wantFailedSpan(t, attempt, raw)
					wantEqual(t, "parent", string(attempt.GetParentSpanId()), string(request.GetSpanId()))
					wantEqual(t, "traceparent", calls[i].Header.Get("Traceparent")[:52], fmt.Sprintf("00-%s-%x", failed, attempt.GetSpanId()))
				}
				wantFailedSpan(t, spansOf(t, collector, unsent, trace.Span_SPAN_KIND_INTERNAL, 1)[0], "breaker")
				wantContains(t, spansOf(t, collector, invalid, trace.Span_SPAN_KIND_SERVER, 1)[0].String(), "GRAPHQL_VALIDATION_FAILED")
				wantContains(t, collector.String(), "edge-7")
			})
		})
	}
}

func TestTracingContinuesTheClientsTraceUnlessItIsOff(t *testing.T) {
	t.Parallel()
	const id, parent = "4bf92f3577b34da6a3ce929d0e0e4736", "00f067aa0ba902b7"
	for setting, n := range map[string]int{"OTEL_TRACES_EXPORTER=otlp": 1, "OTEL_TRACES_EXPORTER=none": 0, "OTEL_SDK_DISABLED=true": 0} {
		t.Run(setting, func(t *testing.T) {
			collector := harness.NewCollector(t, "http/protobuf")
			g := startHeld(t, "", "", append([]string{setting}, collector.Env...)...)
			g.Query(t, writeItem, "traceparent", "00-"+id+"-"+parent+"-01").Want(`{"put":{"id":"2"}}`)
			g.Stop()
			for _, span := range spansOf(t, collector, id, trace.Span_SPAN_KIND_SERVER, n) {
				wantEqual(t, "parent", fmt.Sprintf("%x", span.GetParentSpanId()), parent)
				wantEqual(t, "status", span.GetStatus().GetCode(), trace.Status_STATUS_CODE_UNSET)
			}
		})
	}
}

func TestCollectorThatIsDownCostsOnlyALogLine(t *testing.T) {
	g := startHeld(t, "", "", "OTEL_EXPORTER_OTLP_ENDPOINT=http://"+harness.RefusingAddress(t))
	g.Query(t, writeItem).Want(`{"put":{"id":"2"}}`)
	g.Stop()
	g.AwaitLogged("cannot export spans")
}

func TestUnknownExportProtocolStopsStartUp(t *testing.T) {
	cmd := harness.Command(t, "check", "-c", overREST(t).project(itemSchema).Write(t))
	cmd.Env = append(cmd.Env, harness.NewCollector(t, "http/json").Env...)
	check := harness.StartProcess(t, cmd)
	check.WantExit(1)
	wantContains(t, check.Log(), "use http/protobuf or grpc")
}

func TestEchoedCredentialsAreRedactedEverywhere(t *testing.T) {
	overBoth(t, func(t *testing.T, s *service) {
		secrets := []string{"user-token-1", "session-value-2", "gateway-key-3"}
		echo := "rejected " + strings.Join(secrets, " and ")
		s.on("Get", harness.Fail(codes.InvalidArgument, echo, &errdetails.ErrorInfo{Reason: "REJECTED"}, badRequest("id", echo)))
		collector := harness.NewCollector(t, "grpc")
		p := s.project(itemSchema, "headers: {forward: [authorization, cookie], set: {x-api-key: gateway-key-3}}")
		g := harness.Start(t, p, collector.Env...)
		response := g.Query(t, readItem, "Authorization", "Bearer user-token-1", "Cookie", "theme=dark; sid=session-value-2")
		g.Stop()
		for _, text := range []string{response.Body, g.Log(), collector.String()} {
			wantContains(t, text, "rejected [redacted] and [redacted] and [redacted]")
			wantLacks(t, text, secrets...)
		}
	})
}

func TestCredentialEchoedByReflectionIsRedacted(t *testing.T) {
	t.Parallel()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	server := grpc.NewServer(grpc.UnknownServiceHandler(func(any, grpc.ServerStream) error {
		return status.Error(codes.Unauthenticated, "rejected gateway-key-3")
	}))
	go func() { _ = server.Serve(listener) }() // It ends with Stop.
	t.Cleanup(server.Stop)
	g := harness.Start(t, harness.Project{
		Config: "upstreams: {u: {url: 'grpc://" + listener.Addr().String() + "', headers: {set: {x-api-key: gateway-key-3}}}}",
		Schema: firstServiceSchema,
	})
	wantContains(t, g.Log(), "rejected [redacted]")
	wantLacks(t, g.Log(), "gateway-key-3")
}
