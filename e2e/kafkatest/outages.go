package kafkatest

import (
	"net/http"
	"os"
	"strings"
	"syscall"

	"github.com/breakwater-graphql/breakwater/e2e/harness"
)

const paused = "a partition is paused until its upstream is back"

// outlastRefusals has a service refuse connections for more tries than a record has,
// and then come back. The way back is a reload, since no other test may take its port.
func (s *scene) outlastRefusals(config, last string, topics ...string) {
	s.send(sku("a"), sku("b"))
	project, refusing := s.consumer(noBreaker+config, charge), "http://"+harness.RefusingAddress(s)
	project.Config = strings.Replace(project.Config, s.stock.URL, refusing, 1)
	path := project.Write(s)
	g := harness.StartFile(s, path)
	s.want("the topic that is paused", g.AwaitLogged(paused)["topic"], s.topic+last)
	attempts := func() int {
		return s.metric(g, `breakwater_upstream_attempts_total{operation="POST /{}",outcome="UNAVAILABLE",upstream="stock"}`)
	}
	before := attempts()
	g.Await("more tries", func() bool { return attempts() > before+3 })
	s.want("commits while it is paused", s.committed(s.topic, last), 0)

	s.rewrite(path, refusing, s.stock.URL)
	g.Signal(syscall.SIGHUP)
	s.settle(topics...)
	s.want("dead letters", s.count(dead), 0)
	s.stock.TakeCalls(s, 2)
}

func (s *scene) rewrite(path, from, to string) {
	s.Helper()
	text, err := os.ReadFile(path)
	s.must(err)
	s.must(os.WriteFile(path, []byte(strings.ReplaceAll(string(text), from, to)), 0o600))
}

func theLastTopicHoldsRefusedCalls(s *scene) {
	s.createRoute()
	s.outlastRefusals(withRetries, secondRetry, live, firstRetry, secondRetry)
}

func withNoRetryTopicsTheLiveOneHolds(s *scene) {
	s.create(1, nil, live, dead)
	s.outlastRefusals(noRetries, live, live)
}

func poisonThatOpensABreakerBlocksNothing(s *scene) {
	s.create(1, nil, live, dead)
	s.stock.Handle("*", harness.Problem(http.StatusInternalServerError, `{}`))
	s.stock.Handle("/good", succeeds)
	s.send(sku("a"), sku("b"), sku("c"), sku("good"))
	harness.Start(s, s.consumer("policy: {timeout: 20s, breaker: {requests: 2, calls: 2, after: 1ms, delay: 100ms}}\n"+noRetries, reserve))
	s.settle(live)
	s.want("dead letters", s.count(dead), 3)
	s.want("calls for the good record", len(s.calls("/good")), 1)
}

func theLastTopicHoldsBehindAnOpenBreaker(s *scene) {
	s.createRoute()
	s.stock.Handle("*", unavailable)
	s.send(sku("a"), sku("b"), sku("c"), sku("d"))
	g := harness.Start(s, s.consumer("policy: {timeout: 20s, breaker: {requests: 2, calls: 2, after: 1ms, delay: 100ms}}\n"+withRetries, reserve))
	s.want("the topic that is paused", g.AwaitLogged(paused)["topic"], s.topic+secondRetry)
	s.settle(live, firstRetry)
	s.awaitCalls("/a", len(s.calls("/a"))+2) // which are probes
	s.wantMoved(4, 4, 0)

	s.stock.Handle("*", succeeds)
	s.settle(secondRetry)
	s.wantMoved(4, 4, 0)
	s.want("records applied", s.metric(g, `breakwater_records_total{consumer="reserve",outcome="applied",topic="TOPIC`+secondRetry+`"}`), 4)
}

func anOffsetWaitsForItsMove(s *scene) {
	s.create(2, nil, live, dead)
	s.proxy.withholdAcks.Store(true)
	poison, other := s.record("a", "poison"), s.record("d", sku("other"))
	s.produce(poison)
	harness.Start(s, s.consumer(unhurried+noRetries, reserve))
	s.read(dead, 1)
	// The commit of another partition shows that there has been a chance to commit.
	if s.produce(other); other.Partition == poison.Partition {
		s.Fatal("the keys share a partition")
	}
	harness.Await(s, "a commit", func() bool { return s.committed(s.topic, live) > 0 })
	s.want("commits", s.committed(s.topic, live), 1)

	s.proxy.setDown(true)
	s.proxy.withholdAcks.Store(false)
	s.produce(s.record("a", sku("meanwhile")))
	s.proxy.setDown(false)
	s.settle(live)
	s.want("dead letters", s.count(dead), 1)
	s.stock.TakeCalls(s, 2)
}
