package kafka

import (
	"fmt"
	"strings"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/breakwater-graphql/breakwater/internal/value"
)

// Position is where and when a record was written.
type Position struct {
	Topic     string
	Partition int32
	Offset    int64
	// Timestamp is in Unix milliseconds.
	Timestamp int64
}

// PositionOf returns that of a record which has been written.
func PositionOf(r *kgo.Record) Position {
	return Position{r.Topic, r.Partition, r.Offset, r.Timestamp.UnixMilli()}
}

// ID names the record. The time tells it from one of a topic that was deleted and
// made again, whose offsets begin anew.
func (p Position) ID() string {
	return fmt.Sprintf("%s-%d-%d-%d", p.Topic, p.Partition, p.Offset, p.Timestamp)
}

// Describe adds to doc an object with a record's id, topic, partition, offset and key.
func Describe(doc *value.Doc, at Position, key []byte) value.Value {
	object := doc.Object()
	object.Set("id", doc.String(at.ID()))
	object.Set("topic", doc.String(at.Topic))
	object.Set("partition", doc.Int(int64(at.Partition)))
	object.Set("offset", doc.Int(at.Offset))
	if key != nil {
		object.Set("key", doc.String(strings.ToValidUTF8(string(key), "\uFFFD")))
	}
	return object
}
