package resolvers

import (
	"github.com/breakwater-graphql/breakwater/errmap"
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
