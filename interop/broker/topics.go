package broker

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"
)

// Client returns a client of the plaintext listener, which the caller closes.
func (b *Broker) Client(options ...kgo.Opt) (*kgo.Client, error) {
	return kgo.NewClient(append([]kgo.Opt{kgo.SeedBrokers(b.Address), kgo.DisableClientMetrics()}, options...)...)
}

// Admin returns a client for topics, groups and offsets, which the caller closes.
func (b *Broker) Admin() (*kadm.Client, error) {
	client, err := b.Client(
		kgo.MetadataMinAge(10*time.Millisecond),
		kgo.RetryBackoffFn(func(int) time.Duration { return 50 * time.Millisecond }),
	)
	if err != nil {
		return nil, err
	}
	return kadm.NewClient(client), nil
}

// CreateTopics returns once the node leads every partition of the new topics,
// which is a little after it has agreed to make them.
func (b *Broker) CreateTopics(ctx context.Context, partitions int32, topics ...string) error {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	admin, err := b.Admin()
	if err != nil {
		return err
	}
	defer admin.Close()
	created, err := admin.CreateTopics(ctx, partitions, 1, nil, topics...)
	if err := errors.Join(err, created.Error()); err != nil {
		return fmt.Errorf("creating %v: %w", topics, err)
	}
	return retry(ctx, func() error {
		ends, err := admin.ListEndOffsets(ctx, topics...)
		return errors.Join(err, ends.Error())
	})
}
