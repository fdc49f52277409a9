package resolvers

import (
	"context"
	"net/http"
	"strings"

	"github.com/breakwater-graphql/breakwater/errmap"
	"github.com/breakwater-graphql/breakwater/internal/engine"
	"github.com/breakwater-graphql/breakwater/internal/value"
	"github.com/breakwater-graphql/breakwater/schema"
	"github.com/breakwater-graphql/breakwater/upstreams"
)

// subscription is one client's stream. Opening it is a call like any other, under
// the field's policies; what follows has no time limit.
type subscription struct {
	session  *session
	resolver *resolver
	ctx      context.Context
	cancel   context.CancelFunc
	carried  value.Value

	flight *flight
	// sent is the flight's call, with the OAuth token last if there is one.
	sent    upstreams.Call
	replies upstreams.Stream
	failure *errmap.Error
	current *value.Doc
}

// Subscribe implements engine.Backend.
func (set *Set) Subscribe(ctx context.Context, headers http.Header, binding *schema.Binding, input engine.Input) engine.Stream {
	s := set.open(ctx, headers)
	r := *s.experiment.apply(set.resolvers[binding.Index])
	sub := &subscription{session: s, resolver: &r}
	sub.ctx, sub.cancel = context.WithCancel(ctx)
	if sub.failure = r.refusal(s.identity); sub.failure != nil {
		r.observer.Failed(ctx, r.name, sub.failure)
		return sub
	}
	inputs := []engine.Input{input}
	s.carry(&r, inputs)
	sub.carried, r.endpoint = inputs[0].Carried, sub

	scope := s.newScope(input)
	defer scope.doc.Release()
	if sub.flight, _, sub.failure = s.join(&r, scope); sub.failure == nil {
		sub.failure = s.fly(ctx, &r, sub.flight)
	}
	return sub
}

// Do is an attempt at opening the stream, which outlives the attempt's context.
func (s *subscription) Do(ctx context.Context, call *upstreams.Call, attempt upstreams.Attempt) (*value.Doc, *errmap.Error) {
	lasting, abandon := context.WithCancel(s.ctx) // or it ends with s.ctx
	stop := context.AfterFunc(ctx, abandon)
	replies, err := s.resolver.streamer.Open(lasting, call, attempt)
	if !stop() {
		err = s.resolver.upstream.Errors.Interrupted(ctx, errmap.MaybeApplied)
	}
	if err != nil {
		abandon()
		return nil, err
	}
	s.replies, s.sent = replies, *call
	return value.NewDoc(), nil
}

func (s *subscription) Next() (engine.Event, bool) {
	r := s.resolver
	if s.release(); s.failure == nil {
		if s.current, s.failure = s.replies.Receive(); s.current != nil {
			return engine.Event{Result: r.succeeded(&flight{reply: s.current.Root, idempotent: true}), Carried: s.carried}, true
		}
		if s.failure != nil && s.ctx.Err() == nil {
			s.dropRefusedToken()
			s.failure = r.blame(r.redact(s.failure, &flight{client: s.flight.client, passwords: s.flight.passwords, call: s.sent}), s.flight)
			r.observer.Failed(s.ctx, r.name, s.failure)
		}
	}
	if s.failure == nil {
		return engine.Event{}, false
	}
	return engine.Event{Result: r.failed(r.withArgumentPaths(s.failure))}, false
}

// dropRefusedToken lets the next subscription have a new one. A stream is refused
// only once it is open, too late for the attempt to see.
func (s *subscription) dropRefusedToken() {
	if tokens := s.resolver.upstream.Tokens; tokens != nil && s.failure.Category == errmap.Unauthenticated {
		tokens.Refused(strings.TrimPrefix(s.sent.Headers[len(s.sent.Headers)-1].Value, "Bearer "))
	}
}

func (s *subscription) release() {
	if s.current != nil {
		s.current.Release()
		s.current = nil
	}
}

func (s *subscription) Close() {
	s.cancel()
	s.release()
	s.session.Close()
}
