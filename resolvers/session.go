package resolvers

import (
	"context"
	"net/http"
	"strings"
	"sync"

	"github.com/breakwater-graphql/breakwater/errmap"
	"github.com/breakwater-graphql/breakwater/internal/engine"
	"github.com/breakwater-graphql/breakwater/internal/telemetry"
	"github.com/breakwater-graphql/breakwater/internal/value"
	"github.com/breakwater-graphql/breakwater/policy"
	"github.com/breakwater-graphql/breakwater/schema"
	"github.com/breakwater-graphql/breakwater/upstreams"
)

// session is the calls of one operation. Nothing in it is shared with another.
type session struct {
	*Set
	headers http.Header

	mu      sync.Mutex
	flights map[flightKey]*flight
	// docs hold the values that the response will be written from.
	docs []*value.Doc
}

// flight is one call, on which any number of fields may wait.
type flight struct {
	call  upstreams.Call
	done  sync.WaitGroup
	reply value.Value
	err   *errmap.Error
}

// flightKey is everything that a call sends.
type flightKey struct {
	chain                 *policy.Chain[*value.Doc]
	target, headers, body string
}

var sessions = sync.Pool{New: func() any { return &session{flights: map[flightKey]*flight{}} }}

// Open implements engine.Backend.
func (set *Set) Open(headers http.Header) engine.Session {
	s, _ := sessions.Get().(*session)
	s.Set, s.headers = set, headers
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
		s.Set, s.headers, s.docs = nil, nil, s.docs[:0]
		sessions.Put(s)
	}
}

func (s *session) Resolve(ctx context.Context, binding *schema.Binding, inputs []engine.Input, results []engine.Result) {
	switch r := s.resolvers[binding.Index]; {
	case r.unusable != nil:
		s.logFailure(ctx, r, r.unusable)
		for i := range results {
			results[i].Err = r.unusable
		}
	case r.Batch != nil:
		s.resolveBatched(ctx, r, inputs, results)
	default:
		if r.IsMutation { // what was read before it may no longer be true
			s.mu.Lock()
			clear(s.flights)
			s.mu.Unlock()
		}
		s.resolveEach(ctx, r, inputs, results)
	}
}

// keep holds doc until the response has been written.
func (s *session) keep(doc *value.Doc) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.docs = append(s.docs, doc)
}

// join returns the flight for a call. If it is new, the caller must fly it.
func (s *session) join(r *resolver, scope *scope) (f *flight, isNew bool, err *errmap.Error) {
	f = &flight{}
	if f.call.Headers, err = r.encodeHeaders(scope); err != nil {
		return nil, false, err
	}
	if err = r.encode(scope, &f.call); err != nil {
		return nil, false, err
	}
	f.done.Add(1)
	if r.write {
		return f, true, nil
	}
	key := flightKey{r.chain, f.call.Target, headerKey(f.call.Headers), string(f.call.Body)}
	s.mu.Lock()
	defer s.mu.Unlock()
	if earlier := s.flights[key]; earlier != nil {
		return earlier, false, nil
	}
	s.flights[key] = f
	return f, true, nil
}

func headerKey(headers []upstreams.Header) string {
	var key strings.Builder
	for _, h := range headers {
		key.WriteString(h.Name)
		key.WriteByte(':')
		key.WriteString(h.Value)
		key.WriteByte('\n')
	}
	return key.String()
}

// fly makes a call. It never panics, since others may be waiting.
func (s *session) fly(ctx context.Context, r *resolver, f *flight) {
	defer f.done.Done()
	defer func() {
		if recovered := recover(); recovered != nil {
			f.err = errmap.Panic(recovered)
		}
		if f.err != nil {
			s.logFailure(ctx, r, f.err)
		}
	}()
	reply, err := r.chain.Do(ctx, policy.Call[*value.Doc]{
		Idempotent: r.idempotent,
		Write:      r.write,
		Attempt: func(ctx context.Context, attempt policy.Attempt) (*value.Doc, *errmap.Error) {
			parent, state := telemetry.Propagate(ctx)
			return r.endpoint.Do(ctx, &f.call, upstreams.Attempt{Traceparent: parent, Tracestate: state, FreshConnection: attempt.FreshConnection})
		},
	})
	switch {
	case err == nil:
		s.keep(reply)
		f.reply = reply.Root
	case err.Category == errmap.Unauthenticated && r.headers.ownCredentials && !r.headers.identifiesClient(s.headers):
		f.err = r.upstream.Errors.AuthFailed(err)
	default:
		f.err = err
	}
}

func (s *session) logFailure(ctx context.Context, r *resolver, err *errmap.Error) {
	s.log.WarnContext(ctx, "upstream call failed", "upstream", r.Upstream, "operation", r.operation, "field", r.Name(), "code", err.Code, "cause", err.Cause)
}
