// Package consumer runs a GraphQL operation for each record of a Kafka topic. A
// record that fails moves on to a retry topic or to the dead letters, so that it
// never holds up those behind it.
package consumer

import (
	"context"
	"errors"
	"log/slog"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/vektah/gqlparser/v2/gqlerror"

	"github.com/breakwater-graphql/breakwater/internal/telemetry"
	"github.com/breakwater-graphql/breakwater/internal/value"
	"github.com/breakwater-graphql/breakwater/upstreams/kafka"
)

// Consumer is one member of a consumer group.
type Consumer struct {
	Name string
	Route
	Cluster *kafka.Client
	// Execute runs the operation, and returns the errors that left its work undone.
	Execute   func(ctx context.Context, variables value.Value, headers http.Header) gqlerror.List
	Telemetry *telemetry.Telemetry
}

// member is a running Consumer.
type member struct {
	*Consumer
	// halt ends when even the records under way are to be given up.
	halt   context.Context
	client *kgo.Client
	topics []string
	log    *slog.Logger

	mu      sync.Mutex
	workers map[partitionKey]*worker
}

type partitionKey struct {
	topic     string
	partition int32
}

// Run consumes until ctx ends. It then finishes the records under way, commits
// and leaves the group, unless halt ends first.
func (c *Consumer) Run(ctx, halt context.Context) {
	for ctx.Err() == nil && halt.Err() == nil {
		if err := c.join(ctx, halt); err != nil {
			c.Telemetry.Log().Error("cannot consume", "consumer", c.Name, "cause", err)
			return
		}
	}
}

// join is one membership of the group, which also ends if a topic is deleted.
func (c *Consumer) join(ctx, halt context.Context) error {
	m := &member{Consumer: c, halt: halt, topics: c.Topics(), log: c.Telemetry.Log().With("consumer", c.Name), workers: map[partitionKey]*worker{}}
	if !m.awaitTopics(ctx) {
		return nil
	}
	var err error
	if m.client, err = c.Cluster.Connect(m.groupOptions()...); err != nil {
		return err
	}
	m.log.Info("consuming", "topic", c.Topic, "group", c.Group)
	for hasLostTopic := false; ctx.Err() == nil && !hasLostTopic; {
		fetches := m.client.PollFetches(ctx)
		hasLostTopic = kafka.HasLostTopic(fetches)
		fetches.EachPartition(m.dispatch)
		m.client.AllowRebalance()
	}
	m.stop(func(partitionKey) bool { return true })
	m.client.Close() // which revokes the partitions, and so commits
	return nil
}

// awaitTopics keeps a record from being taken up while it has nowhere to go.
func (m *member) awaitTopics(ctx context.Context) bool {
	for reported := ""; ; {
		attempt, cancel := context.WithTimeout(ctx, 5*time.Second)
		err := m.Cluster.Confirm(attempt, m.topics...)
		if cancel(); err == nil || ctx.Err() != nil {
			return ctx.Err() == nil
		}
		if err.Message != reported {
			reported = err.Message
			m.log.Error("cannot consume yet", "cause", err)
		}
		sleep(ctx, time.Second)
	}
}

// sleep returns false if ctx has ended.
func sleep(ctx context.Context, d time.Duration) bool {
	if d > 0 {
		select {
		case <-ctx.Done():
		case <-time.After(d):
		}
	}
	return ctx.Err() == nil
}

func (m *member) groupOptions() []kgo.Opt {
	return []kgo.Opt{
		kgo.WithContext(m.halt),
		kgo.ConsumerGroup(m.Group),
		kgo.ConsumeTopics(m.topics[:len(m.topics)-1]...),
		kgo.ConsumeStartOffset(kgo.NewOffset().AtStart()),
		kgo.ConsumeResetOffset(kgo.NewOffset().AtStart()),
		kgo.AutoCommitMarks(),
		kgo.AutoCommitInterval(250 * time.Millisecond),
		kgo.BlockRebalanceOnPoll(),
		// The partitions of a replica that is killed wait for this long.
		kgo.SessionTimeout(10 * time.Second),
		kgo.HeartbeatInterval(time.Second),
		// A partition that is resumed has to wait for the fetch that is under way.
		kgo.FetchMaxWait(200 * time.Millisecond),
		kgo.FetchMaxPartitionBytes(maxBacklog / 4),
		kgo.OnPartitionsRevoked(func(ctx context.Context, client *kgo.Client, revoked map[string][]int32) {
			m.release(revoked)
			ctx, cancel := context.WithTimeout(ctx, commitTimeout)
			defer cancel()
			if err := client.CommitMarkedOffsets(ctx); err != nil {
				m.log.Warn("cannot commit, so some records will be delivered again", "cause", err)
			}
		}),
		kgo.OnPartitionsLost(func(_ context.Context, _ *kgo.Client, lost map[string][]int32) { m.release(lost) }),
	}
}

const commitTimeout = 5 * time.Second

// dispatch hands records to their partition's worker, and never waits for it.
func (m *member) dispatch(p kgo.FetchTopicPartition) {
	if p.Err != nil && !errors.Is(p.Err, context.Canceled) {
		m.log.Warn("cannot fetch", "topic", p.Topic, "cause", p.Err)
	}
	if len(p.Records) == 0 {
		return
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	key := partitionKey{p.Topic, p.Partition}
	if m.workers[key] == nil {
		m.workers[key] = m.startWorker(key)
	}
	m.workers[key].add(p.Records)
}

func (m *member) release(partitions map[string][]int32) {
	m.stop(func(key partitionKey) bool { return slices.Contains(partitions[key.topic], key.partition) })
}

// stop waits for the chosen workers to finish their current records.
func (m *member) stop(chosen func(partitionKey) bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for key, w := range m.workers {
		if chosen(key) {
			w.stop()
		}
	}
	for key, w := range m.workers {
		if chosen(key) {
			<-w.done
			m.client.ResumeFetchPartitions(w.partition) // in case it comes back
			delete(m.workers, key)
		}
	}
}
