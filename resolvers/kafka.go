package resolvers

import (
	"context"

	"github.com/breakwater-graphql/breakwater/errmap"
	"github.com/breakwater-graphql/breakwater/internal/value"
	"github.com/breakwater-graphql/breakwater/policy"
	"github.com/breakwater-graphql/breakwater/upstreams"
)

func (r *resolver) bindKafka() {
	cluster, topic := r.upstream.Kafka, r.Kafka.Topic
	if r.setIdempotence(false, false); r.IsSubscription {
		r.operation, r.streamer = "consume "+topic, cluster.Streamer(topic)
		r.encode = func(s *scope, call *upstreams.Call) *errmap.Error {
			call.Body = s.evaluate(r.Kafka.Filter).AppendJSON(nil)
			return nil
		}
		return
	}
	r.operation, r.endpoint = "publish "+topic, cluster.Publisher(topic)
	r.encode = func(s *scope, call *upstreams.Call) *errmap.Error {
		v := s.evaluate(r.Kafka.Value)
		if v.IsNil() {
			return r.invalidValue(r.Kafka.Value, "the record's value", "must be given")
		}
		call.Target, call.Body = string(appendPlain(nil, s.evaluate(r.Kafka.Key), ",")), encodeJSON(v)
		return nil
	}
}

// Record is the one that a consumer runs an operation for.
type Record struct {
	// Value is what $record reads.
	Value value.Value
	// Request lets the consumer bound the attempts at each call, and count them.
	Request *policy.Request
}

type recordKey struct{}

// WithRecord returns a context for the operation of one record.
func WithRecord(ctx context.Context, record Record) context.Context {
	return context.WithValue(ctx, recordKey{}, record)
}
