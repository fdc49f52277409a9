package main

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/breakwater-graphql/breakwater/interop/broker"
)

const partitions = 12

// cluster is a real broker, and the measurements that share it.
type cluster struct {
	*bench
	broker   *broker.Broker
	producer *kgo.Client
	admin    *kadm.Client
	// idleBlog is for the gateways that make no call.
	idleBlog *blog
}

type kafkaMeasurement struct {
	name    string
	measure func(*cluster, context.Context) error
}

func (b *bench) kafka(ctx context.Context) error {
	chosen, err := named([]kafkaMeasurement{
		{"small", func(c *cluster, ctx context.Context) error { return c.consumers(ctx, 1, 200_000) }},
		{"large", func(c *cluster, ctx context.Context) error { return c.consumers(ctx, shortPosts, 12_000) }},
		{"publish", (*cluster).publishing},
		{"subscribe", (*cluster).subscriptions},
		{"dlq", (*cluster).deadLetters},
	}, b.only, func(m kafkaMeasurement) string { return m.name })
	if err := errors.Join(err, b.checkLength()); err != nil {
		return err
	}
	if err := moveToLoadCore(ctx); err != nil { // The broker inherits it.
		return err
	}
	c := &cluster{bench: b}
	if c.broker, err = broker.Start(ctx, "bin/kafka"); err != nil {
		return err
	}
	defer c.broker.Stop()
	if c.producer, err = c.broker.Client(kgo.ProducerLinger(0), kgo.MaxBufferedBytes(32<<20)); err != nil {
		return err
	}
	defer c.producer.Close()
	c.admin = kadm.NewClient(c.producer)
	if c.idleBlog, err = startBlog(ctx, pairing{protocol: overREST}); err != nil {
		return err
	}
	defer c.idleBlog.stop()
	fmt.Print(interferenceNote)
	for _, m := range chosen {
		if err := m.measure(c, ctx); err != nil {
			return fmt.Errorf("%s: %w", m.name, err)
		}
		fmt.Println()
	}
	return nil
}

// newTopic makes a topic and its dead letters.
func (c *cluster) newTopic(ctx context.Context) (string, error) {
	topic := rand.Text()
	return topic, c.broker.CreateTopics(ctx, partitions, topic, topic+".DLQ")
}

// produce writes n records of one value, over as many keys.
func (c *cluster) produce(ctx context.Context, topic string, value []byte, n, keys int) error {
	return c.producer.ProduceSync(ctx, generate(n, func(i int) *kgo.Record {
		return &kgo.Record{Topic: topic, Key: fmt.Append(nil, i%keys), Value: value}
	})...).FirstErr()
}

// written counts a topic's records.
func (c *cluster) written(ctx context.Context, topic string) (n int, _ error) {
	ends, err := c.admin.ListEndOffsets(ctx, topic)
	ends.Each(func(end kadm.ListedOffset) { n += int(end.Offset) })
	return n, errors.Join(err, ends.Error())
}

// awaitCommitted waits for a group to have committed n records.
func (c *cluster) awaitCommitted(ctx context.Context, group string, n int) error {
	return await(ctx, "offsets to be committed", 20*time.Millisecond, func() bool {
		offsets, _ := c.admin.FetchOffsets(ctx, group) // It fails until the group has formed.
		committed := 0
		offsets.Each(func(o kadm.OffsetResponse) { committed += int(max(o.At, 0)) })
		return committed == n
	})
}

func await(ctx context.Context, what string, interval time.Duration, isDone func() bool) error {
	ctx, cancel := context.WithTimeout(ctx, maxRun)
	defer cancel()
	for !isDone() {
		if err := sleepUntil(ctx, time.Now().Add(interval)); err != nil {
			return fmt.Errorf("waiting for %s: %w", what, err)
		}
	}
	return nil
}

// files are those of a gateway with the blog's usual schema, and the cluster as "events".
func (c *cluster) files(p protocol, upstream *blog, schema string) map[string]string {
	files := ourFiles(pairing{protocol: p}, upstream)
	files[configFile] += fmt.Sprintf("\n  events: {url: %q}", "kafka://"+c.broker.Address)
	files["schema.graphql"] += schema
	return files
}

// pace is how fast a process got through some records or events.
type pace struct {
	perSecond       int
	cpuMicroseconds float64
	interference    percent
	peakMiB         int
}

// timeWork measures a process on gatewayCore during work, which says how much it has done.
func timeWork(p *process, work func() (int, error)) (pace, error) {
	cpuBefore, errCPU := p.cpuTime()
	coreBefore, errCore := gatewayCoreTime()
	began := time.Now()
	n, errWork := work()
	took := time.Since(began).Seconds()
	cpuAfter, errCPUAfter := p.cpuTime()
	coreAfter, errCoreAfter := gatewayCoreTime()
	memory, errMemory := p.peakMemory()
	cpu := cpuAfter - cpuBefore
	return pace{
		perSecond:       int(float64(n) / took),
		cpuMicroseconds: float64(cpu.Microseconds()) / float64(n),
		interference:    percent(max(coreAfter-coreBefore-cpu, 0).Seconds() / took),
		peakMiB:         memory,
	}, errors.Join(errCPU, errCore, errWork, errCPUAfter, errCoreAfter, errMemory)
}
