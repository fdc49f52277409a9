//go:build interop

package interop

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/breakwater-graphql/breakwater/e2e/harness"
	"github.com/breakwater-graphql/breakwater/interop/broker"
)

// TestKafkaChaos takes 10,000 records through an outage, two rebalances and a
// SIGKILL. Each step waits for an event, so none depends on the machine's speed.
func TestKafkaChaos(t *testing.T) {
	c := newChaos(t)
	c.sendUpTo(2000) // before the group exists
	first := c.startReplica("first")
	first.Await("some records to be applied", func() bool { return len(c.books.read()) > 500 })

	c.inventory.Close()
	c.sendUpTo(3000)
	first.Await("records to reach the last retry topic", func() bool { return c.waiting(c.topics[2]) > 0 })
	c.sendUpTo(4000)
	c.awaitCharges(first)

	second := c.startReplica("second")
	second.Await("the replicas to share the live partitions", func() bool {
		c.sendUpTo(min(c.sent+5, 5500))
		return c.liveMembers() == 2
	})
	c.sendUpTo(6000)
	c.awaitCharges(second)
	// Every charge has now overtaken the reservations before it in its partition.
	if waiting := c.waiting(c.topics[1:3]...); waiting < 1900 {
		t.Errorf("%d records wait in the retry topics, want the 1,900 and more that met the outage", waiting)
	}
	c.inventory = c.serve(c.inventory.Addr)

	release := c.catchMidCall(first, "first", 8000)
	first.Signal(syscall.SIGTERM)
	first.AwaitLogged("stopping")
	release()
	first.WantExit(0)
	c.awaitCharges(second)
	for n, calls := range c.books.read() {
		if n.isCharge() && len(calls) > 1 {
			t.Errorf("an orderly rebalance repeated record %d: %v", n, calls)
		}
	}

	release = c.catchMidCall(second, "second", 10_000)
	second.Kill()
	release()
	third := c.startReplica("third")
	third.Await("every offset to be committed", func() bool { return c.waiting(c.topics[:3]...) == 0 })
	third.Stop()

	c.checkApplied()
	c.checkDeadLetters()
}

// chaosRecord is a record's number, from which all else about it follows.
type chaosRecord int

// isCharge says that it goes to billing, which stays up, and not to inventory.
func (o chaosRecord) isCharge() bool { return o%2 == 0 }

func (o chaosRecord) key() string { return fmt.Sprint("sku-", int(o)%97) }

// isPoison holds for one record in each hundred, of either service.
func (o chaosRecord) isPoison() bool { return o%100 == o/100%100 }

func (o chaosRecord) value() string {
	n := strconv.Itoa(int(o))
	whole := fmt.Sprintf(`{"n":%s,"isCharge":%t}`, n, o.isCharge())
	if !o.isPoison() {
		return whole
	}
	// The last is valid, and its service refuses it.
	return []string{whole[:len(whole)-1], `{"n":"` + n + `x","isCharge":true}`, "[" + n + "]", "\xff" + n, whole}[o/100%5]
}

type chaos struct {
	t      *testing.T
	broker *broker.Broker
	client *kgo.Client
	admin  *kadm.Client
	// topics are the live one, whose name the group has too, two for retries, and the dead letters.
	topics []string
	sent   chaosRecord

	books              *books
	billing, inventory *http.Server
}

func newChaos(t *testing.T) *chaos {
	c := &chaos{t: t, broker: apacheKafka(t), books: &books{calls: map[chaosRecord][]bookedCall{}}}
	name := "chaos-" + rand.Text() // The broker outlives a run under -count.
	c.topics = []string{name, name + ".retry.1s", name + ".retry.2s", name + ".DLQ"}
	c.check(c.broker.CreateTopics(t.Context(), 6, c.topics...))
	var err error
	c.client, err = c.broker.Client(kgo.DefaultProduceTopic(name), kgo.ProducerLinger(0), kgo.ConsumeTopics(c.topics[3]))
	c.check(err)
	t.Cleanup(c.client.Close)
	c.admin = kadm.NewClient(c.client)
	c.billing, c.inventory = c.serve("127.0.0.1:0"), c.serve("127.0.0.1:0")
	return c
}

