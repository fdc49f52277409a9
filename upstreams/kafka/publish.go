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

func (p publisher) Do(ctx context.Context, call *upstreams.Call, attempt upstreams.Attempt) (*value.Doc, *errmap.Error) {
	// The producer would hold on to a record while the cluster is down. Asking first
	// fails at once, and with the certainty that nothing was written.
	if _, known := p.confirmed.Load(p.topic); !known {
		if err := p.Confirm(ctx, p.topic); err != nil {
			return nil, err
		}
		p.confirmed.Store(p.topic, true)
	}
	record := p.record(call, attempt)
	acknowledged := make(chan error, 1)
	// One record's context, if it ended, would fail all those of its partition.
	p.shared.TryProduce(context.WithoutCancel(ctx), record, func(_ *kgo.Record, err error) { acknowledged <- err })
	var err error
	select {
	case err = <-acknowledged:
	case <-ctx.Done():
		err = ctx.Err()
	}
	if err != nil {
		p.confirmed.Delete(p.topic)
		return nil, p.classify(ctx, p.topic, err, errmap.MaybeApplied)
	}
	reply := value.NewDoc()
	reply.Root = Describe(reply, PositionOf(record), record.Key)
	written, _ := reply.AddJSON(string(call.Body)) // it was just encoded
	reply.Root.Set("value", written)
	return reply, nil
}

func (p publisher) record(call *upstreams.Call, attempt upstreams.Attempt) *kgo.Record {
	record := &kgo.Record{Topic: p.topic, Value: call.Body, Timestamp: time.Now()}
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
