package resolvers

import (
	"context"
	"net/http"
	"sync"

	"github.com/breakwater-graphql/breakwater/internal/engine"
	"github.com/breakwater-graphql/breakwater/internal/identity"
	"github.com/breakwater-graphql/breakwater/internal/value"
	"github.com/breakwater-graphql/breakwater/policy"
	"github.com/breakwater-graphql/breakwater/schema"
)

// session is the calls of one operation. Nothing in it is shared with another.
type session struct {
	*Set
	headers   http.Header
	request   *policy.Request
	allowance allowance
	identity  *identity.Identity
	// record is Absent unless a consumer runs the operation.
	record value.Value
	// returned is nil unless some upstream has headers.return.
	returned *returning
	// experiment is nil outside development.
	experiment *Experiment

	mu      sync.Mutex
	flights map[flightKey]*flight
	// docs hold the values that the response will be written from.
	docs []*value.Doc
}

var sessions = sync.Pool{New: func() any { return &session{flights: map[flightKey]*flight{}} }}

// Open implements engine.Backend.
func (set *Set) Open(ctx context.Context, headers http.Header) engine.Session {
	return set.open(ctx, headers)
}

func (set *Set) open(ctx context.Context, headers http.Header) *session {
	s, _ := sessions.Get().(*session)
	record, _ := ctx.Value(recordKey{}).(Record)
	if s.Set, s.headers, s.record, s.request = set, headers, record.Value, record.Request; s.request == nil {
		s.request = new(policy.Request)
	}
	s.allowance.reset(set.options)
	s.experiment, _ = ctx.Value(experimentKey{}).(*Experiment)
	s.returned, _ = ctx.Value(returnedKey{}).(*returning)
	s.identity = identity.From(ctx)
	return s
}

func (s *session) Close() {
	for _, doc := range s.docs {
		doc.Release()
	}
	const cheapToClear = 64
	if len(s.docs) <= cheapToClear && len(s.flights) <= cheapToClear {
		clear(s.docs)
		clear(s.flights)
		s.Set, s.headers, s.experiment, s.returned, s.docs = nil, nil, nil, nil, s.docs[:0]
		sessions.Put(s)
	}
}

func (s *session) Resolve(ctx context.Context, binding *schema.Binding, inputs []engine.Input, results []engine.Result) {
	r := s.experiment.apply(s.resolvers[binding.Index])
	if r.Carry != nil {
		defer s.carry(r, inputs)
	}
	if r.IsMutation { // what was read before it may no longer be true
		s.mu.Lock()
		clear(s.flights)
		s.mu.Unlock()
	}
	switch refusal := r.refusal(s.identity); {
	case refusal != nil:
		r.observer.Failed(ctx, r.name, refusal)
		for i := range results {
			results[i].Err = refusal
		}
	case r.Go != nil:
		s.resolveInGo(ctx, r, inputs, results)
	case r.Batch != nil:
		s.resolveBatched(ctx, r, inputs, results)
	case r.GraphQL != nil:
		s.resolveRoots(ctx, r, inputs, results)
	default:
		s.resolveEach(ctx, r, inputs, results)
	}
}

// keep holds doc until the response has been written.
func (s *session) keep(doc *value.Doc) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.docs = append(s.docs, doc)
}
