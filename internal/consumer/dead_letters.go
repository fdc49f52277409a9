package consumer

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/breakwater-graphql/breakwater/errmap"
	"github.com/breakwater-graphql/breakwater/upstreams/kafka"
)

// DeadLetters is the records that one group has given up on. Kafka cannot remove
// one, so those that have been sent back are told by the offsets of a second group.
type DeadLetters struct {
	Route
	Cluster *kafka.Client
}

// DeadLetter is a record, and why it died.
type DeadLetter struct {
	ID             string             `json:"id"`
	Time           time.Time          `json:"time"`
	Code           string             `json:"code"`
	Category       string             `json:"category"`
	Message        string             `json:"message"`
	Retryable      bool               `json:"retryable"`
	TraceID        string             `json:"traceId"`
	Violations     []errmap.Violation `json:"violations,omitempty"`
	Retries        int                `json:"retries"`
	OutcomeUnknown bool               `json:"outcomeUnknown,omitempty"`
	Key            string             `json:"key"`
	Value          string             `json:"value"`
	// ValueOmitted says that the record was too large to move, and is only at its origin.
	ValueOmitted bool `json:"valueOmitted,omitempty"`
}

func describe(l *letter) DeadLetter {
	r := l.Record
	d := DeadLetter{
		ID: l.origin.ID(), Time: r.Timestamp.UTC(), Key: string(r.Key), Value: string(r.Value), Retries: max(l.tries-1, 0),
		Code: header(r, codeHeader), Category: header(r, categoryHeader), Message: header(r, messageHeader), TraceID: header(r, traceIDHeader),
		Retryable: header(r, retryableHeader) == "true", OutcomeUnknown: hasHeader(r, unknownHeader), ValueOmitted: hasHeader(r, omittedHeader),
	}
	_ = json.Unmarshal([]byte(header(r, violationsHeader)), &d.Violations) // another program's record may have none
	return d
}

func (d DeadLetters) cursor() string { return d.Group + ".DLQ" }

// Each visits the records that have not been sent back, oldest first within a partition.
func (d DeadLetters) Each(ctx context.Context, visit func(DeadLetter) error) error {
	return d.read(ctx, func(_ *kgo.Client, letters []*letter, _ kadm.Offsets) error {
		for _, l := range letters {
			if err := visit(describe(l)); err != nil {
				return err
			}
		}
		return nil
	})
}

// Replay sends the chosen records back to their topic, where they keep their ids.
// The others are written to the end of the dead letters again, so that the cursor
// can pass them. If it fails, some records may be sent twice, but none is lost.
func (d DeadLetters) Replay(ctx context.Context, isChosen func(DeadLetter) bool) (sent int, err error) {
	var hasAny bool
	err = d.Each(ctx, func(l DeadLetter) error {
		hasAny = hasAny || !l.ValueOmitted && isChosen(l)
		return nil
	})
	if err != nil || !hasAny {
		return 0, err
	}
	err = d.read(ctx, func(client *kgo.Client, letters []*letter, next kadm.Offsets) error {
		var records []*kgo.Record
		chosen := 0
		for _, l := range letters {
			record := kafka.Unsent(l.Record)
			if described := describe(l); !described.ValueOmitted && isChosen(described) {
				record, chosen = l.without(d.Topic, failureHeaders...), chosen+1
			}
			records = append(records, record)
		}
		if err := d.produceAll(ctx, client, records); err != nil {
			return fmt.Errorf("send the records back: %w", err)
		}
		sent += chosen
		return d.Cluster.Admin().CommitAllOffsets(ctx, d.cursor(), next)
	})
	return sent, err
}

// produceAll sends singly those that were refused together.
func (d DeadLetters) produceAll(ctx context.Context, client *kgo.Client, records []*kgo.Record) error {
	ctx, cancel := context.WithTimeout(ctx, 2*patience)
	defer cancel()
	for _, result := range client.ProduceSync(ctx, records...) {
		if kafka.IsRefusedRecord(result.Err) {
			_, result.Err = d.Cluster.Produce(ctx, result.Record)
		}
		if result.Err != nil {
			return result.Err
		}
	}
	return nil
}

