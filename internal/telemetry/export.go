package telemetry

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"os"
	"strings"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/exporters/otlp/otlptrace/otlptracegrpc"
	"go.opentelemetry.io/otel/exporters/otlp/otlptrace/otlptracehttp"
	"go.opentelemetry.io/otel/sdk/resource"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
)

// newProvider returns nil unless the environment asks for traces.
func newProvider(ctx context.Context, log *slog.Logger) (*sdktrace.TracerProvider, error) {
	switch name := strings.ToLower(os.Getenv("OTEL_TRACES_EXPORTER")); {
	case name == "none", strings.EqualFold(os.Getenv("OTEL_SDK_DISABLED"), "true"), name == "" && otlpSetting("ENDPOINT") == "":
		return nil, nil
	case name != "" && name != "otlp":
		return nil, fmt.Errorf("OTEL_TRACES_EXPORTER is %q; use otlp or none", name)
	}
	service, err := resource.New(ctx,
		resource.WithAttributes(attribute.String("service.name", "breakwater")), resource.WithTelemetrySDK(), resource.WithFromEnv())
	if err != nil {
		return nil, fmt.Errorf("OTEL_RESOURCE_ATTRIBUTES: %w", err)
	}
	exporter, err := newExporter(ctx)
	if err != nil {
		return nil, err
	}
	return sdktrace.NewTracerProvider(sdktrace.WithResource(service), sdktrace.WithBatcher(loggedExporter{exporter, log})), nil
}

func newExporter(ctx context.Context) (sdktrace.SpanExporter, error) {
	switch protocol := otlpSetting("PROTOCOL"); protocol {
	case "", "http/protobuf":
		return otlptracehttp.New(ctx)
	case "grpc":
		return otlptracegrpc.New(ctx)
	default:
		return nil, fmt.Errorf("OTEL_EXPORTER_OTLP_PROTOCOL is %q; use http/protobuf or grpc", protocol)
	}
}

func otlpSetting(name string) string {
	return cmp.Or(os.Getenv("OTEL_EXPORTER_OTLP_TRACES_"+name), os.Getenv("OTEL_EXPORTER_OTLP_"+name))
}

// loggedExporter keeps failures from the SDK, which would hand them to a global
// handler that writes plain text among the JSON lines.
type loggedExporter struct {
	sdktrace.SpanExporter
	log *slog.Logger
}

func (e loggedExporter) ExportSpans(ctx context.Context, spans []sdktrace.ReadOnlySpan) error {
	if err := e.SpanExporter.ExportSpans(ctx, spans); err != nil {
		e.log.WarnContext(ctx, "cannot export spans", "spans", len(spans), "cause", err)
	}
	return nil
}
