package consumer

import (
	"context"
	"math/rand/v2"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/breakwater-graphql/breakwater/errmap"
	"github.com/breakwater-graphql/breakwater/internal/telemetry"
	"github.com/breakwater-graphql/breakwater/upstreams/kafka"
)

const (
	// triesInPlace is for the live topic. A retry topic gives one.
	triesInPlace = 3
	backoff      = 50 * time.Millisecond
	// maxWaitInPlace is the longest that live records wait behind a failing one.
	maxWaitInPlace = 500 * time.Millisecond
	// maxAskedWait bounds the wait that an upstream can ask of a whole partition.
	maxAskedWait = 5 * time.Minute
	holdInterval = 500 * time.Millisecond
)

// settle applies a record or moves it. It returns false if ctx ended first, and
// the record is left for whoever has the partition next.
func (w *worker) settle(ctx context.Context, record *kgo.Record) bool {
	l := readLetter(record, w.Route)
	if l.group != w.Group { // another group of the same topic has moved it, or sent it back
		return true
	}
	if !sleep(ctx, w.untilDue(l)) {
		return false
	}
	traced, observed := w.Telemetry.StartRecord(w.halt, w.Name, record.Topic, l.requestHeaders())
	outcome := w.work(ctx, traced, l)
	observed.End(outcome)
	return outcome != telemetry.Left
}

func (w *worker) untilDue(l *letter) time.Duration {
	if w.stage == 0 {
		return 0
	}
	wait := max(w.Delays[w.stage-1], min(l.retryAfter, maxAskedWait))
	return min(time.Until(l.Timestamp.Add(wait)), wait) // whatever the clock of its mover said
}

// work makes its calls under traced, so that the end of ctx never cuts one short.
func (w *worker) work(ctx, traced context.Context, l *letter) telemetry.RecordOutcome {
	triesLeft, isLast := 1, w.stage == len(w.Delays)
	if w.stage == 0 {
		triesLeft = triesInPlace
	}
	for isHeld := false; ; {
		f := w.try(traced, l, triesLeft)
		switch {
		case f == nil:
			return telemetry.Applied
		case traced.Err() != nil:
			return telemetry.Left
		case f.Retryable && isLast && f.isOutage(w.stage == 0):
			if !isHeld {
				isHeld = true
				w.log.WarnContext(traced, "a partition is paused until its upstream is back", "topic", l.Topic, "partition", l.Partition, "code", f.Code)
			}
			if !sleep(ctx, min(max(f.RetryAfter, holdInterval), maxAskedWait)) {
				return telemetry.Left
			}
			continue
		}
		l.tries, triesLeft = l.tries+f.attempts, triesLeft-f.attempts
		// After the gateway's own refusal, another try would only meet the same.
		isWorthWaiting := isLast || f.RetryAfter <= maxWaitInPlace && f.Origin != errmap.OriginGateway
		if !f.Retryable || triesLeft <= 0 || !isWorthWaiting {
			return w.moveOn(ctx, traced, l, f.Error)
		}
		if !sleep(ctx, min(max(f.RetryAfter, backoff/2+rand.N(backoff)), maxAskedWait)) { //nolint:gosec // jitter needs no secrecy
			return telemetry.Left
		}
	}
}

func (w *worker) moveOn(ctx, traced context.Context, l *letter, failure *errmap.Error) telemetry.RecordOutcome {
	topic, outcome := w.DeadLetterTopic(), telemetry.Dead
	if failure.Retryable && w.stage < len(w.Delays) {
		topic, outcome = w.topics[w.stage+1], telemetry.Delayed
	}
	traceID := telemetry.TraceID(traced)
	for moved := l.failed(topic, failure, traceID); ; {
		err := w.produce(ctx, moved)
		switch {
		case err == nil:
			if outcome == telemetry.Dead {
				w.log.WarnContext(traced, "a record went to the dead letters", "id", l.origin.ID(), "code", failure.Code, "cause", failure.Message)
			}
			return outcome
		case !kafka.IsRefusedRecord(err):
			w.log.WarnContext(traced, "cannot move a record yet", "topic", moved.Topic, "cause", err)
		case moved.Topic != w.DeadLetterTopic():
			moved, outcome = l.failed(w.DeadLetterTopic(), failure, traceID), telemetry.Dead
			continue
		case !hasHeader(moved, omittedHeader):
			moved = l.pointer(moved)
			continue
		default:
			w.log.ErrorContext(traced, "the dead letters refuse even a record with no value", "topic", moved.Topic, "cause", err)
		}
		if !sleep(ctx, time.Second) {
			return telemetry.Left
		}
	}
}
