package kafkatest

import (
	"errors"
	"net/http"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/breakwater-graphql/breakwater/e2e/harness"
)

// remake deletes the topic with a suffix and makes it again, as one does to empty it.
func (s *scene) remake(suffix string) {
	s.Helper()
	deleted, err := s.admin.DeleteTopics(s.patiently(), s.topic+suffix)
	s.must(errors.Join(err, deleted.Error()))
	s.client = s.connect() // a client keeps to the first topic of a name
	s.create(1, nil, suffix)
}

func publishFollowsATopicThatIsMadeAgain(s *scene) {
	s.create(1, nil, live)
	g := harness.Start(s, s.project(unhurried, publishing))
	g.Query(s, order).Want(`{"order":true}`)
	s.remake(live)
	for range 3 {
		g.Query(s, order).Want(`{"order":true}`)
	}
	s.read(live, 3)
}

func aConsumerFollowsTopicsThatAreMadeAgain(s *scene) {
	s.create(1, nil, live, dead)
	s.stock.Handle("/dropped", harness.Drop())
	s.send("poison", "poison", "poison")
	harness.Start(s, s.consumer(noBreaker+noRetries, charge))
	s.settle(live)
	s.remake(dead)
	s.send(sku("dropped"))
	s.settle(live)
	s.read(dead, 1)
	s.want("calls whose outcome is unknown", len(s.calls("/dropped")), 1)

	s.remake(live)
	s.send(sku("new"))
	s.awaitCalls("/new", 1)
	s.settle(live)
}

func aSubscriptionEndsWithItsTopic(s *scene) {
	s.create(1, nil, live)
	g := harness.Start(s, s.project(unhurried, following))
	stream := g.Stream(s, events, shipped)
	s.send(`{"id":1}`)
	s.wantShipped(stream, 1)
	s.remake(live)
	stream.Next().WantRefusal(http.StatusOK, `{"upstream":"events"}`)
	stream.WantComplete()
	stream = g.Stream(s, events, shipped)
	s.send(`{"id":2}`)
	s.wantShipped(stream, 2)
}

func aSocketFollowsAddedPartitions(s *scene) {
	s.create(1, nil, live)
	g := harness.Start(s, s.project(unhurried, following))
	operation := g.Socket(s, "{}").Start("1", shipped)
	g.Await("the subscription to open", func() bool { return s.proxy.fetching.Load() == 1 })
	s.send(`{"id":1}`, `{"id":`)
	operation.Next().Want(`{"shipped":{"id":1}}`)
	operation.Next().Want(`{"shipped":null}`, `{"upstream":"events"}`)

	added, err := s.admin.CreatePartitions(s.patiently(), 1, s.topic)
	s.must(errors.Join(err, added.Error()))
	harness.Await(s, "the new partition", func() bool {
		client := s.connect(kgo.RecordPartitioner(kgo.ManualPartitioner())) // an earlier one would keep to what it was told
		defer client.Close()
		return client.ProduceSync(s.patiently(), &kgo.Record{Topic: s.topic, Partition: 1, Value: []byte(`{"id":2}`)}).FirstErr() == nil
	})
	operation.Next().Want(`{"shipped":{"id":2}}`)
	operation.HangUp()
	g.Await("the consumer to end", func() bool { return s.proxy.fetching.Load() == 0 })
}
