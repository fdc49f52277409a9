package telemetry

import (
	"context"
	"log/slog"
	"time"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/trace"

	"github.com/breakwater-graphql/breakwater/errmap"
)

const callFailed = "upstream call failed"

// Operation records the calls to one method or route of an upstream. The errors
// that it is given must have been through [Redact].
type Operation struct {
	telemetry      *Telemetry
	upstream, name string
	failures       *sampler
	metrics        *operationMetrics // nil when they are off
}

// Operation returns the same value for the same names. They become labels, so
// they must come from the schema, never from a request.
func (t *Telemetry) Operation(upstream, operation string) *Operation {
	o := &Operation{telemetry: t, upstream: upstream, name: operation, failures: t.samplers.of(lineKind{callFailed, upstream, operation})}
	if t.metrics != nil {
		o.metrics = t.metrics.operation(upstream, operation)
	}
	found, _ := t.operations.LoadOrStore([2]string{upstream, operation}, o)
	return found.(*Operation)
}

// Attempt is one sending of a call.
type Attempt struct {
	span    trace.Span
	metrics *operationMetrics
	began   time.Time
}

// Start begins an attempt, which must be ended. Give the context to [Propagate].
func (o *Operation) Start(ctx context.Context, field string, attempt int) (context.Context, Attempt) {
	a := Attempt{metrics: o.metrics}
	if o.metrics != nil {
		a.began = time.Now()
	}
	if o.telemetry.tracer != nil {
		ctx, a.span = o.startSpan(ctx, trace.SpanKindClient, field)
		a.span.SetAttributes(attribute.Int("breakwater.attempt", attempt))
	}
	return ctx, a
}

// End records how the attempt went; err is nil for a success.
func (a Attempt) End(err *errmap.Error) {
	if a.metrics != nil {
		a.metrics.attempted(time.Since(a.began), err)
	}
	if a.span != nil {
		endSpan(a.span, err)
	}
}

// Failed records a call's final failure. One that the gateway refused has no
// attempt to show for it, so it gets a span here.
func (o *Operation) Failed(ctx context.Context, field string, err *errmap.Error) {
	if err.Origin == errmap.OriginGateway {
		if o.metrics != nil {
			o.metrics.refusals.WithLabelValues(err.Category.String()).Inc()
		}
		if o.telemetry.tracer != nil {
			_, span := o.startSpan(ctx, trace.SpanKindInternal, field)
			endSpan(span, err)
		}
	}
	if log := o.telemetry.unsampled; log.Enabled(ctx, slog.LevelWarn) && o.failures.allow() {
		log.WarnContext(ctx, callFailed, "upstream", o.upstream, "operation", o.name, "field", field, "code", err.Code, "cause", cause(err))
	}
}

func (o *Operation) startSpan(ctx context.Context, kind trace.SpanKind, field string) (context.Context, trace.Span) {
	return o.telemetry.tracer.Start(ctx, o.name, trace.WithSpanKind(kind),
		trace.WithAttributes(attribute.String("breakwater.upstream", o.upstream), attribute.String("breakwater.field", field)))
}

func endSpan(span trace.Span, err *errmap.Error) {
	if err != nil && span.IsRecording() {
		span.SetStatus(codes.Error, cause(err))
		span.SetAttributes(errorAttributes(err)...)
	}
	span.End()
}

func errorAttributes(err *errmap.Error) []attribute.KeyValue {
	return []attribute.KeyValue{attribute.String("error.type", err.Category.String()), attribute.String("breakwater.error.code", err.Code)}
}

// cause is valid UTF-8, since OTLP refuses a whole batch for one bad string.
func cause(err *errmap.Error) string {
	if err.Cause == nil {
		return validText(err.Message)
	}
	return validText(err.Cause.Error())
}
