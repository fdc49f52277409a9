package consumer

import (
	"context"
	"slices"
	"sync"

	"github.com/twmb/franz-go/pkg/kgo"
)

// maxBacklog is the bytes of waiting records at which a partition is paused. It is
// resumed at half of that, in time to fetch more.
const (
	maxBacklog     = 2 << 20
	recordOverhead = 200
)

// worker takes the records of one partition in order.
type worker struct {
	*member
	partition map[string][]int32
	// stage is the place of the partition's topic in the route.
	stage int
	stop  context.CancelFunc
	done  chan struct{}
	wake  chan struct{}

	mu       sync.Mutex
	backlog  []*kgo.Record
	bytes    int
	isPaused bool
}

func (m *member) startWorker(key partitionKey) *worker {
	ctx, stop := context.WithCancel(m.halt)
	w := &worker{
		member: m, partition: map[string][]int32{key.topic: {key.partition}}, stage: slices.Index(m.topics, key.topic),
		stop: stop, done: make(chan struct{}), wake: make(chan struct{}, 1),
	}
	go w.run(ctx)
	return w
}

func (w *worker) run(ctx context.Context) {
	defer close(w.done)
	for ctx.Err() == nil {
		record := w.take()
		switch {
		case record == nil:
			select {
			case <-w.wake:
			case <-ctx.Done():
			}
		case w.settle(ctx, record):
			w.client.MarkCommitRecords(record)
		default: // a later record's offset would cover this one too
			return
		}
	}
}

func weight(r *kgo.Record) int {
	bytes := recordOverhead + len(r.Key) + len(r.Value)
	for _, h := range r.Headers {
		bytes += len(h.Key) + len(h.Value)
	}
	return bytes
}

func (w *worker) add(records []*kgo.Record) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.backlog = append(w.backlog, records...)
	for _, r := range records {
		w.bytes += weight(r)
	}
	if w.bytes > maxBacklog && !w.isPaused {
		w.isPaused = true
		w.client.PauseFetchPartitions(w.partition)
	}
	select {
	case w.wake <- struct{}{}:
	default:
	}
}

// take returns nil if no record is waiting.
func (w *worker) take() *kgo.Record {
	w.mu.Lock()
	defer w.mu.Unlock()
	if len(w.backlog) == 0 {
		return nil
	}
	record := w.backlog[0]
	w.backlog[0], w.backlog, w.bytes = nil, w.backlog[1:], w.bytes-weight(record)
	if w.isPaused && w.bytes < maxBacklog/2 {
		w.isPaused = false
		w.client.ResumeFetchPartitions(w.partition)
	}
	return record
}
