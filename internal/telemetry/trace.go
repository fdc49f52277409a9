package telemetry

import (
	"context"
	"encoding/binary"
	"encoding/hex"
	"math/rand/v2"
	"net/http"
	"strings"

	"go.opentelemetry.io/otel/propagation"
	"go.opentelemetry.io/otel/trace"
)

// continueTrace begins anew if there are several parents to choose from.
func continueTrace(ctx context.Context, header http.Header) context.Context {
	parents := header["Traceparent"]
	if len(parents) != 1 {
		return ctx
	}
	if parent := withKnownFlags(parents[0]); parent != parents[0] {
		header = http.Header{"Traceparent": {parent}, "Tracestate": header["Tracestate"]}
	}
	return propagation.TraceContext{}.Extract(ctx, propagation.HeaderCarrier(header))
}

// withKnownFlags clears the reserved flags, for which OpenTelemetry would drop the trace.
func withKnownFlags(parent string) string {
	const flagsAt, known = 53, trace.FlagsSampled | trace.FlagsRandom
	text := parent[min(flagsAt, len(parent)):]
	flags, err := hex.DecodeString(text)
	if err != nil || len(flags) != 1 || trace.TraceFlags(flags[0])&^known == 0 || text != strings.ToLower(text) {
		return parent
	}
	return parent[:flagsAt] + (trace.TraceFlags(flags[0]) & known).String()
}

// ensureTrace makes real ids where there is no tracer to make them.
func ensureTrace(ctx context.Context) context.Context {
	if trace.SpanContextFromContext(ctx).IsValid() {
		return ctx
	}
	var ids trace.SpanContextConfig
	for _, word := range [][]byte{ids.TraceID[:8], ids.TraceID[8:], ids.SpanID[:]} {
		binary.BigEndian.PutUint64(word, max(rand.Uint64(), 1)) //nolint:gosec // ids must be unique, not secret
	}
	return trace.ContextWithSpanContext(ctx, trace.NewSpanContext(ids))
}

// WithTrace returns a context that is in a trace: that of ctx, or else that of
// header, or else a new one.
func WithTrace(ctx context.Context, header http.Header) context.Context {
	if trace.SpanContextFromContext(ctx).IsValid() {
		return ctx
	}
	return ensureTrace(continueTrace(ctx, header))
}

// TraceID returns the 32 hex digits of the trace that ctx is in.
func TraceID(ctx context.Context) string {
	return trace.SpanContextFromContext(ctx).TraceID().String()
}

// Propagate returns the traceparent and tracestate headers for a call.
func Propagate(ctx context.Context) (parent, state string) {
	span := trace.SpanContextFromContext(ctx)
	if !span.IsValid() {
		return "", ""
	}
	traceID, spanID := span.TraceID(), span.SpanID()
	text := append(make([]byte, 0, 64), "00-"...)
	text = append(hex.AppendEncode(text, traceID[:]), '-')
	text = append(hex.AppendEncode(text, spanID[:]), '-')
	return string(hex.AppendEncode(text, []byte{byte(span.TraceFlags())})), span.TraceState().String()
}
