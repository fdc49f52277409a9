package kafka

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/breakwater-graphql/breakwater/errmap"
	"github.com/breakwater-graphql/breakwater/internal/value"
)

const (
	feedStartTimeout = 10 * time.Second
	// partitionCheck is the time between looks for partitions that have been added.
	partitionCheck = 5 * time.Second
)

// feed is the one consumer of a topic, which lasts while that has subscribers.
type feed struct {
	*Client
	topic string
	stop  context.CancelFunc
	// started is closed once the feed knows where "now" is, or has a failure.
	started chan struct{}
	failure *errmap.Error
	// subscribers is replaced rather than changed, under the client's lock.
	subscribers []*subscriber
}

// join starts the topic's feed if s is its first subscriber.
func (c *Client) join(topic string, s *subscriber) *feed {
	c.mu.Lock()
	defer c.mu.Unlock()
	f := c.feeds[topic]
	if f == nil {
		ctx, stop := context.WithCancel(c.shared.Context())
		f = &feed{Client: c, topic: topic, stop: stop, started: make(chan struct{})}
		c.feeds[topic] = f
		go f.run(ctx)
	}
	f.subscribers = append(slices.Clip(f.subscribers), s)
	return f
}

func (f *feed) leave(s *subscriber) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.subscribers = slices.DeleteFunc(slices.Clone(f.subscribers), func(other *subscriber) bool { return other == s })
	if len(f.subscribers) == 0 {
		f.retire()
	}
}

// retire lets the next subscriber start a new feed. The lock must be held.
func (f *feed) retire() {
	if f.stop(); f.feeds[f.topic] == f {
		delete(f.feeds, f.topic)
	}
}

func (f *feed) run(ctx context.Context) {
	consumer, partitions, err := f.start(ctx)
	if f.failure = err; err == nil {
		close(f.started)
		defer consumer.Close()
		err = f.deliver(ctx, consumer, partitions)
	} else {
		defer close(f.started)
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	f.retire()
	for _, s := range f.subscribers {
		s.end(err)
	}
}

// start fixes the offsets before any subscription is open, so that none misses
// a record which is written just after.
func (f *feed) start(ctx context.Context) (*kgo.Client, int, *errmap.Error) {
	ctx, cancel := context.WithTimeout(ctx, feedStartTimeout)
	defer cancel()
	ends, failure := f.ends(ctx)
	if failure != nil {
		return nil, 0, failure
	}
	offsets := map[int32]kgo.Offset{}
	for partition, end := range ends {
		offsets[partition] = kgo.NewOffset().At(end.Offset)
	}
	consumer, err := f.Connect(kgo.ConsumePartitions(map[string]map[int32]kgo.Offset{f.topic: offsets}))
	return consumer, len(offsets), errmap.From(err)
}

func (f *feed) ends(ctx context.Context) (map[int32]kadm.ListedOffset, *errmap.Error) {
	if err := f.Confirm(ctx, f.topic); err != nil {
		return nil, err
	}
	listed, err := f.Admin().ListCommittedOffsets(ctx, f.topic)
	if err = errors.Join(err, listed.Error()); err != nil {
		return nil, f.classify(ctx, f.topic, err, errmap.NotSent)
	}
	return listed[f.topic], nil
}

// deliver waits out a cluster that is down, and then goes on where it was.
func (f *feed) deliver(ctx context.Context, consumer *kgo.Client, partitions int) *errmap.Error {
	for ctx.Err() == nil {
		period, cancel := context.WithTimeout(ctx, partitionCheck)
		for period.Err() == nil {
			fetches := consumer.PollFetches(period)
			if f.dispatch(fetches); HasLostTopic(fetches) {
				cancel()
				return f.options.Errors.Unreachable(kerr.UnknownTopicID, errmap.NotSent)
			}
		}
		cancel()
		check, cancel := context.WithTimeout(ctx, time.Second)
		ends, err := f.ends(check)
		if cancel(); err != nil && !err.Retryable {
			return err
		}
		for ; partitions < len(ends); partitions++ {
			consumer.AddConsumePartitions(map[string]map[int32]kgo.Offset{f.topic: {int32(partitions): kgo.NewOffset().AtStart()}})
		}
	}
	return f.options.Errors.Unreachable(kerr.BrokerNotAvailable, errmap.NotSent)
}

func (f *feed) dispatch(fetches kgo.Fetches) {
	f.mu.Lock()
	subscribers := f.subscribers
	f.mu.Unlock()
	for record := range fetches.RecordsAll() {
		event := f.read(record)
		for _, s := range subscribers {
			s.offer(event)
		}
	}
}

// read returns a Doc of no pool, which all the subscribers share.
func (f *feed) read(record *kgo.Record) *value.Doc {
	event := value.NewDoc()
	if event.Bytes = slices.Clone(record.Value); record.Value == nil { // a tombstone
		event.Root = event.Null()
	} else if err := event.ParseJSON(); err != nil {
		failure := errmap.BadValue(f.options.Errors.Name, fmt.Sprintf("a record of %s is not JSON", f.topic))
		failure.Cause = fmt.Errorf("%s: %w", PositionOf(record).ID(), err)
		event.Reset()
		event.Root = event.Null()
		event.Root.Fail(value.Failure{Err: failure})
	}
	return event
}
