package consumer

import (
	"testing"

	"github.com/twmb/franz-go/pkg/kgo"
)

func TestHeadersCountTowardsTheBacklog(t *testing.T) {
	record := &kgo.Record{Key: []byte("k"), Value: []byte("{}"), Headers: []kgo.RecordHeader{{Key: "note", Value: make([]byte, 1000)}}}
	if got, want := weight(record), recordOverhead+1007; got != want {
		t.Errorf("got %d, want %d", got, want)
	}
}