func (c *chaos) check(err error) {
	c.t.Helper()
	if err != nil {
		c.t.Fatal(err)
	}
}

// serve gives a server that refuses connections once closed, as a dead one does.
func (c *chaos) serve(address string) *http.Server {
	listener, err := net.Listen("tcp", address)
	c.check(err)
	server := &http.Server{Addr: listener.Addr().String(), Handler: c.books}
	go server.Serve(listener) //nolint:errcheck // It fails only when closed.
	c.t.Cleanup(func() { server.Close() })
	return server
}

func (c *chaos) startReplica(name string) *harness.Gateway {
	return harness.Start(c.t, harness.Project{
		// The timeout outlasts the calls that catchMidCall holds.
		Config: fmt.Sprintf(`
policy: {timeout: 25s}
shutdown: {drain_delay: 0s}
upstreams:
  events: {url: "kafka://%s"}
  billing: {url: "http://%s"}
  inventory: {url: "http://%s"}
consumers:
  orders: {upstream: events, topic: %s, group: %[4]s, operation: apply.graphql, retry_topics: [1s, 2s]}`,
			c.broker.Address, c.billing.Addr, c.inventory.Addr, c.topics[0]),
		Schema: fmt.Sprintf(`
			type Query { unused: ID @rest(upstream: "billing", path: "/") }
			type Mutation {
				charge(n: Int!): Boolean @rest(upstream: "billing", %[1]s)
				reserve(n: Int!): Boolean @rest(upstream: "inventory", %[1]s)
			}`, `method: POST, path: "/`+name+`", body: "$args.n", idempotencyKey: "$record.id"`),
		Files: map[string]string{"apply.graphql": `
			mutation($n: Int!, $isCharge: Boolean!) { charge(n: $n) @include(if: $isCharge)  reserve(n: $n) @skip(if: $isCharge) }`},
	})
}

func (c *chaos) sendUpTo(total chaosRecord) {
	var records []*kgo.Record
	for ; c.sent < total; c.sent++ {
		records = append(records, kgo.KeyStringRecord(c.sent.key(), c.sent.value()))
	}
	c.check(c.client.ProduceSync(c.t.Context(), records...).FirstErr())
}

func (c *chaos) awaitCharges(g *harness.Gateway) {
	c.t.Helper()
	g.Await("every charge so far to be applied", func() bool {
		calls := c.books.read()
		for o := range c.sent {
			if o.isCharge() && !o.isPoison() && calls[o] == nil {
				return false
			}
		}
		return true
	})
}

// catchMidCall sends more records, and returns once the replica has a call that
// is applied but not answered. It stays so until release.
func (c *chaos) catchMidCall(g *harness.Gateway, replica string, total chaosRecord) (release func()) {
	c.t.Helper()
	c.sendUpTo(total - 500)
	trap := &trap{replica: replica, from: c.sent, open: make(chan struct{})}
	c.books.trap.Store(trap)
	release = sync.OnceFunc(func() { close(trap.open) })
	c.t.Cleanup(release)
	c.sendUpTo(total)
	g.Await("a call from the "+replica+" replica", trap.isSprung.Load)
	return release
}

// waiting counts the records of the topics that the group has yet to commit.
func (c *chaos) waiting(topics ...string) (n int64) {
	// In this order, a record that moves between the two reads is still counted.
	committed, err := c.admin.FetchOffsets(c.t.Context(), c.topics[0])
	c.check(errors.Join(err, committed.Error()))
	ends, err := c.admin.ListEndOffsets(c.t.Context(), topics...)
	c.check(errors.Join(err, ends.Error()))
	ends.Each(func(end kadm.ListedOffset) { n += end.Offset - max(committed[end.Topic][end.Partition].At, 0) })
	return n
}

// liveMembers counts the replicas that have a partition of the live topic.
func (c *chaos) liveMembers() (n int) {
	groups, err := c.admin.DescribeGroups(c.t.Context(), c.topics[0])
	c.check(err)
	for _, member := range groups[c.topics[0]].Members {
		if assigned, ok := member.Assigned.AsConsumer(); ok {
			for _, topic := range assigned.Topics {
				if topic.Topic == c.topics[0] && len(topic.Partitions) > 0 {
					n++
				}
			}
		}
	}
	return n
}

