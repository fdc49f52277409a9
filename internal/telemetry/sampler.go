package telemetry

import (
	"context"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"
)

const (
	// Each kind of line is logged in full up to a burst, and then at a rate.
	lineBurst      = 100
	linesPerSecond = 10
	// droppedDelay is how long dropped lines are counted before that is logged.
	droppedDelay = time.Second
)

// lineKind is a set of lines that flood together, and that must not crowd out others.
type lineKind struct{ message, upstream, operation string }

type sampler struct {
	kind    lineKind
	log     *slog.Logger
	limiter *rate.Limiter
	dropped atomic.Int64
}

func (s *sampler) allow() bool {
	if s.limiter.Allow() {
		return true
	}
	if s.dropped.Add(1) == 1 {
		time.AfterFunc(droppedDelay, s.flush)
	}
	return false
}

func (s *sampler) flush() {
	dropped := s.dropped.Swap(0)
	if dropped == 0 {
		return
	}
	log := s.log
	if s.kind.upstream != "" {
		log = log.With("upstream", s.kind.upstream, "operation", s.kind.operation)
	}
	log.Warn("log lines dropped", "line", s.kind.message, "count", dropped)
}

type samplers struct {
	log    *slog.Logger
	byKind sync.Map // lineKind to *sampler
}

func (all *samplers) of(kind lineKind) *sampler {
	found, ok := all.byKind.Load(kind)
	if !ok {
		found, _ = all.byKind.LoadOrStore(kind, &sampler{kind: kind, log: all.log, limiter: rate.NewLimiter(linesPerSecond, lineBurst)})
	}
	return found.(*sampler)
}

func (all *samplers) flush() {
	for _, s := range all.byKind.Range {
		s.(*sampler).flush()
	}
}

// sampledHandler samples warnings and errors by their message.
type sampledHandler struct {
	slog.Handler
	samplers *samplers
}

func (h sampledHandler) Handle(ctx context.Context, record slog.Record) error {
	if record.Level >= slog.LevelWarn && !h.samplers.of(lineKind{message: record.Message}).allow() {
		return nil
	}
	return h.Handler.Handle(ctx, record)
}

func (h sampledHandler) WithAttrs(attrs []slog.Attr) slog.Handler {
	return sampledHandler{h.Handler.WithAttrs(attrs), h.samplers}
}

func (h sampledHandler) WithGroup(name string) slog.Handler {
	return sampledHandler{h.Handler.WithGroup(name), h.samplers}
}
