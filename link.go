package breakwater

import (
	"sync/atomic"

	"github.com/breakwater-graphql/breakwater/errmap"
	"github.com/breakwater-graphql/breakwater/internal/config"
	"github.com/breakwater-graphql/breakwater/internal/problem"
	"github.com/breakwater-graphql/breakwater/upstreams/grpc"
	"github.com/breakwater-graphql/breakwater/upstreams/kafka"
	"github.com/breakwater-graphql/breakwater/upstreams/rest"
)

// link is the connections to one upstream, which snapshots share.
type link struct {
	// At most one of these is set.
	rest  *rest.Client
	grpc  *grpc.Client
	kafka *kafka.Client

	maxReplySize int
	// holders counts the snapshots.
	holders atomic.Int32
}

// newLink may depend only on what [config.Upstream.SameConnection] compares.
func newLink(c *config.Upstream, classifier errmap.Upstream, maxReplySize int, problems *problem.List) *link {
	l := &link{maxReplySize: maxReplySize}
	var err error
	switch {
	case c.IsKafka():
		l.kafka, err = kafka.New(c.KafkaOptions(classifier, maxReplySize))
	case c.IsGRPC():
		l.grpc, err = grpc.Dial(grpc.Options{
			Address:      c.URL.Host,
			TLS:          c.TLSConfig(),
			Errors:       classifier,
			MaxReplySize: maxReplySize,
			UserAgent:    c.Headers.Set["user-agent"],
		})
	case c.URL != nil:
		l.rest = rest.New(rest.Options{URL: c.URL, TLS: c.TLSConfig(), Errors: classifier, ErrorFormat: c.Errors.Format, MaxReplySize: maxReplySize})
	}
	if err != nil {
		problems.Addf(c.At, "%v", err)
	}
	return l
}

// release closes the connections if the caller was their last holder.
func (l *link) release() error {
	switch {
	case l.holders.Add(-1) != 0:
	case l.rest != nil:
		return l.rest.Close()
	case l.grpc != nil:
		return l.grpc.Close()
	case l.kafka != nil:
		return l.kafka.Close()
	}
	return nil
}
