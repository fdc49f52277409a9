package resolvers

import (
	"context"
	"hash/maphash"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/breakwater-graphql/breakwater/errmap"
	"github.com/breakwater-graphql/breakwater/internal/value"
	"github.com/breakwater-graphql/breakwater/policy"
	"github.com/breakwater-graphql/breakwater/upstreams"
)

// flight is one call, on which any number of fields may wait.
type flight struct {
	key  flightKey
	call upstreams.Call
	// client is the headers of the request that needs the call.
	client http.Header
	// passwords are the credentials among the field's arguments.
	passwords  []string
	idempotent bool
	// head came with the latest reply, if it was asked for.
	head atomic.Pointer[upstreams.Head]
	done sync.WaitGroup
	// reply may stand beside err, if it says which of its parts are to blame.
	reply value.Value
	err   *errmap.Error
	// staleAge is zero unless reply is an old one that stands in for a failure.
	staleAge time.Duration
}

// flightKey is everything that a call sends, less its trace and its deadline.
type flightKey struct {
	chain                 *policy.Chain[*value.Doc]
	target, headers, body string
	// faults keeps a fault on one field from another that makes the same call.
	faults string
	// These decide what is kept of the reply.
	readsResponse, isBatch bool
}

// join returns the flight for a call. If it is new, the caller must fly it or
// refuse it.
func (s *session) join(r *resolver, scope *scope) (f *flight, isNew bool, err *errmap.Error) {
	f = &flight{client: s.headers}
	gap := scope.gapIn(func() { err = r.prepare(f, scope) })
	if err != nil {
		return nil, false, err
	}
	if gap != nil { // the call would go out unfiltered
		return nil, false, r.invalidValue(gap, gap.Path.String(), "must be given")
	}
	if err = s.allowance.spendBytes(len(f.call.Target) + len(f.call.Body)); err != nil {
		return nil, false, err
	}
	f.done.Add(1)
	if r.write {
		return f, true, nil
	}
	f.key = flightKey{r.chain, f.call.Target, headerKey(f.call.Headers), string(f.call.Body), r.faults.String(), r.ReadsResponse, r.Batch != nil}
	s.mu.Lock()
	defer s.mu.Unlock()
	if earlier := s.flights[f.key]; earlier != nil {
		return earlier, false, nil
	}
	s.flights[f.key] = f
	return f, true, nil
}

// prepare builds a flight's call.
func (r *resolver) prepare(f *flight, scope *scope) (err *errmap.Error) {
	if err = r.checkMasks(scope); err != nil {
		return err
	}
	if f.call.Headers, err = r.encodeHeaders(scope); err != nil {
		return err
	}
	f.idempotent = r.IdempotencyKey != nil && keepIdempotencyKey(&f.call) || r.idempotent
	f.call.Idempotent = f.idempotent
	if r.takesPasswords {
		f.passwords = r.appendPasswords(nil, "", scope.Args)
	}
	return r.encode(scope, &f.call)
}

// Fingerprint implements policy.Fingerprinter.
func (f *flight) Fingerprint(seed maphash.Seed) uint64 {
	return maphash.Comparable(seed, [3]string{f.call.Target, f.key.headers, string(f.call.Body)})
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

// refuse ends a flight that is not flown.
func (s *session) refuse(r *resolver, f *flight, err *errmap.Error) {
	defer f.done.Done()
	if f.err = err; r.keepsStale() && !err.Category.CallerFault() {
		s.options.Stale.update(r, f, nil)
	}
}

// fly makes a call, and returns its failure even if a stale reply covers that.
// It never panics, since others may be waiting.
func (s *session) fly(ctx context.Context, r *resolver, f *flight) (err *errmap.Error) {
	defer f.done.Done()
	record := r.waterfall.Call(r.Upstream, r.operation, r.name, f.call.Target)
	defer func() {
		if recovered := recover(); recovered != nil {
			err = errmap.Panic(recovered)
			f.err = err
		}
		if record.Finish(err, f.staleAge > 0); err != nil {
			r.observer.Failed(ctx, r.name, err)
		}
	}()
	if f.err = s.allowance.spendBytes(len(f.key.headers)); f.err != nil {
		return f.err
	}
	reply, err := r.chain.Do(ctx, policy.Call[*value.Doc]{
		Request:    s.request,
		Idempotent: f.idempotent,
		Write:      r.write,
		Personal:   r.isPersonal(f),
		Identity:   f,
		Attempt: func(ctx context.Context, attempt policy.Attempt) (*value.Doc, *errmap.Error) {
			return r.attempt(ctx, f, attempt, record.Attempt())
		},
	})
	s.returned.add(r.upstream.Return, f.head.Load())
	if err == nil {
		// A write that has happened is reported, whatever the size of its reply.
		if tooMuch := s.allowance.spendBytes(reply.Size()); tooMuch != nil && !r.write {
			f.err = tooMuch
			return tooMuch
		}
		s.keep(reply)
		if f.reply = reply.Root; reply.HasFailures() {
			r.observer.Failed(ctx, r.name, worstFailure(reply))
		}
	} else if err = r.blame(err, f); reply != nil {
		s.keep(reply)
		f.reply = reply.Root
	}
	if f.err = err; r.keepsStale() {
		s.options.Stale.update(r, f, reply)
	}
	return err
}

// isPersonal reports whether a call carries something of who the client is.
func (r *resolver) isPersonal(f *flight) bool {
	return r.usesClaims || r.headers.identifiesClient(f.client)
}

// blame keeps a refusal of the gateway's credentials from passing for one of the
// client's. Claims do not count as those: the gateway has verified them.
func (r *resolver) blame(err *errmap.Error, f *flight) *errmap.Error {
	if err.Category == errmap.Unauthenticated && r.headers.ownCredentials && f.passwords == nil && !r.headers.identifiesClient(f.client) {
		return r.upstream.Errors.AuthFailed(err)
	}
	return err
}
