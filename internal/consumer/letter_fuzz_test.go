package consumer

import (
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/breakwater-graphql/breakwater/errmap"
)

// FuzzLetter moves a record with any header to a retry topic, and reads it back.
func FuzzLetter(f *testing.F) {
	f.Add(retriesHeader, "-5", int64(7), uint32(1500))
	f.Add(topicHeader, "orders", int64(0), uint32(0))
	f.Add("x\n", "\xff", int64(1)<<62, uint32(1))
	route := Route{Topic: "orders", Group: "gateway"}
	f.Fuzz(func(t *testing.T, key, text string, offset int64, milliseconds uint32) {
		first := readLetter(&kgo.Record{
			Topic: route.Topic, Partition: 3, Offset: offset, Timestamp: time.Unix(1e9, 0), Headers: []kgo.RecordHeader{{Key: key, Value: []byte(text)}},
		}, route)
		if first.origin.Offset != offset || first.tries != 0 {
			t.Fatalf("a new record is read as %+v", first)
		}
		first.tries++
		delay := time.Duration(milliseconds%1e8) * time.Millisecond
		moved := first.failed("orders.retry.1s", &errmap.Error{Category: errmap.Unavailable, Message: text, Retryable: true, RetryAfter: delay}, "")
		second := readLetter(moved, route)
		if second.origin != first.origin || second.group != route.Group || second.tries != 1 || second.retryAfter.Round(time.Millisecond) != delay {
			t.Fatalf("%+v came back as %+v", first, second)
		}
	})
}
