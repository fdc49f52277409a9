package kafkatest

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/breakwater-graphql/breakwater/e2e/harness"
)

// scene is what one scenario has to itself.
type scene struct {
	*testing.T
	broker Broker
	// proxy is the gateway's way to the broker. client goes directly.
	proxy  *proxy
	client *kgo.Client
	admin  *kadm.Client
	// stock is a REST upstream, which succeeds unless it is told otherwise.
	stock *harness.Upstream
	// topic is a name that no other scenario has, and also that of its group.
	topic string
}

func newScene(t *testing.T, broker Broker) *scene {
	s := &scene{T: t, broker: broker, proxy: newProxy(t, broker.Address), stock: harness.NewREST(t), topic: "orders-" + rand.Text()[:8]}
	s.client = s.connect()
	s.admin = kadm.NewClient(s.client)
	s.stock.Handle("*", succeeds)
	return s
}

var (
	succeeds    = harness.JSON(`{"id":"1"}`)
	unavailable = harness.Problem(http.StatusServiceUnavailable, `{"code":"RESTOCKING"}`)
)

func (s *scene) connect(options ...kgo.Opt) *kgo.Client {
	s.Helper()
	client, err := kgo.NewClient(append([]kgo.Opt{
		kgo.SeedBrokers(s.broker.Address), kgo.DisableClientMetrics(), kgo.ProducerLinger(0), kgo.MetadataMinAge(10 * time.Millisecond),
		kgo.RetryBackoffFn(func(int) time.Duration { return 50 * time.Millisecond }), kgo.UnknownTopicRetries(-1),
	}, options...)...)
	s.must(err)
	s.Cleanup(client.Close)
	return client
}

// patiently bounds a wait that only a failing test uses up.
func (s *scene) patiently() context.Context {
	ctx, cancel := context.WithTimeout(s.Context(), 30*time.Second)
	s.Cleanup(cancel)
	return ctx
}

// expand fills in the names that are the scene's own.
func (s *scene) expand(text string) string { return strings.ReplaceAll(text, "TOPIC", s.topic) }

// project has the upstreams events and stock, and TOPIC filled in.
func (s *scene) project(config, schema string) harness.Project {
	return harness.Project{
		Config: fmt.Sprintf("admin: 127.0.0.1:0\nshutdown: {drain_delay: 0s}\nupstreams:\n  events: {url: 'kafka://%s'}\n  stock: {url: '%s'}\n%s", s.proxy.address(), s.stock.URL, s.expand(config)),
		Schema: `type Query { ping: Boolean @rest(upstream: "stock", path: "/ping") }` + s.expand(schema),
	}
}

// create makes the topics that have these suffixes, and waits for their leaders.
func (s *scene) create(partitions int32, configs map[string]*string, suffixes ...string) {
	s.Helper()
	var topics []string
	for _, suffix := range suffixes {
		topics = append(topics, s.topic+suffix)
	}
	created, err := s.admin.CreateTopics(s.patiently(), partitions, 1, configs, topics...)
	s.must(errors.Join(err, created.Error()))
	harness.Await(s, "the topics' leaders", func() bool {
		ends, err := s.admin.ListEndOffsets(s.patiently(), topics...)
		return err == nil && ends.Error() == nil && len(ends) == len(topics)
	})
}

func maxBytes(limit string) map[string]*string {
	return map[string]*string{"max.message.bytes": &limit}
}

// noise is text that compresses to no less than half.
func noise(length int) string {
	var text strings.Builder
	for text.Len() < length {
		text.WriteString(rand.Text())
	}
	return text.String()[:length]
}

// record takes headers as name, value, name, value.
func (s *scene) record(key, value string, headers ...string) *kgo.Record {
	r := &kgo.Record{Topic: s.topic, Key: []byte(key), Value: []byte(value)}
	for pair := range slices.Chunk(headers, 2) {
		r.Headers = append(r.Headers, kgo.RecordHeader{Key: pair[0], Value: []byte(pair[1])})
	}
	return r
}

func (s *scene) produce(records ...*kgo.Record) {
	s.Helper()
	s.must(s.client.ProduceSync(s.patiently(), records...).FirstErr())
}

// send produces values under one key.
func (s *scene) send(values ...string) {
	s.Helper()
	var records []*kgo.Record
	for _, value := range values {
		records = append(records, s.record("key", value))
	}
	s.produce(records...)
}

// count is how many records the topic with a suffix has.
func (s *scene) count(suffix string) (n int) {
	s.Helper()
	ends, err := s.admin.ListEndOffsets(s.patiently(), s.topic+suffix)
	s.must(errors.Join(err, ends.Error()))
	ends.Each(func(end kadm.ListedOffset) { n += int(end.Offset) })
	return n
}

// read waits for the topic with a suffix to have n records, and no more.
func (s *scene) read(suffix string, n int) (records []*kgo.Record) {
	s.Helper()
	reader := s.connect(kgo.ConsumeTopics(s.topic+suffix), kgo.FetchMaxWait(100*time.Millisecond))
	defer reader.Close()
	for ctx := s.patiently(); len(records) < n; {
		if records = append(records, reader.PollFetches(ctx).Records()...); ctx.Err() != nil {
			s.Fatalf("%s%s has %d records, want %d", s.topic, suffix, len(records), n)
		}
	}
	s.want("the records of "+s.topic+suffix, s.count(suffix), n)
	return records
}

// headersOf joins the values of a name that is repeated.
func headersOf(r *kgo.Record) map[string]string {
	headers := map[string]string{}
	for _, h := range r.Headers {
		if earlier, found := headers[h.Key]; found {
			headers[h.Key] = earlier + "," + string(h.Value)
		} else {
			headers[h.Key] = string(h.Value)
		}
	}
	return headers
}

// wantHeaders takes name, value, name, value. An empty value means none.
func (s *scene) wantHeaders(r *kgo.Record, pairs ...string) {
	s.Helper()
	for pair := range slices.Chunk(pairs, 2) {
		s.want(fmt.Sprintf("the header %s of %.60q in %s", pair[0], r.Value, r.Topic), headersOf(r)[pair[0]], pair[1])
	}
}

func (s *scene) must(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

func (s *scene) want(what string, got, want any) {
	s.Helper()
	if !reflect.DeepEqual(got, want) {
		s.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func (s *scene) wantText(text string, parts ...string) {
	s.Helper()
	for _, part := range parts {
		if !strings.Contains(text, s.expand(part)) {
			s.Errorf("%q is missing from:\n%s", s.expand(part), text)
		}
	}
}

// metric returns the value of a counter.
func (s *scene) metric(g *harness.Gateway, series string) (n int) {
	s.Helper()
	_, rest, _ := strings.Cut(g.Admin().Do(s, http.MethodGet, "/metrics", nil, "").Body, "\n"+s.expand(series)+" ")
	_, _ = fmt.Sscan(rest, &n) // a series is absent until it has counted
	return n
}
