package main

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"os"
	"slices"
	"time"
)

// importValue is a record's value: the variables of the consumer's operation.
func importValue(posts int) []byte { return toJSON(object{"posts": shortList()[:posts]}) }

// startConsumer starts a gateway that sends each record of a topic to the blog.
func (c *cluster) startConsumer(ctx context.Context, p protocol, upstream *blog, topic, group string) (*gateway, error) {
	files := c.files(p, upstream, `extend type Mutation { importPosts(posts: [PostInput!]!): Post`+p.directive(
		`method: POST, path: "/imports", body: "$args", idempotencyKey: "$record.id"`,
		`method: "blog.Blog/ImportPosts", idempotencyKey: "$record.id"`)+`}`)
	files["import.graphql"] = `mutation($posts: [PostInput!]!) { importPosts(posts: $posts) { id } }`
	files[configFile] += fmt.Sprintf("\nconsumers:\n  import: {upstream: events, topic: %q, group: %q, operation: import.graphql}", topic, group)
	return c.startGateway(ctx, launch{files: files, pinned: true, admin: c.profile != ""})
}

// backlog is a topic whose records are all there before any consumer starts.
type backlog struct {
	*cluster
	topic    string
	records  int
	protocol protocol
	blog     *blog
}

func (c *cluster) consumers(ctx context.Context, postsEach, records int) error {
	over, err := named(protocols(), c.protocols, protocol.lower)
	if err != nil {
		return err
	}
	topic, err := c.newTopic(ctx)
	if err != nil {
		return err
	}
	value := importValue(postsEach)
	if err := c.produce(ctx, topic, value, records, records); err != nil {
		return err
	}
	fmt.Printf("Goal: at least half of a bare consumer's records a second, with %d bytes in each.\n\n", len(value))
	printHeading("protocol", "bare, a second", "ours", "share", "bare, CPU µs", "ours", "bare, peak MiB", "ours", "interference")
	for _, p := range over {
		if err := (&backlog{cluster: c, topic: topic, records: records, protocol: p}).compare(ctx); err != nil {
			return fmt.Errorf("over %s: %w", p, err)
		}
	}
	return nil
}

// compare has the two take turns, so that a change in the machine meets both.
func (l *backlog) compare(ctx context.Context) (err error) {
	if l.blog, err = startBlog(ctx, pairing{protocol: l.protocol}); err != nil {
		return err
	}
	defer l.blog.stop()
	bareRuns, ourRuns := make([]pace, l.repeat), make([]pace, l.repeat)
	for i := range l.repeat {
		if bareRuns[i], err = l.runBare(ctx); err != nil {
			return fmt.Errorf("the bare consumer: %w", err)
		}
		if ourRuns[i], err = l.runOurs(ctx); err != nil {
			return err
		}
	}
	bare, ours := medianPace(bareRuns), medianPace(ourRuns)
	printRow(l.protocol, bare.perSecond, ours.perSecond, percent(ours.perSecond)/percent(bare.perSecond),
		bare.cpuMicroseconds, ours.cpuMicroseconds, bare.peakMiB, ours.peakMiB, max(bare.interference, ours.interference))
	return nil
}

func medianPace(runs []pace) pace {
	slices.SortFunc(runs, func(a, b pace) int { return cmp.Compare(a.perSecond, b.perSecond) })
	return runs[len(runs)/2]
}

func (l *backlog) runBare(ctx context.Context) (pace, error) {
	self, err := os.Executable()
	if err != nil {
		return pace{}, err
	}
	group := rand.Text()
	command := []string{self, bareConsumerName, l.broker.Address, l.topic, group, string(l.protocol), l.blog.address}
	p, err := launch{pinned: true}.start(ctx, command, func(string) bool { return l.blog.calls.Load() > 0 })
	if err != nil {
		return pace{}, err
	}
	defer p.stop()
	return l.drain(ctx, p, group)
}

func (l *backlog) runOurs(ctx context.Context) (result pace, err error) {
	group := rand.Text()
	g, err := l.startConsumer(ctx, l.protocol, l.blog, l.topic, group)
	if err != nil {
		return result, err
	}
	defer g.stop()
	if l.profile == "" {
		return l.drain(ctx, g.process, group)
	}
	err = l.profileDuring(g, func() (err error) {
		result, err = l.drain(ctx, g.process, group)
		return err
	})
	return result, err
}

// drain times all but the first tenth of the records, in which the group forms
// and the process warms up. Each must lead to one call, and be committed.
func (l *backlog) drain(ctx context.Context, p *process, group string) (pace, error) {
	calls := func() int { return int(l.blog.calls.Load()) }
	awaitCalls := func(n int) error {
		return await(ctx, "calls", 2*time.Millisecond, func() bool { return calls() >= n })
	}
	if err := awaitCalls(l.records / 10); err != nil {
		return pace{}, err
	}
	result, err := timeWork(p, func() (int, error) {
		left := l.records - calls()
		return left, awaitCalls(l.records)
	})
	if err != nil {
		return result, err
	}
	if err := l.awaitCommitted(ctx, group, l.records); err != nil {
		return result, err
	}
	dead, err := l.written(ctx, l.topic+".DLQ")
	if made := int(l.blog.calls.Swap(0)); made != l.records || dead > 0 {
		return result, fmt.Errorf("%d calls and %d dead letters for %d records", made, dead, l.records)
	}
	return result, err
}
