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

// maxRecordSize is as large as a batch may be unless the broker's requests are
// allowed to be larger than usual.
const maxRecordSize = 96 << 20

// produce tries a refused record again in a batch of its own, compressed hard.
// The broker's limit is on compressed batches, and the record passed it once.
func produce(ctx context.Context, cluster *kafka.Client, client *kgo.Client, record *kgo.Record) error {
	err := client.ProduceSync(ctx, unsent(record)).FirstErr()
	if !kafka.IsRefusedRecord(err) {
		return err
	}
	alone, err := cluster.Connect(kgo.ProducerBatchMaxBytes(maxRecordSize), kgo.ProducerBatchCompression(kgo.ZstdCompression()))
	if err != nil {
		return err
	}
	defer alone.Close()
	return alone.ProduceSync(ctx, unsent(record)).FirstErr()
}

// unsent returns a copy that no producer has marked. Its time is that of sending.
func unsent(r *kgo.Record) *kgo.Record {
	return &kgo.Record{Topic: r.Topic, Key: r.Key, Value: r.Value, Headers: r.Headers}
}
