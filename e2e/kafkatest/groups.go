package kafkatest

import (
	"encoding/json"
	"fmt"
	"net/http"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/breakwater-graphql/breakwater/e2e/harness"
)

// sendNumbered produces the records from up to to, over eight keys.
func (s *scene) sendNumbered(from, to int) {
	s.Helper()
	var records []*kgo.Record
	for n := from; n < to; n++ {
		records = append(records, s.record(fmt.Sprint("key-", n%8), fmt.Sprintf(`{"sku":"numbered","n":%d}`, n)))
	}
	s.produce(records...)
}

// wantNumbered checks that each record ran once, and in the order of its key.
func (s *scene) wantNumbered(count int) {
	s.Helper()
	calls, last := s.calls("/numbered"), map[string]int{}
	s.want("calls", len(calls), count)
	for _, call := range calls {
		var body struct {
			N   int
			Key string
		}
		s.must(json.Unmarshal([]byte(call.Body), &body))
		if before, found := last[body.Key]; found && body.N != before+8 {
			s.Errorf("%s ran %d after %d", body.Key, body.N, before)
		}
		last[body.Key] = body.N
	}
}

func aNewGroupTakesEveryRecordInOrder(s *scene) {
	s.create(3, nil, live, dead)
	s.sendNumbered(0, 100)
	harness.Start(s, s.consumer(unhurried+noRetries, reserve))
	s.settle(live)
	s.wantNumbered(100)
}

func groupsPassOverEachOthersRecords(s *scene) {
	s.createRoute()
	s.stock.Handle("/a", unavailable)
	s.send(sku("a"))
	project := s.consumer(noBreaker+withRetries+"  audit: {upstream: events, topic: TOPIC, group: TOPIC-audit, operation: audit.graphql, retry_topics: [200ms, 400ms]}", reserve)
	project.Files["audit.graphql"] = `mutation { charge(sku: "audit") { id } }`
	config := project.Write(s)
	harness.StartFile(s, config)
	s.read(dead, 1)
	s.wantText(s.dlq(config, "list", "audit"), "0 records")
	s.wantText(harness.Run(s, "dlq", "list", "-c", config).Stderr, "name one consumer: audit, reserve")

	s.stock.Handle("/a", succeeds)
	s.wantText(s.dlq(config, "replay", "reserve"), "Sent 1 record")
	s.settle(live)
	s.settleGroup(s.topic+"-audit", live, firstRetry, secondRetry)
	s.want("calls of each group", []int{len(s.calls("/a")), len(s.calls("/audit"))}, []int{6, 1})
}

func aConsumerWaitsForItsTopics(s *scene) {
	s.create(1, nil, live, firstRetry)
	s.send(sku("a"))
	config := s.consumer(unhurried+withRetries, reserve).Write(s)
	g := harness.StartFile(s, config)
	s.wantText(fmt.Sprint(g.AwaitLogged("cannot consume yet")), "TOPIC"+secondRetry, "TOPIC"+dead)
	s.wantText(harness.Run(s, "dlq", "list", "-c", config).Stderr, "no topic TOPIC"+dead)
	s.stock.TakeCalls(s, 0)
	s.create(1, nil, secondRetry, dead)
	s.settle(live)
	s.stock.TakeCalls(s, 1)
}

func replicasShareAndDrain(s *scene) {
	s.create(4, nil, live, dead)
	config := s.consumer(unhurried+noRetries, reserve).Write(s)
	first, sent := harness.StartFile(s, config), 0
	sendMore := func() {
		s.sendNumbered(sent, sent+8)
		sent += 8
		s.awaitCalls("/numbered", sent)
	}
	sendMore()
	second := harness.StartFile(s, config)
	second.Await("its share, as records flow", func() bool {
		sendMore()
		return s.metric(second, `breakwater_records_total{consumer="reserve",outcome="applied",topic="TOPIC"}`) > 0
	})
	second.Terminate()
	sendMore()

	release := s.hold("/held")
	s.produce(s.record("k", sku("held")), s.record("k", sku("behind")))
	s.awaitCalls("/held", 1)
	first.Signal(syscall.SIGTERM)
	first.AwaitLogged("stopping")
	release()
	first.WantExit(0)
	if behind := s.count(live) - s.committed(s.topic, live); behind != 1-len(s.calls("/behind")) {
		s.Errorf("it left %d records uncommitted", behind)
	}
	harness.StartFile(s, config)
	s.settle(live)
	s.wantNumbered(sent)
	s.want("calls and dead letters", []int{len(s.calls("/held")), len(s.calls("/behind")), s.count(dead)}, []int{1, 1, 0})
}

