package kafkatest

import (
	"fmt"
	"net/http"
	"strings"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/breakwater-graphql/breakwater/e2e/harness"
)

const (
	following = `
type Subscription {
  shipped(city: String, cities: [String], tag: ID): Shipment
    @consume(upstream: "events", topic: "TOPIC", filter: {address: {city: "$args.city"}, depot: "$args.cities", tags: "$args.tag"})
}
type Shipment { id: Int note: String order: Order @rest(upstream: "stock", path: "/orders/{$parent.id}") }
type Order { id: ID }`

	shipped = `subscription { shipped { id } }`
)

const events = "text/event-stream"

func (s *scene) wantShipped(stream *harness.Stream, ids ...int) {
	s.Helper()
	for _, id := range ids {
		stream.Next().Want(fmt.Sprintf(`{"shipped":{"id":%d}}`, id))
	}
}

func subscriptionsAreLiveAndShareOneConsumer(s *scene) {
	s.create(3, nil, "")
	g := harness.Start(s, s.project(unhurried, following))
	for round := range 3 {
		s.send(`{"id":-1}`)
		var streams []*harness.Stream
		for range 3 {
			streams = append(streams, g.Stream(s, events, shipped))
		}
		for _, key := range []string{"a", "b", "c", "d"} { // so as to use every partition
			s.produce(s.record(key, fmt.Sprintf(`{"id":%d}`, round)))
			for _, stream := range streams {
				s.wantShipped(stream, round)
			}
		}
		s.want("connections that fetch", s.proxy.fetching.Load(), int32(1))
		streams[0].HangUp()
		streams[1].HangUp()
		s.send(`{"id":9}`)
		s.wantShipped(streams[2], 9)
		streams[2].HangUp()
		g.Await("the consumer to end", func() bool { return s.proxy.fetching.Load() == 0 })
	}
}

func subscriptionsFilter(s *scene) {
	s.create(1, nil, "")
	issuer := harness.NewIssuer(s)
	g := harness.Start(s, s.project(unhurried+issuer.Config(), following+`
extend type Subscription { mine: Shipment @consume(upstream: "events", topic: "TOPIC", filter: {owner: "$claims.tenant"}) }`))
	const mine = `subscription { shipped: mine { id } }`
	wanted := map[*harness.Stream][]int{
		g.Stream(s, events, shipped):                                                     {1, 2, 3, 4},
		g.Stream(s, events, `subscription { shipped(city: null) { id } }`):               {1, 2, 3, 4},
		g.Stream(s, events, `subscription { shipped(city: "Oslo") { id } }`):             {1, 4},
		g.Stream(s, events, `subscription { shipped(cities: ["Oslo", "Riga"]) { id } }`): {2, 4},
		g.Stream(s, events, `subscription { shipped(tag: "1") { id } }`):                 {1, 2, 4},
		g.Stream(s, events, `subscription { shipped(tag: "2", city: "Riga") { id } }`):   {2},
		g.Stream(s, events, mine, issuer.Bearer(`{"sub":"1","tenant":"acme"}`)...):       {2, 4},
	}
	s.send(`{"id":1,"address":{"city":"Oslo"},"tags":1,"owner":"other"}`, `{"id":2,"address":{"city":"Riga"},"depot":"Riga","tags":[2,1],"owner":"acme"}`,
		`{"id":3}`, `{"id":4,"address":{"city":"Oslo"},"depot":["Bern","Oslo"],"tags":["1"],"owner":"acme"}`)
	for stream, ids := range wanted {
		s.wantShipped(stream, ids...)
	}

	// Unlike an argument, a claim that is missing must not lift its condition.
	g.Stream(s, events, mine).Failure().WantRefusal(http.StatusOK, `{"category":"UNAUTHENTICATED"}`)
	for _, claims := range []string{`{"sub":"1"}`, `{"sub":"1","tenant":null}`} {
		g.Stream(s, events, mine, issuer.Bearer(claims)...).Failure().WantRefusal(http.StatusOK, `{"category":"PERMISSION_DENIED"}`)
	}
}

func subscriptionsOutliveFailures(s *scene) {
	g := harness.Start(s, s.project(unhurried, following))
	g.Stream(s, events, shipped).Failure().WantRefusal(http.StatusOK, s.expand(`{"category":"UNIMPLEMENTED","message":"events has no topic TOPIC"}`))
	s.create(1, nil, "")
	s.stock.Handle("/orders/2", harness.Problem(http.StatusForbidden, `{}`))
	const joined = `subscription { shipped { id order { id } } }`
	streams := []*harness.Stream{g.Stream(s, events, joined), g.Stream(s, events, joined)}
	filtered := g.Stream(s, events, `subscription { shipped(tag: "late") { id } }`)
	s.send(`{"id":1}`, `{"id":2}`, `{"id":`)
	s.produce(&kgo.Record{Topic: s.topic, Key: []byte("key")})
	unreadable := s.expand(`{"path":["shipped"],"upstream":"events","message":"a record of TOPIC is not JSON"}`)
	for _, stream := range streams {
		stream.Next().Want(`{"shipped":{"id":1,"order":{"id":"1"}}}`)
		stream.Next().Want(`{"shipped":{"id":2,"order":null}}`, `{"path":["shipped","order"],"upstream":"stock"}`)
		stream.Next().Want(`{"shipped":null}`, unreadable)
		stream.Next().Want(`{"shipped":null}`)
	}
	filtered.Next().Want(`{"shipped":null}`, unreadable)

	s.proxy.setDown(true)
	s.send(`{"id":3,"tags":"late"}`, `{"id":4,"tags":"late"}`)
	refused := s.proxy.accepted.Load()
	g.Await("tries to connect", func() bool { return s.proxy.accepted.Load() > refused+2 })
	s.proxy.setDown(false)
	s.wantShipped(filtered, 3, 4)
}

func aSlowSubscriberIsEndedAlone(s *scene) {
	s.create(1, nil, "")
	g := harness.Start(s, s.project(unhurried+"limits: {reply_size: 16KiB}", following))
	release := s.hold("/orders/0")
	slow, quick := g.Stream(s, events, `subscription { shipped { order { id } } }`), g.Stream(s, events, shipped)
	for id := range 20 {
		s.send(fmt.Sprintf(`{"id":%d,"note":%q}`, id, strings.Repeat("x", 4<<10)))
		s.wantShipped(quick, id)
	}
	release()
	event := slow.Next()
	for event.Errors == nil {
		event = slow.Next()
	}
	event.WantRefusal(http.StatusOK, `{"category":"RESOURCE_EXHAUSTED"}`)
	slow.WantComplete()
	s.send(`{"id":20}`)
	s.wantShipped(quick, 20)
}
