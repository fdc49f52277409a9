package kafka

import (
	"context"
	"errors"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
)

const (
	maxUnsentBytes = 64 << 20
	// maxRecordSize is as large as a batch may be unless the broker's requests are
	// allowed to be larger than usual.
	maxRecordSize = 96 << 20
	// maxAlone bounds the records that have connections of their own at one time.
	maxAlone = 4
)

var errNoTurn = errors.New("too many large records are waiting for the broker")

// Produce writes a copy of the record, and returns that once it is acknowledged. If
// ctx ends first, it may still be written.
func (c *Client) Produce(ctx context.Context, record *kgo.Record) (*kgo.Record, error) {
	producer := c.producer.Load()
	written, err := produce(ctx, producer, record)
	if errors.Is(err, kerr.UnknownTopicID) {
		if err := c.replaceProducer(producer); err != nil {
			return nil, err
		}
		written, err = produce(ctx, c.producer.Load(), record)
	}
	if IsRefusedRecord(err) {
		return c.produceAlone(ctx, record)
	}
	return written, err
}

// Unsent returns a copy that no producer has marked. Its time is that of sending.
func Unsent(r *kgo.Record) *kgo.Record {
	return &kgo.Record{Topic: r.Topic, Key: r.Key, Value: r.Value, Headers: r.Headers}
}

func produce(ctx context.Context, producer *kgo.Client, record *kgo.Record) (*kgo.Record, error) {
	record = Unsent(record)
	acknowledged := make(chan error, 1)
	// One record's context, if it ended, would fail all those of its partition.
	producer.TryProduce(context.WithoutCancel(ctx), record, func(_ *kgo.Record, err error) { acknowledged <- err })
	select {
	case err := <-acknowledged:
		return record, err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// replaceProducer is for a topic that was deleted, since a producer refuses any other
// of that name. To purge the topic from it would start its sequence numbers anew, and
// a broker could then drop a record as a repeat.
func (c *Client) replaceProducer(old *kgo.Client) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	life := c.shared.Context()
	if c.producer.Load() != old || life.Err() != nil {
		return nil
	}
	next, err := c.Connect(kgo.MaxBufferedBytes(maxUnsentBytes), kgo.RequestRetries(1))
	if err != nil {
		return err
	}
	if c.producer.Store(next); old != nil {
		go func() {
			select {
			case <-time.After(deliveryTimeout): // for the records of other topics
			case <-life.Done():
			}
			old.Close()
		}()
	}
	return nil
}

// produceAlone is for a record that [IsRefusedRecord]. A broker refuses whole
// batches, by their compressed size, so this sends one of its own, compressed hard.
func (c *Client) produceAlone(ctx context.Context, record *kgo.Record) (*kgo.Record, error) {
	select {
	case c.alone <- struct{}{}:
		defer func() { <-c.alone }()
	case <-ctx.Done():
		return nil, errNoTurn
	}
	alone, err := c.Connect(kgo.ProducerBatchMaxBytes(maxRecordSize), kgo.ProducerBatchCompression(kgo.ZstdCompression()))
	if err != nil {
		return nil, err
	}
	defer alone.Close()
	return produce(ctx, alone, record)
}
