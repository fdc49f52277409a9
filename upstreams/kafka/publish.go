package kafka

import (
	"context"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/breakwater-graphql/breakwater/errmap"
	"github.com/breakwater-graphql/breakwater/internal/value"
	"github.com/breakwater-graphql/breakwater/upstreams"
)

// Publisher returns the means to append to a topic. A call's Target is the
// record's key, if it has one. The reply is the record, as [Describe] gives it,
// with its value.
func (c *Client) Publisher(topic string) upstreams.Endpoint { return publisher{c, topic} }

type publisher struct {
	*Client
	topic string
}

// confirmationLife is long enough that a busy topic is never asked about.
const confirmationLife = 100 * time.Millisecond

func (p publisher) Do(ctx context.Context, call *upstreams.Call, attempt upstreams.Attempt) (*value.Doc, *errmap.Error) {
	// A record that is written to a dead connection has an unknown outcome, and the
	// producer holds on to it. Asking first fails with the certainty that none was.
	last, _ := p.confirmed.Load(p.topic)
	if at, _ := last.(time.Time); time.Since(at) > confirmationLife {
		if err := p.Confirm(ctx, p.topic); err != nil {
			return nil, err
		}
	}
	record, err := p.Produce(ctx, p.record(call, attempt))
	if err != nil {
		p.confirmed.Delete(p.topic)
		return nil, p.classify(ctx, p.topic, err, errmap.MaybeApplied)
	}
	p.confirmed.Store(p.topic, time.Now())
	reply := value.NewDoc()
	reply.Root = Describe(reply, PositionOf(record), record.Key)
	written, _ := reply.AddJSON(string(call.Body)) // it was just encoded
	reply.Root.Set("value", written)
	return reply, nil
}

func (p publisher) record(call *upstreams.Call, attempt upstreams.Attempt) *kgo.Record {
	record := &kgo.Record{Topic: p.topic, Value: call.Body}
	if call.Target != "" {
		record.Key = []byte(call.Target)
	}
	trace := []upstreams.Header{{Name: "traceparent", Value: attempt.Traceparent}, {Name: "tracestate", Value: attempt.Tracestate}}
	for _, h := range append(trace, call.Headers...) {
		if h.Value != "" {
			record.Headers = append(record.Headers, kgo.RecordHeader{Key: h.Name, Value: []byte(h.Value)})
		}
	}
	return record
}
