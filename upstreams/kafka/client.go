// Package kafka publishes records to a Kafka cluster, and streams live ones from it.
package kafka

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
	"github.com/twmb/franz-go/pkg/sasl"
	"github.com/twmb/franz-go/pkg/sasl/plain"
	"github.com/twmb/franz-go/pkg/sasl/scram"

	"github.com/breakwater-graphql/breakwater/errmap"
)

// Options say where a cluster is, and how to be let in.
type Options struct {
	Brokers []string
	// TLS may be nil.
	TLS *tls.Config
	// Mechanism is plain, scram-sha-256 or scram-sha-512, or empty for no SASL.
	Mechanism, Username, Password string
	Errors                        errmap.Upstream
	// MaxBacklog bounds the bytes that wait for one subscriber.
	MaxBacklog int
}

// Client is the way to one cluster. It is safe for concurrent use.
type Client struct {
	options Options
	// shared asks about topics and offsets.
	shared *kgo.Client
	// producer is replaced under mu.
	producer atomic.Pointer[kgo.Client]
	// alone has a place for each record that is being sent alone.
	alone chan struct{}
	// confirmed has, for each topic, the time at which the cluster last answered for it.
	confirmed sync.Map

	mu    sync.Mutex
	feeds map[string]*feed
}

// deliveryTimeout bounds how long after its call a record may first be sent.
const deliveryTimeout = 10 * time.Second

// New returns a client that connects when it is first used.
func New(options Options) (*Client, error) {
	var err error
	c := &Client{options: options, feeds: map[string]*feed{}, alone: make(chan struct{}, maxAlone)}
	if c.shared, err = c.Connect(kgo.RequestRetries(1)); err != nil {
		return nil, err
	}
	if err := c.replaceProducer(nil); err != nil {
		c.shared.Close()
		return nil, err
	}
	return c, nil
}

// Connect returns a further client of the cluster, which the caller must close.
func (c *Client) Connect(more ...kgo.Opt) (*kgo.Client, error) {
	o := c.options
	options := []kgo.Opt{
		kgo.SeedBrokers(o.Brokers...),
		kgo.ClientID("breakwater"),
		kgo.DisableClientMetrics(),
		kgo.ProducerLinger(0), // each record has someone waiting for it
		kgo.RecordDeliveryTimeout(deliveryTimeout),
		kgo.FetchIsolationLevel(kgo.ReadCommitted()),
		// The defaults of these would add seconds to each recovery.
		kgo.MetadataMinAge(250 * time.Millisecond),
		kgo.RetryBackoffFn(func(failures int) time.Duration { return min(25*time.Millisecond<<min(failures, 6), time.Second) }),
	}
	if o.TLS != nil {
		options = append(options, kgo.DialTLSConfig(o.TLS))
	}
	if o.Mechanism != "" {
		options = append(options, kgo.SASL(o.mechanism()))
	}
	client, err := kgo.NewClient(append(options, more...)...)
	if err != nil {
		return nil, fmt.Errorf("set up the client of %s: %w", o.Errors.Name, err)
	}
	return client, nil
}

func (o Options) mechanism() sasl.Mechanism {
	switch o.Mechanism {
	case "scram-sha-256":
		return scram.Auth{User: o.Username, Pass: o.Password}.AsSha256Mechanism()
	case "scram-sha-512":
		return scram.Auth{User: o.Username, Pass: o.Password}.AsSha512Mechanism()
	}
	return plain.Auth{User: o.Username, Pass: o.Password}.AsMechanism()
}

// Admin reads the cluster's offsets, and must not be closed.
func (c *Client) Admin() *kadm.Client { return kadm.NewClient(c.shared) }

// Close fails the records that have not been acknowledged.
func (c *Client) Close() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.shared.Close()
	c.producer.Load().Close()
	return nil
}

// Confirm asks the cluster whether it has the topics. It creates none.
func (c *Client) Confirm(ctx context.Context, topics ...string) *errmap.Error {
	request := kmsg.NewPtrMetadataRequest()
	for _, topic := range topics {
		request.Topics = append(request.Topics, kmsg.MetadataRequestTopic{Topic: &topic})
	}
	reply, err := promptly(ctx, func() (*kmsg.MetadataResponse, error) { return request.RequestWith(ctx, c.shared) })
	if err != nil {
		return c.classify(ctx, "", err, errmap.NotSent)
	}
	var missing []string
	for _, topic := range reply.Topics {
		if err := kerr.ErrorForCode(topic.ErrorCode); errors.Is(err, kerr.UnknownTopicOrPartition) {
			missing = append(missing, *topic.Topic)
		} else if err != nil {
			return c.classify(ctx, *topic.Topic, err, errmap.NotSent)
		}
	}
	if slices.Sort(missing); missing != nil {
		return c.missing(missing...)
	}
	return nil
}

// promptly returns when ctx ends, even if the call is queued behind another's.
func promptly[T any](ctx context.Context, call func() (T, error)) (T, error) {
	type result struct {
		reply T
		err   error
	}
	done := make(chan result, 1)
	go func() {
		reply, err := call()
		done <- result{reply, err}
	}()
	select {
	case r := <-done:
		return r.reply, r.err
	case <-ctx.Done():
		return *new(T), ctx.Err()
	}
}
