package kafkatest

import (
	"fmt"
	"sync"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/breakwater-graphql/breakwater/e2e/harness"
)

// The suffixes of a consumer's topics.
const (
	live        = ""
	firstRetry  = ".retry.200ms"
	secondRetry = ".retry.400ms"
	dead        = ".DLQ"
)

const (
	// Each sku has a path of its own, by which a scenario scripts and counts its calls.
	reserving = `
type Mutation {
  reserve(sku: ID!, n: Int): Hold
    @rest(upstream: "stock", method: POST, path: "/{$args.sku}", idempotencyKey: "$record.id",
          body: {n: "$args.n", key: "$record.key", topic: "$record.topic", partition: "$record.partition", offset: "$record.offset"})
  charge(sku: ID!): Hold @rest(upstream: "stock", method: POST, path: "/{$args.sku}")
}
type Hold { id: ID price: Int! @rest(upstream: "stock", path: "/price") }`

	reserve     = `mutation ($sku: ID!, $n: Int) { reserve(sku: $sku, n: $n) { id } }`
	charge      = `mutation ($sku: ID!) { charge(sku: $sku) { id } }`
	withRetries = "consumers:\n  reserve: {upstream: events, topic: TOPIC, group: TOPIC, operation: run.graphql, retry_topics: [200ms, 400ms]}\n"
	noRetries   = "consumers:\n  reserve: {upstream: events, topic: TOPIC, group: TOPIC, operation: run.graphql}\n"
	// noBreaker is for scenarios that count calls.
	noBreaker = "policy: {timeout: 20s, breaker: {enabled: false}}\n"
)

func (s *scene) createRoute() {
	s.Helper()
	s.create(1, nil, live, firstRetry, secondRetry, dead)
}

// consumer is a project whose run.graphql has the operation.
func (s *scene) consumer(config, operation string) harness.Project {
	p := s.project(config, reserving)
	p.Files = map[string]string{"run.graphql": operation}
	return p
}

func sku(name string) string { return fmt.Sprintf(`{"sku":%q}`, name) }

func idOf(r *kgo.Record) string {
	return fmt.Sprintf("%s-%d-%d-%d", r.Topic, r.Partition, r.Offset, r.Timestamp.UnixMilli())
}

func (s *scene) calls(path string) (calls []harness.Call) {
	for _, call := range s.stock.Calls() {
		if call.Target == path {
			calls = append(calls, call)
		}
	}
	return calls
}

func (s *scene) awaitCalls(path string, n int) {
	s.Helper()
	harness.Await(s, fmt.Sprint(n, " calls to ", path), func() bool { return len(s.calls(path)) >= n })
}

// hold keeps the calls to a path waiting, until they are released to succeed.
func (s *scene) hold(path string) (release func()) {
	released := make(chan struct{})
	s.stock.Handle(path, harness.Func(func(call harness.Call) harness.Reply {
		select {
		case <-released:
		case <-call.Done:
		}
		return succeeds
	}))
	return sync.OnceFunc(func() { close(released) })
}

// committed is how many records of the topic with a suffix a group has passed.
func (s *scene) committed(group, suffix string) (n int) {
	offsets, _ := s.admin.FetchOffsets(s.patiently(), group) // a group that has not formed has none
	offsets.Each(func(o kadm.OffsetResponse) {
		if o.Topic == s.topic+suffix {
			n += int(max(o.At, 0))
		}
	})
	return n
}

// settle waits for the scene's group to commit all of each topic in turn.
func (s *scene) settle(suffixes ...string) {
	s.Helper()
	s.settleGroup(s.topic, suffixes...)
}

func (s *scene) settleGroup(group string, suffixes ...string) {
	s.Helper()
	for _, suffix := range suffixes {
		n := s.count(suffix)
		harness.Await(s, "the commit of "+s.topic+suffix, func() bool { return s.committed(group, suffix) == n })
	}
}

// wantMoved checks how many records each retry topic has had, and the dead letters.
func (s *scene) wantMoved(first, second, died int) {
	s.Helper()
	s.want("records moved", []int{s.count(firstRetry), s.count(secondRetry), s.count(dead)}, []int{first, second, died})
}