// death is the same for the copies of a record that a killed replica had moved,
// and its successor moved again.
type death struct {
	origin kafka.Position
	code   string
}

const (
	// patience is how long the cluster may take over one step.
	patience      = 10 * time.Second
	lettersAtOnce = 500
)

// read visits, in batches, the group's records from the cursor to where the topic
// ended when it began. next is the cursor after each batch.
func (d DeadLetters) read(ctx context.Context, visit func(client *kgo.Client, letters []*letter, next kadm.Offsets) error) error {
	topic := d.DeadLetterTopic()
	starts, ends, err := d.unread(ctx)
	if err != nil || len(ends) == 0 {
		return err
	}
	client, err := d.Cluster.Connect(kgo.ConsumePartitions(map[string]map[int32]kgo.Offset{topic: starts}), kgo.KeepControlRecords())
	if err != nil {
		return err
	}
	defer client.Close()
	for seen := map[death]bool{}; len(ends) > 0; {
		poll, cancel := context.WithTimeout(ctx, patience)
		fetches := client.PollRecords(poll, lettersAtOnce)
		if cancel(); fetches.Err() != nil {
			return fmt.Errorf("read %s: %w", topic, fetches.Err())
		}
		var letters []*letter
		next := kadm.Offsets{}
		for record := range fetches.RecordsAll() {
			end, isOpen := ends[record.Partition]
			if record.Offset+1 >= end {
				delete(ends, record.Partition)
			}
			if !isOpen || record.Offset >= end {
				continue
			}
			next.AddOffset(topic, record.Partition, record.Offset+1, -1)
			l := readLetter(record, d.Route)
			if this := (death{l.origin, header(record, codeHeader)}); l.group == d.Group && !record.Attrs.IsControl() && !seen[this] {
				letters, seen[this] = append(letters, l), true
			}
		}
		if len(next) == 0 {
			continue
		}
		if err := visit(client, letters, next); err != nil {
			return err
		}
	}
	return nil
}

// unread returns the bounds of each partition that has something to read.
func (d DeadLetters) unread(ctx context.Context) (starts map[int32]kgo.Offset, ends map[int32]int64, _ error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	topic, admin := d.DeadLetterTopic(), d.Cluster.Admin()
	if err := d.Cluster.Confirm(ctx, d.Topic, topic); err != nil {
		return nil, nil, err
	}
	firsts, firstsErr := admin.ListStartOffsets(ctx, topic)
	lasts, lastsErr := admin.ListCommittedOffsets(ctx, topic)
	cursor, cursorErr := d.fetchCursor(ctx)
	if err := errors.Join(firstsErr, firsts.Error(), lastsErr, lasts.Error(), cursorErr); err != nil {
		return nil, nil, fmt.Errorf("read the offsets of %s: %w", topic, err)
	}
	starts, ends = map[int32]kgo.Offset{}, map[int32]int64{}
	for partition, last := range lasts[topic] {
		start := firsts[topic][partition].Offset
		if passed, found := cursor.Lookup(topic, partition); found && passed.At <= last.Offset {
			start = max(start, passed.At)
		}
		if start < last.Offset {
			starts[partition], ends[partition] = kgo.NewOffset().At(start), last.Offset
		}
	}
	return starts, ends, nil
}

// fetchCursor waits for a coordinator, which a new cluster makes only when asked.
func (d DeadLetters) fetchCursor(ctx context.Context) (kadm.OffsetResponses, error) {
	for {
		cursor, err := d.Cluster.Admin().FetchOffsets(ctx, d.cursor())
		if errors.Is(err, kerr.GroupIDNotFound) {
			return nil, nil
		}
		if err = errors.Join(err, cursor.Error()); !kerr.IsRetriable(err) || !sleep(ctx, 100*time.Millisecond) {
			return cursor, err
		}
	}
}
