package kafka

import (
	"context"
	"slices"
	"sync"

	"github.com/breakwater-graphql/breakwater/errmap"
	"github.com/breakwater-graphql/breakwater/internal/value"
	"github.com/breakwater-graphql/breakwater/upstreams"
)

// Streamer returns the means to follow a topic from now on. A call's Body is a
// filter, as JSON. A record that cannot be read is a null with its failure.
func (c *Client) Streamer(topic string) upstreams.Streamer { return streamer{c, topic} }

type streamer struct {
	*Client
	topic string
}

func (t streamer) Open(ctx context.Context, call *upstreams.Call, _ upstreams.Attempt) (upstreams.Stream, *errmap.Error) {
	filter, err := value.NewDoc().AddJSON(string(call.Body))
	if err != nil {
		return nil, errmap.From(err)
	}
	s := &subscriber{ctx: ctx, options: &t.options, filter: conditionsOf(filter, nil), wake: make(chan struct{}, 1)}
	f := t.join(t.topic, s)
	context.AfterFunc(ctx, func() { f.leave(s) })
	select {
	case <-ctx.Done():
		return nil, t.options.Errors.Interrupted(ctx, errmap.NotSent)
	case <-f.started:
	}
	if f.failure != nil {
		return nil, f.failure
	}
	return s, nil
}

// condition holds if a record has one of the keys at path.
type condition struct {
	path value.Path
	keys map[string]bool
}

// conditionsOf passes over a null, as a query string does.
func conditionsOf(filter value.Value, path value.Path) (all []condition) {
	if filter.IsNil() || filter.Kind() == value.Object {
		for name, member := range filter.Members() {
			all = append(all, conditionsOf(member, slices.Concat(path, value.Key(string(name))))...)
		}
		return all
	}
	c := condition{path, map[string]bool{}}
	anyScalar(filter, func(v value.Value) bool {
		c.keys[string(v.AppendKey(nil))] = true
		return false
	})
	return []condition{c}
}

func (c condition) holds(record value.Value) bool {
	return anyScalar(record.At(c.path), func(v value.Value) bool {
		var room [64]byte
		return c.keys[string(v.AppendKey(room[:0]))]
	})
}

// anyScalar tries v, or the items of v.
func anyScalar(v value.Value, accepts func(value.Value) bool) bool {
	for item := range v.Items() {
		if item.IsScalar() && accepts(item) {
			return true
		}
	}
	return v.IsScalar() && accepts(v)
}

// subscriber is one stream. The feed never waits for it.
type subscriber struct {
	ctx     context.Context
	options *Options
	filter  []condition
	wake    chan struct{}

	mu      sync.Mutex
	backlog []*value.Doc
	bytes   int
	failure *errmap.Error
}

// eventOverhead is about what a Doc takes beside its content.
const eventOverhead = 200

// offer passes a record that cannot be read to all, since it may have been meant for any.
func (s *subscriber) offer(event *value.Doc) {
	if !event.HasFailures() && slices.ContainsFunc(s.filter, func(c condition) bool { return !c.holds(event.Root) }) {
		return
	}
	s.mu.Lock()
	defer s.unlockAndWake()
	switch {
	case s.failure != nil:
	case s.bytes > s.options.MaxBacklog:
		s.failure = errmap.New(errmap.ResourceExhausted, "the subscription has fallen too far behind its topic")
		s.backlog = nil
	default:
		s.backlog, s.bytes = append(s.backlog, event), s.bytes+event.Size()+eventOverhead
	}
}

func (s *subscriber) end(err *errmap.Error) {
	s.mu.Lock()
	defer s.unlockAndWake()
	if s.failure == nil {
		s.failure = err
	}
}

func (s *subscriber) unlockAndWake() {
	s.mu.Unlock()
	select {
	case s.wake <- struct{}{}:
	default:
	}
}

func (s *subscriber) Receive() (*value.Doc, *errmap.Error) {
	for s.ctx.Err() == nil {
		if event, err := s.take(); event != nil || err != nil {
			return event, err
		}
		select {
		case <-s.wake:
		case <-s.ctx.Done():
		}
	}
	return nil, s.options.Errors.Interrupted(s.ctx, errmap.NotSent)
}

func (s *subscriber) take() (*value.Doc, *errmap.Error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.backlog) == 0 {
		return nil, s.failure
	}
	event := s.backlog[0]
	s.backlog[0], s.backlog, s.bytes = nil, s.backlog[1:], s.bytes-event.Size()-eventOverhead
	return event, nil
}
