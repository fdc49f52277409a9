package consumer

import (
	"context"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
)

// moveGrace is how long a worker that has been stopped still waits for the broker.
// If it gave up at once, each rebalance would repeat the records being moved.
const moveGrace = 3 * time.Second

// produce returns nil only once the record is acknowledged.
func (w *worker) produce(ctx context.Context, record *kgo.Record) error {
	done := make(chan error, 1)
	go func() {
		_, err := w.Cluster.Produce(w.halt, record)
		done <- err
	}()
	select {
	case err := <-done:
		return err
	case <-ctx.Done():
	}
	select {
	case err := <-done:
		return err
	case <-time.After(moveGrace):
		return ctx.Err()
	}
}
