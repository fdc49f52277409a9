package consumer

import (
	"context"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/breakwater-graphql/breakwater/upstreams/kafka"
)

// moveGrace is how long a worker that has been stopped still waits for the broker.
// If it gave up at once, each rebalance would repeat the records being moved.
const moveGrace = 3 * time.Second

// produce returns nil only once the record is acknowledged.
func (w *worker) produce(ctx context.Context, record *kgo.Record) error {
	done := make(chan error, 1)
	go func() { done <- produce(w.halt, w.Cluster, w.client, record) }()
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

func produce(ctx context.Context, cluster *kafka.Client, client *kgo.Client, record *kgo.Record) error {
	err := client.ProduceSync(ctx, unsent(record)).FirstErr()
	if kafka.IsRefusedRecord(err) {
		_, err = cluster.ProduceAlone(ctx, unsent(record))
	}
	return err
}

// unsent returns a copy that no producer has marked. Its time is that of sending.
func unsent(r *kgo.Record) *kgo.Record {
	return &kgo.Record{Topic: r.Topic, Key: r.Key, Value: r.Value, Headers: r.Headers}
}
