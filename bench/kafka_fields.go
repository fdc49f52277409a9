package main

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"time"
)

// startOnTopic starts a gateway whose fields publish to a new topic, and follow it.
func (c *cluster) startOnTopic(ctx context.Context) (g *gateway, topic string, err error) {
	if topic, err = c.newTopic(ctx); err != nil {
		return nil, "", err
	}
	g, err = c.startGateway(ctx, launch{pinned: true, files: c.files(overREST, c.idleBlog, fmt.Sprintf(`
		extend type Mutation { publish(id: ID!, title: String!): Boolean @publish(upstream: "events", topic: %[1]q, key: "$args.id") }
		type Subscription { posted: Post @consume(upstream: "events", topic: %[1]q) }`, topic))})
	return g, topic, err
}

func (c *cluster) publishing(ctx context.Context) error {
	printHeading("connections that publish", "CPU µs", "median µs", "peak MiB", "interference")
	return errors.Join(c.publish(ctx, 32), c.publish(ctx, 1))
}

func (c *cluster) publish(ctx context.Context, connections int) error {
	g, topic, err := c.startOnTopic(ctx)
	if err != nil {
		return err
	}
	defer g.stop()
	t := &trial{gateway: g, blog: c.idleBlog, workload: workload{
		query:     "mutation($id:ID!,$title:String!){publish(id:$id,title:$title)}",
		variables: string(toJSON(object{"id": serialMarker, "title": words(1, 7)})),
		want:      object{"publish": true}, connections: connections,
	}}
	cost, err := c.measure(ctx, t)
	if err != nil {
		return err
	}
	written, err := c.written(ctx, topic)
	if err != nil {
		return err
	}
	if written < t.serial*98/100 {
		return fmt.Errorf("%d records for %d requests", written, t.serial)
	}
	printRow(connections, cost.cpuMicroseconds, cost.median.Microseconds(), cost.peakMiB, cost.interference)
	return nil
}

func (c *cluster) subscriptions(ctx context.Context) error {
	printHeading("subscribers", "events a second", "CPU µs an event", "median µs for one record to reach all", "peak MiB", "interference")
	return errors.Join(c.fanOutRecords(ctx, 1, 5000), c.fanOutRecords(ctx, 1000, 10))
}

// fanOutRecords writes records in bursts, each once every subscriber has had the last.
func (c *cluster) fanOutRecords(ctx context.Context, subscribers, burst int) error {
	const bursts, singles = 50, 101
	g, topic, err := c.startOnTopic(ctx)
	if err != nil {
		return err
	}
	defer g.stop()
	ctx, cancel := context.WithTimeout(ctx, maxRun)
	defer cancel()
	a, err := g.subscribe(ctx, subscribers)
	if err != nil {
		return err
	}
	post := shortList()[0]
	value, selected := toJSON(post), string(toJSON(object{"id": post.ID, "title": post.Title}))
	deliver := func(n int) error {
		if err := c.produce(ctx, topic, value, n, n); err != nil {
			return err
		}
		return a.read(n, selected)
	}
	latencies := make([]time.Duration, singles)
	for i := range latencies {
		began := time.Now()
		if err := deliver(1); err != nil {
			return err
		}
		latencies[i] = time.Since(began)
	}
	slices.Sort(latencies)
	result, err := timeWork(g.process, func() (events int, err error) {
		for i := 0; i < bursts && err == nil; i++ {
			events, err = events+burst*subscribers, deliver(burst)
		}
		return events, err
	})
	if err == nil {
		printRow(subscribers, result.perSecond, result.cpuMicroseconds, latencies[singles/2].Microseconds(), result.peakMiB, result.interference)
	}
	return err
}

// audience is streams of server-sent events.
type audience []*bufio.Reader

// subscribe opens streams that last as long as ctx.
func (g *gateway) subscribe(ctx context.Context, n int) (a audience, _ error) {
	for range n {
		request, err := http.NewRequestWithContext(ctx, http.MethodPost, g.url, bytes.NewReader(requestBody("subscription{posted{id title}}")))
		if err != nil {
			return nil, err
		}
		request.Header = http.Header{"Content-Type": {"application/json"}, "Accept": {"text/event-stream"}}
		response, err := g.client.Transport.RoundTrip(request) //nolint:bodyclose // ctx closes it.
		if err != nil {
			return nil, err
		}
		a = append(a, bufio.NewReader(response.Body))
	}
	return a, nil
}

// read wants a post n times on every stream, with nothing between.
func (a audience) read(n int, post string) error {
	want := []byte(`data: {"data":{"posted":` + post + "}}\n")
	for _, stream := range a {
		for left := n; left > 0; {
			line, err := stream.ReadSlice('\n')
			switch {
			case err != nil:
				return fmt.Errorf("%d events short: %w", left, err)
			case bytes.Equal(line, want):
				left--
			case bytes.HasPrefix(line, []byte("data:")):
				return fmt.Errorf("wrong event: %s", line)
			}
		}
	}
	return nil
}
