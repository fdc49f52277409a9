package telemetry

import (
	"context"
	"net/http"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/trace"
)

// RecordOutcome is what a consumer did with a record.
type RecordOutcome string

// The outcomes. A record is left when its consumer stops, and is delivered again.
const (
	Applied RecordOutcome = "applied"
	Delayed RecordOutcome = "delayed"
	Dead    RecordOutcome = "dead"
	Left    RecordOutcome = "left"
)

// Record records a consumer's work on one.
type Record struct {
	span            trace.Span
	metrics         *metrics
	consumer, topic string
}

// StartRecord returns a context that continues the trace in a record's headers, or
// else begins one.
func (t *Telemetry) StartRecord(ctx context.Context, consumer, topic string, header http.Header) (context.Context, Record) {
	ctx, record := continueTrace(ctx, header), Record{metrics: t.metrics, consumer: consumer, topic: topic}
	if t.tracer == nil {
		return ensureTrace(ctx), record
	}
	ctx, record.span = t.tracer.Start(ctx, "process "+topic, trace.WithSpanKind(trace.SpanKindConsumer), trace.WithAttributes(
		attribute.String("messaging.system", "kafka"), attribute.String("messaging.destination.name", topic), attribute.String("breakwater.consumer", consumer)))
	return ctx, record
}

// End must be called once.
func (r Record) End(outcome RecordOutcome) {
	if r.metrics != nil {
		r.metrics.records.WithLabelValues(r.consumer, r.topic, string(outcome)).Inc()
	}
	if r.span == nil {
		return
	}
	if r.span.SetAttributes(attribute.String("breakwater.outcome", string(outcome))); outcome == Delayed || outcome == Dead {
		r.span.SetStatus(codes.Error, string(outcome))
	}
	r.span.End()
}
