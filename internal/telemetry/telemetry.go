// Package telemetry is what an operator sees: logs, traces and metrics, tied
// together by each request's W3C trace id. It installs nothing globally.
package telemetry

import (
	"context"
	"fmt"
	"log/slog"
	"sync"

	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/trace"
)

// Options say what to record. Tracing is set by the OTEL_* variables.
type Options struct {
	Log     *slog.Logger
	Metrics bool
}

// Telemetry records the requests and calls of one gateway.
type Telemetry struct {
	log *slog.Logger
	// unsampled is for lines that have already passed a sampler.
	unsampled *slog.Logger
	samplers  *samplers

	// These are nil when they are off.
	provider *sdktrace.TracerProvider
	tracer   trace.Tracer
	metrics  *metrics

	operations sync.Map // [2]string{upstream, operation} to *Operation
}

// New fails only if an OTEL_* variable cannot be used. It contacts nothing.
func New(ctx context.Context, options Options) (*Telemetry, error) {
	traced := tracedHandler{options.Log.Handler()}
	t := &Telemetry{unsampled: slog.New(traced), samplers: &samplers{log: options.Log}}
	t.log = slog.New(sampledHandler{traced, t.samplers})
	if options.Metrics {
		t.metrics = newMetrics()
	}
	var err error
	if t.provider, err = newProvider(ctx, t.log); err != nil {
		return nil, fmt.Errorf("set up tracing: %w", err)
	}
	if t.provider != nil {
		t.tracer = t.provider.Tracer("github.com/breakwater-graphql/breakwater")
	}
	return t, nil
}

// Log returns a logger that adds the traceId to each line about a request, and
// samples warnings and errors under a flood. Its messages must be constants.
func (t *Telemetry) Log() *slog.Logger { return t.log }

// Shutdown sends the spans that are waiting, and logs the counts of dropped lines.
func (t *Telemetry) Shutdown(ctx context.Context) error {
	defer t.samplers.flush()
	if t.provider == nil {
		return nil
	}
	if err := t.provider.Shutdown(ctx); err != nil {
		return fmt.Errorf("flush spans: %w", err)
	}
	return nil
}