func shutdownIsBounded(s *scene) {
	s.create(1, nil, live, dead)
	project := s.consumer(unhurried+noRetries, reserve)
	project.Config = strings.Replace(project.Config, "drain_delay: 0s", "drain_delay: 0s, timeout: 300ms", 1)
	s.stock.Handle("/a", harness.Hang(), succeeds)
	s.send(sku("a"))
	g := harness.Start(s, project)
	s.awaitCalls("/a", 1)
	s.proxy.setDown(true)
	g.Terminate()
	s.want("commits, dead letters and calls", []int{s.committed(s.topic, live), s.count(dead), len(s.calls("/a"))}, []int{0, 0, 1})
}

func shutdownIsBoundedDuringAReload(s *scene) {
	s.createRoute()
	project := s.consumer(unhurried+noRetries, charge)
	project.Config = strings.Replace(project.Config, "drain_delay: 0s", "drain_delay: 0s, timeout: 300ms", 1)
	config := project.Write(s)
	s.stock.Handle("/a", harness.Hang())
	s.send(sku("a"))
	g := harness.StartFile(s, config)
	s.awaitCalls("/a", 1)
	s.rewrite(config, "run.graphql", "run.graphql, retry_topics: [200ms]")
	g.Signal(syscall.SIGHUP)
	g.AwaitLogged("reloaded")
	g.Terminate()
	s.want("dead letters, which a wait for the call's timeout would leave", s.count(dead), 0)
}

func aReloadTakesEffect(s *scene) {
	s.createRoute()
	config := s.consumer(noBreaker+noRetries, `mutation { reserve(sku: "old") { id } }`).Write(s)
	operation := filepath.Join(filepath.Dir(config), "run.graphql")
	g, reloads := harness.StartFile(s, config), 0
	reload := func(path, from, to string) {
		s.rewrite(path, from, to)
		g.Signal(syscall.SIGHUP)
		reloads++
		g.Await("a reload", func() bool { return len(g.Logged("reloaded"))+len(g.Logged("not reloaded")) == reloads })
	}
	release := s.hold("/old")
	s.send(`{}`, `{}`)
	s.awaitCalls("/old", 1)
	reload(operation, "old", "new")
	reload(operation, "reserve", "unknown")
	s.wantText(fmt.Sprint(g.Logged("not reloaded")), "run.graphql:1:")
	release()
	s.settle(live)
	s.want("calls and starts", []int{len(s.calls("/old")), len(s.calls("/new")), len(g.Logged("consuming"))}, []int{1, 1, 1})

	s.rewrite(operation, "unknown", "reserve")
	reload(config, "run.graphql", "run.graphql, retry_topics: [200ms]")
	g.Await("it to start again", func() bool { return len(g.Logged("consuming")) == 2 })
	s.stock.Handle("/new", unavailable, unavailable, unavailable, succeeds)
	s.send(`{}`)
	s.settle(live, firstRetry)
	s.wantMoved(1, 0, 0)
	s.want("calls", len(s.calls("/new")), 5)
}

func aConsumerPassesGuardsAndHasNoClaims(s *scene) {
	s.create(1, nil, live, dead)
	project := s.consumer(unhurried+harness.NewIssuer(s).Config()+noRetries,
		`mutation ($mine: Boolean!) { guarded @skip(if: $mine) mine @include(if: $mine) }`)
	project.Schema += `extend type Mutation {
  guarded: Boolean @authenticated @requiresScopes(scopes: [["stock"]])
    @rest(upstream: "stock", method: POST, path: "/guarded", headers: {tenant: "$headers.tenant"})
  open: Boolean @rest(upstream: "stock", method: POST, path: "/open", idempotencyKey: "$record.id")
  mine: Boolean @rest(upstream: "stock", method: POST, path: "/{$claims.sub}")
}`
	s.stock.Handle("*", harness.HTTP(http.StatusNoContent, "", ""))
	s.produce(s.record("k", `{"mine":false}`, "tenant", "acme", "binary", "\x00\n"), s.record("k", `{"mine":true}`))
	g := harness.Start(s, project)
	s.wantHeaders(s.read(dead, 1)[0], "originOffset", "1", "category", "PERMISSION_DENIED")
	s.want("a header of the record", s.stock.TakeCalls(s, 1)[0].Header.Get("Tenant"), "acme")

	g.Query(s, `mutation { guarded }`).Want(`{"guarded":null}`, `{"category":"UNAUTHENTICATED"}`)
	g.Query(s, `mutation { open }`).Want(`{"open":true}`)
	s.want("a client's $record.id", s.stock.TakeCalls(s, 1)[0].Header.Values("Idempotency-Key"), []string(nil))
	g.Query(s, `mutation { reserve(sku: "a") { id } }`).Want(`{"reserve":null}`, `{"message":"Mutation.reserve reads a Kafka record, so only a consumer can run it"}`)
}
