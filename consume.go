package breakwater

import (
	"context"
	"reflect"
	"sync"
	"sync/atomic"
	"time"

	"github.com/breakwater-graphql/breakwater/internal/config"
	"github.com/breakwater-graphql/breakwater/internal/consumer"
	"github.com/breakwater-graphql/breakwater/internal/identity"
	"github.com/breakwater-graphql/breakwater/upstreams/kafka"
)

// Consume runs the config's consumers until ctx ends. It then finishes the records
// under way and commits them, as far as shutdown.timeout allows. [Gateway.Serve]
// calls it; a program that serves the gateway as a handler must do so itself.
//
// A reload takes effect with the next record. A consumer leaves its group only if
// its upstream or its topics have changed.
func (g *Gateway) Consume(ctx context.Context) {
	halt, giveUp := context.WithCancel(g.life)
	defer giveUp()
	// The time runs from the end of ctx, even while a reload waits for a consumer.
	defer context.AfterFunc(ctx, func() {
		select {
		case <-time.After(g.current.Load().config.Shutdown.Timeout):
			giveUp()
		case <-halt.Done():
		}
	})()
	running := map[string]*runner{}
	s := enterLatest(&g.current)
	for ctx.Err() == nil && halt.Err() == nil {
		for name := range s.config.Consumers {
			if running[name] == nil {
				running[name] = g.startRunner(ctx, halt, s, name)
			}
		}
		select {
		case <-ctx.Done():
		case <-halt.Done():
		case <-s.replaced:
			next := enterLatest(&g.current)
			stopRunners(running, func(r *runner) bool { return !r.adopt(next) })
			s.leave()
			s = next
		}
	}
	defer s.leave()
	stopRunners(running, func(*runner) bool { return true })
}

// runner is a running consumer.
type runner struct {
	*consumer.Consumer
	// snapshot is one that has this consumer. Consume keeps it from becoming idle.
	snapshot atomic.Pointer[snapshot]
	stop     context.CancelFunc
	done     sync.WaitGroup
}

func routeOf(c *config.Consumer) consumer.Route {
	return consumer.Route{Topic: c.Topic, Group: c.Group, Delays: c.RetryTopics}
}

func (s *snapshot) clusterOf(c *config.Consumer) *kafka.Client { return s.upstreams[c.Upstream].Kafka }

func (g *Gateway) startRunner(ctx, halt context.Context, s *snapshot, name string) *runner {
	settings, r := s.config.Consumers[name], new(runner)
	r.Consumer = &consumer.Consumer{Name: name, Route: routeOf(settings), Cluster: s.clusterOf(settings), Execute: r.execute, Telemetry: g.telemetry}
	r.snapshot.Store(s)
	ctx, r.stop = context.WithCancel(ctx)
	r.done.Go(func() { r.Run(ctx, identity.With(halt, identity.Consumer())) })
	return r
}

// adopt returns false if the consumer cannot go on under the next snapshot.
func (r *runner) adopt(next *snapshot) bool {
	settings := next.config.Consumers[r.Name]
	if settings == nil || next.clusterOf(settings) != r.Cluster || !reflect.DeepEqual(routeOf(settings), r.Route) {
		return false
	}
	r.snapshot.Store(next)
	return true
}

func stopRunners(running map[string]*runner, isChosen func(*runner) bool) {
	for name, r := range running {
		if isChosen(r) {
			r.stop()
			delete(running, name)
			defer r.done.Wait()
		}
	}
}
