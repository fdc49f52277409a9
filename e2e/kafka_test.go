package e2e_test

import (
	"crypto/tls"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kfake"

	"github.com/breakwater-graphql/breakwater/e2e/harness"
	"github.com/breakwater-graphql/breakwater/e2e/kafkatest"
)

func startFakeBroker(t *testing.T, options ...kfake.Opt) string {
	t.Helper()
	cluster, err := kfake.NewCluster(append(options, kfake.NumBrokers(1))...)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(cluster.Close)
	return cluster.ListenAddrs()[0]
}

func TestKafka(t *testing.T) {
	t.Parallel()
	authority := harness.NewAuthority(t)
	broker := kafkatest.Broker{Address: startFakeBroker(t), CA: authority.PEM, HangsUpOnStrangers: true}
	secure := []kfake.Opt{kfake.TLS(authority.Server(t, "127.0.0.1", tls.NoClientCert)), kfake.EnableSASL()}
	for _, mechanism := range []string{"plain", "scram-sha-256", "scram-sha-512"} {
		user := kafkatest.User{Mechanism: mechanism, Name: "gateway", Password: "secret-of-" + mechanism}
		broker.Users, secure = append(broker.Users, user), append(secure, kfake.Superuser(strings.ToUpper(mechanism), user.Name, user.Password))
	}
	broker.SecureAddress = startFakeBroker(t, secure...)
	kafkatest.Run(t, broker)
}

func TestKafkaFollowsLeadersAmongBrokers(t *testing.T) {
	t.Parallel()
	cluster, err := kfake.NewCluster(kfake.NumBrokers(3), kfake.SeedTopics(3, "orders", "orders.DLQ"))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(cluster.Close)
	stock := harness.NewREST(t)
	stock.Handle("*", harness.JSON(`true`))
	g := harness.Start(t, harness.Project{
		Config: fmt.Sprintf(`policy: {timeout: 20s}
upstreams: {events: {url: 'kafka://%s'}, stock: {url: '%s'}}
consumers: {reserve: {upstream: events, topic: orders, group: g, operation: run.graphql}}`, strings.Join(cluster.ListenAddrs(), ","), stock.URL),
		Schema: `type Query { reserve(n: Int!): Boolean @rest(upstream: "stock", path: "/{$args.n}") }
type Mutation { order(n: Int!): Boolean @publish(upstream: "events", topic: "orders", key: "$args.n") }
type Subscription { ordered: Int @consume(upstream: "events", topic: "orders", select: "n") }`,
		Files: map[string]string{"run.graphql": `query ($n: Int!) { reserve(n: $n) }`},
	})
	stream, sent := g.Stream(t, "text/event-stream", `subscription { ordered }`), 0
	loseABroker := func() { wantEqual(t, "removing a broker", cluster.RemoveNode(cluster.LeaderFor("orders", 0)), nil) }
	for _, change := range []func(){func() {}, cluster.ShufflePartitionLeaders, loseABroker} {
		change()
		for range 6 {
			sent++
			g.Query(t, fmt.Sprintf(`mutation { order(n: %d) }`, sent)).Want(`{"order":true}`)
			// kfake can tell a client that a new leader has lost records, and so has it read some again.
			g.Await("its event", func() bool { return strings.Contains(stream.Next().Body, fmt.Sprintf(`{"ordered":%d}`, sent)) })
			g.Await("its call", func() bool {
				return slices.ContainsFunc(stock.Calls(), func(c harness.Call) bool { return c.Target == fmt.Sprint("/", sent) })
			})
		}
	}
}

