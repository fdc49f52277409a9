package kafkatest

import (
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/breakwater-graphql/breakwater/e2e/harness"
)

const (
	publishing = `
type Mutation {
  order(sku: ID, note: String): Boolean @publish(upstream: "events", topic: "TOPIC", key: "$args.sku")
  receipt(sku: ID): Receipt
    @publish(upstream: "events", topic: "TOPIC", key: "k-{$args.sku}", value: {item: "$args.sku"}, headers: {tenant: "$headers.x-tenant"})
  offset: Int @publish(upstream: "events", topic: "TOPIC", value: 7, select: "offset")
}
type Receipt { id: ID topic: String partition: Int offset: Int key: String value: Item }
type Item { item: ID }`

	order       = `mutation { order(sku: "a") }`
	traceID     = "4bf92f3577b34da6a3ce929d0e0e4736"
	traceparent = "00-" + traceID + "-00f067aa0ba902b7-01"
	// unhurried keeps a busy machine from turning a success into a timeout.
	unhurried = "policy: {timeout: 20s}\n"
)

func publishWritesTheRecord(s *scene) {
	s.create(1, nil, "")
	g := harness.Start(s, s.project(unhurried, publishing))
	g.Query(s, `mutation { order(sku: "a", note: "é\"") }`, "traceparent", traceparent).Want(`{"order":true}`)
	s.want("records once it has answered", s.count(""), 1)
	g.Query(s, `mutation { a: order(sku: null) b: order(sku: "") offset }`).Want(`{"a":true,"b":true,"offset":3}`)
	receipt := g.Query(s, `mutation { receipt(sku: "b") { id topic partition offset key value { item } } }`, "X-Tenant", "acme")

	records := s.read("", 5)
	s.want("the key", string(records[0].Key), "a")
	s.want("the value", string(records[0].Value), `{"sku":"a","note":"é\""}`)
	s.wantText(headersOf(records[0])["traceparent"], "00-"+traceID+"-")
	s.want("a null key and an empty one", [][]byte{records[1].Key, records[2].Key}, [][]byte{nil, nil})
	s.want("a fixed value", string(records[3].Value), "7")
	s.wantHeaders(records[4], "tenant", "acme")
	receipt.Want(fmt.Sprintf(`{"receipt":{"id":%q,"topic":%q,"partition":0,"offset":4,"key":"k-b","value":{"item":"b"}}}`, idOf(records[4]), s.topic))
}

func publishNamesAMissingTopic(s *scene) {
	g := harness.Start(s, s.project(unhurried, publishing))
	g.Query(s, order).Want(`{"order":null}`,
		s.expand(`{"category":"UNIMPLEMENTED","message":"events has no topic TOPIC","upstream":"events","retryable":false,"outcomeUnknown":null}`))
	s.create(1, nil, "") // which fails if the gateway has made it
	g.Query(s, order).Want(`{"order":true}`)
}

// A broker refuses a whole batch, which may hold the records of many clients.
func publishRefusesOnlyTheRecordThatIsTooLarge(s *scene) {
	s.create(1, maxBytes("4000"), "")
	g := harness.Start(s, s.project(unhurried, publishing))
	var clients sync.WaitGroup
	for i := range 12 {
		clients.Go(func() {
			if i%4 == 0 {
				g.Query(s, `mutation { order(note: "`+noise(20_000)+`") }`).Want(`{"order":null}`,
					`{"category":"INVALID_ARGUMENT","code":"MESSAGE_TOO_LARGE","retryable":false,"outcomeUnknown":null}`)
			} else {
				g.Query(s, `mutation { order(note: "`+noise(2500)+`") }`).Want(`{"order":true}`)
			}
		})
	}
	clients.Wait()
	s.want("records", s.count(""), 9)
}

// Each record that is too large for a batch takes connections of its own.
func largeRecordsTakeTurns(s *scene) {
	s.create(1, nil, "")
	const fourfold = `upstream: "events", topic: "TOPIC", value: ["$args.note", "$args.note", "$args.note", "$args.note"]`
	g := harness.Start(s, s.project(noBreaker, `type Mutation {
  large(note: String): Boolean @publish(`+fourfold+`)
  hasty(note: String): Boolean @publish(`+fourfold+`, policy: {timeout: "1s"})
}`))
	note := `(note: "` + strings.Repeat("x", 300_000) + `")`
	s.proxy.withholdAcks.Store(true)
	var clients sync.WaitGroup
	for range 8 {
		clients.Go(func() { g.Query(s, `mutation { large`+note+` }`).Want(`{"large":true}`) })
	}
	harness.Await(s, "the first records", func() bool { return s.count("") >= 4 })
	g.Query(s, `mutation { hasty`+note+` }`).Want(`{"hasty":null}`, `{"retryable":true,"outcomeUnknown":null}`)
	s.want("records under way", s.count(""), 4)
	s.proxy.withholdAcks.Store(false)
	s.proxy.setDown(false)
	clients.Wait()
	s.want("records", s.count(""), 8)
}

const neverSent = `{"category":"UNAVAILABLE","upstream":"events","retryable":true,"outcomeUnknown":null}`

func publishFailsAtOnceWhileTheBrokerIsDown(s *scene) {
	s.create(1, nil, "")
	// A wait for the broker would end as DEADLINE_EXCEEDED.
	g := harness.Start(s, s.project(noBreaker, publishing))
	for range 2 { // before its first connection, and with one that has been lost
		s.proxy.setDown(true)
		since := time.Now()
		harness.Await(s, "its last acknowledgement to be old", func() bool { return time.Since(since) > 100*time.Millisecond })
		g.Query(s, `mutation { order(sku: "refused") }`).Want(`{"order":null}`, neverSent)
		s.proxy.setDown(false)
		g.Query(s, order).Want(`{"order":true}`)
	}
	for _, r := range s.read("", 2) {
		s.want("the key", string(r.Key), "a")
	}
}

func publishWithNoAcknowledgementHasAnUnknownOutcome(s *scene) {
	s.create(1, nil, "")
	g := harness.Start(s, s.project(unhurried, publishing+`
extend type Mutation { hasty: Boolean @publish(upstream: "events", topic: "TOPIC", policy: {timeout: "500ms"}) }`))
	g.Query(s, order).Want(`{"order":true}`)
	s.proxy.withholdAcks.Store(true)
	g.Query(s, `mutation { hasty }`).Want(`{"hasty":null}`, `{"category":"DEADLINE_EXCEEDED","retryable":false,"outcomeUnknown":true}`)
	s.read("", 2)

	s.proxy.withholdAcks.Store(false)
	s.proxy.setDown(false)
	harness.Await(s, "the producer to recover", func() bool { return g.Query(s, order).Errors == nil })
	s.want("records, with none written twice", s.count(""), 3)
}

func anyBrokerOfTheListWillDo(s *scene) {
	s.create(1, nil, "")
	project := s.project(unhurried, publishing)
	project.Config = strings.Replace(project.Config, "kafka://", "kafka://"+harness.RefusingAddress(s)+","+harness.RefusingAddress(s)+",", 1)
	g := harness.Start(s, project)
	g.Query(s, order).Want(`{"order":true}`)
}

func aClusterThatNoFieldUsesGetsNoConnection(s *scene) {
	g := harness.Start(s, s.project("", publishing))
	g.Query(s, `{ __typename }`).Want(`{"__typename":"Query"}`)
	g.Stop()
	s.want("connections", s.proxy.accepted.Load(), int32(0))
}