func (c *chaos) checkApplied() {
	applied, repeated := c.books.read(), 0
	byID, lastCharge := map[string]chaosRecord{}, map[string]int{}
	for o := range c.sent {
		calls := applied[o]
		if len(calls) == 0 {
			if !o.isPoison() {
				c.t.Errorf("record %d was never applied", o)
			}
			continue
		}
		id := calls[0].id
		if other, isTaken := byID[id]; isTaken || id == "" {
			c.t.Errorf("record %d has the idempotency key %q, as has record %d", o, id, other)
		}
		byID[id] = o
		if slices.ContainsFunc(calls, func(call bookedCall) bool { return call.id != id }) {
			c.t.Errorf("record %d came with several idempotency keys: %v", o, calls)
		}
		if calls[0].replica == "second" && calls[len(calls)-1].replica == "third" {
			repeated++
		}
		if o.isCharge() {
			if calls[0].serial < lastCharge[o.key()] {
				c.t.Errorf("record %d overtook an earlier charge of its key", o)
			}
			lastCharge[o.key()] = calls[0].serial
		}
	}
	if repeated == 0 {
		c.t.Error("the calls that SIGKILL cut short were not made again")
	}
	c.t.Logf("%d records were applied, %d of them again after SIGKILL", len(applied), repeated)
}

// checkDeadLetters allows a record twice, since SIGKILL can fall between its move and its commit.
func (c *chaos) checkDeadLetters() {
	want, got := map[string]string{}, map[string]string{}
	for o := range c.sent {
		if o.isPoison() {
			want[o.key()+" "+o.value()] = "INVALID_ARGUMENT"
		}
	}
	ctx, cancel := context.WithTimeout(c.t.Context(), 30*time.Second)
	defer cancel()
	total := c.waiting(c.topics[3])
	for left := total; left > 0; {
		fetches := c.client.PollFetches(ctx)
		c.check(fetches.Err())
		for _, r := range fetches.Records() {
			left--
			var category string
			for _, header := range r.Headers {
				if header.Key == "category" {
					category = string(header.Value)
				}
			}
			got[string(r.Key)+" "+string(r.Value)] = category
		}
	}
	if len(want) != 100 || !maps.Equal(got, want) {
		c.t.Errorf("the dead letters are\n%q\nwant the %d poison records\n%q", got, len(want), want)
	}
	c.t.Logf("%d dead letters, of %d records", total, len(got))
}

// books is both services. It notes each call that it applies, by the record's number.
type books struct {
	trap atomic.Pointer[trap]

	mu     sync.Mutex
	calls  map[chaosRecord][]bookedCall
	serial int
}

type bookedCall struct {
	replica, id string
	serial      int
}

// trap holds back the answers to one replica's calls, from one record on.
type trap struct {
	replica  string
	from     chaosRecord
	isSprung atomic.Bool
	open     chan struct{}
}

func (b *books) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var o chaosRecord
	if err := json.NewDecoder(r.Body).Decode(&o); err != nil {
		panic(http.ErrAbortHandler) // The call was cut short.
	}
	if o.isPoison() {
		w.WriteHeader(http.StatusBadRequest)
		return
	}
	replica := strings.TrimPrefix(r.URL.Path, "/")
	b.mu.Lock()
	b.serial++
	b.calls[o] = append(b.calls[o], bookedCall{replica, r.Header.Get("Idempotency-Key"), b.serial})
	b.mu.Unlock()
	if t := b.trap.Load(); t != nil && t.replica == replica && o >= t.from {
		t.isSprung.Store(true)
		<-t.open
	}
	w.Header().Set("Content-Type", "application/json")
	_, _ = io.WriteString(w, "true") // The caller may have been killed.
}

func (b *books) read() map[chaosRecord][]bookedCall {
	b.mu.Lock()
	defer b.mu.Unlock()
	return maps.Clone(b.calls)
}