func TestKafkaMistakesAreFoundAtStartUp(t *testing.T) {
	t.Parallel()
	const (
		upstreams = "upstreams:\n  events: {url: 'kafka://127.0.0.1:1,127.0.0.1:2'}\n  stock: {url: 'http://127.0.0.1:1'}\n"
		schema    = `type Query { ping: Boolean @rest(upstream: "stock", path: "/ping") }` + "\n"
	)
	for name, c := range map[string]struct {
		project harness.Project
		want    []string
	}{
		"config": {harness.Project{Schema: schema, Files: map[string]string{"op.graphql": "{ ping }"}, Config: upstreams + `  portless: {url: 'kafka://broker'}
  secret: {url: 'kafka://user:swordfish@127.0.0.1:1'}
  unsigned: {url: 'kafka://127.0.0.1:1', auth: {sasl: {mechanism: plain, username: a}}, protos: [a.proto]}
  odd: {url: 'kafka://127.0.0.1:1', auth: {sasl: {mechanism: gssapi, username: a, password: swordfish}}}
  rest: {url: 'http://127.0.0.1:1', auth: {sasl: {mechanism: plain, username: a, password: swordfish}}}
consumers:
  a: {upstream: event, topic: 'a b', operation: op.graphql}
  b: {upstream: stock, topic: t, group: g, operation: gone.graphql}
  c: {upstream: events, topic: t, group: g, operation: op.graphql, retry_topics: [5s, 5000ms, 0s]}
  d: {upstream: events, topic: t, group: g, operation: op.graphql}
  e:`}, []string{
			"portless.url", "secret.url", "unsigned.auth.sasl.password", "unsigned.protos", "odd.auth.sasl.mechanism", "rest.auth.sasl",
			"a.upstream", "a.topic", "a.group", "stock is not a Kafka upstream", "gone.graphql", "retry_topics.1", "retry_topics.2", "c reads this topic in this group", "e.topic",
		}},
		"schema": {harness.Project{Config: upstreams, Schema: schema + `extend type Query {
  a: Boolean @publish(upstream: "events", topic: "t")
  b: Boolean @consume(upstream: "events", topic: "t")
}
type Mutation {
  c: Boolean @publish(upstream: "events", topic: "{$args.t}")
  d: String @publish(upstream: "events", topic: "t")
  e: ID @publish(upstream: "events", topic: "t", select: "ofset")
  f: Order @publish(upstream: "events", topic: "t")
  g: Boolean @publish(upstream: "events", topic: "t", key: "$record.name")
}
type Subscription { h: Order @consume(upstream: "events", topic: "t", filter: "x") }
type Order { sku: ID }`}, []string{
			"@publish belongs on a field of Mutation", "@consume belongs on a field of Subscription", "topic is a fixed name", "make Mutation.d a Boolean",
			`no "ofset"`, `no "sku"`, "a record has no such part", "filter must be an object",
		}},
		"bindings": {harness.Project{Config: upstreams, Schema: schema + `type Mutation {
  a: Boolean @publish(upstream: "stock", topic: "t")
  b: Boolean @rest(upstream: "events", path: "/")
}`}, []string{"stock is not a Kafka upstream", "events is a Kafka upstream"}},
		"operations": {harness.Project{
			Schema: schema + `type Subscription { n: Int @consume(upstream: "events", topic: "t") }`,
			Files:  map[string]string{"a": "{\n  pong }", "b": "query A { ping } query B { ping }", "c": "subscription { n }", "d": "{", "e": ""},
			Config: upstreams + `consumers:
  a: {upstream: events, topic: a, group: g, operation: a}
  b: {upstream: events, topic: b, group: g, operation: b}
  c: {upstream: events, topic: c, group: g, operation: c}
  d: {upstream: events, topic: d, group: g, operation: d}
  e: {upstream: events, topic: e, group: g, operation: e}`,
		}, []string{"a:2:3", "pong", "several operations", "a mutation or a query", "d:1:", "e: the document has no operation"}},
	} {
		t.Run(name, func(t *testing.T) {
			result := harness.Run(t, "check", "-c", c.project.Write(t))
			wantEqual(t, "exit code", result.ExitCode, 1)
			wantContains(t, result.Stderr, c.want...)
			wantLacks(t, result.Stderr, "swordfish")
		})
	}
}

func TestOnlyAKafkaUpstreamStartsAnyOfKafka(t *testing.T) {
	t.Parallel()
	for scheme, want := range map[string]bool{"http": false, "kafka": true} {
		address := harness.RefusingAddress(t)
		g := harness.Start(t, harness.Project{
			Config: withAdmin + "upstreams: {a: {url: 'http://" + address + "'}, b: {url: '" + scheme + "://" + address + "'}}",
			Schema: `type Query { ping: Boolean @rest(upstream: "a", path: "/ping") }`,
		})
		stacks := g.Admin().Do(t, http.MethodGet, "/debug/pprof/goroutine?debug=1", nil, "").Body
		wantEqual(t, "Kafka's goroutines with "+scheme, strings.Contains(stacks, "franz-go"), want)
	}
}
