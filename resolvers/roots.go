package resolvers

import (
	"bytes"
	"context"
	"errors"
	"slices"
	"strconv"

	"github.com/breakwater-graphql/breakwater/errmap"
	"github.com/breakwater-graphql/breakwater/internal/engine"
	"github.com/breakwater-graphql/breakwater/internal/value"
)

// root is one root field of a GraphQL request, which equal inputs share.
type root struct {
	input  engine.Input
	result engine.Result
}

// maxSelectionBytes bounds a request, which repeats its selection for each root.
const maxSelectionBytes = 512 << 10

// resolveRoots asks a GraphQL upstream for all the inputs at once, under aliases.
func (s *session) resolveRoots(ctx context.Context, r *resolver, inputs []engine.Input, results []engine.Result) {
	scope := s.newScope(engine.Input{})
	s.keep(scope.doc)
	roots, known := make([]*root, len(inputs)), make(map[inputKey]*root, len(inputs))
	var requests [][]*root
	var text []byte
	var sizes []int             // of each request's selections
	filling := map[string]int{} // the request that has room, by its headers
	for i, input := range inputs {
		var lacking bool
		if results[i], lacking = r.withoutCall(input); lacking {
			continue
		}
		scope.Input = input
		text = scope.appendVarying(text[:0], r.references)
		key := inputKey{input.Subquery, string(text)}
		if roots[i] = known[key]; roots[i] != nil && !r.write {
			continue
		}
		roots[i] = &root{input: input}
		known[key], text = roots[i], scope.appendVarying(text[:0], r.headerReferences)
		at, isOpen := filling[string(text)]
		size := len(input.Subquery.Selection)
		if !isOpen || len(requests[at]) == r.GraphQL.Max || sizes[at]+size > maxSelectionBytes {
			at, requests, sizes = len(requests), append(requests, nil), append(sizes, 0)
			filling[string(text)] = at
		}
		requests[at], sizes[at] = append(requests[at], roots[i]), sizes[at]+size
	}
	s.askUntilAnswered(ctx, r, scope, requests)
	for i, root := range roots {
		if root != nil {
			results[i] = root.result
		}
	}
}

// maxFruitlessResends is the bound while the failures are the upstream's own.
const maxFruitlessResends = 3

// askUntilAnswered sends again the roots that another's failure took with it: one
// that may not be null loses the whole of a response's data, and so does one bad
// variable. Those that it gives up on keep a failure.
func (s *session) askUntilAnswered(ctx context.Context, r *resolver, scope *scope, requests [][]*root) {
	for spent, limit := 0, len(requests)*maxFruitlessResends; len(requests) > 0; spent += len(requests) {
		var again [][]*root
		for i, f := range s.ask(ctx, r, scope, requests) {
			unanswered, suspects, cause := r.answer(f, requests[i])
			if cause == nil && spent > 0 && f.err == nil {
				limit = maxSplitCalls
			}
			if cause == nil || !r.idempotent || cause.Origin != errmap.OriginUpstream || asksForRest(f.err) {
				continue
			}
			switch isFewer := len(unanswered) < len(requests[i]); {
			case unanswered == nil:
			case isFewer && spent == 0:
				again = append(again, unanswered)
			case isFewer || len(unanswered) > 1 && cause.Category == errmap.InvalidArgument:
				again = appendHalves(again, unanswered)
			}
			if again = appendHalves(again, suspects); cause.Category.CallerFault() {
				limit = max(limit, maxFruitlessSplitCalls)
			}
		}
		requests = again[:min(len(again), max(limit-spent, 0))]
	}
}

func asksForRest(err *errmap.Error) bool {
	return err != nil && err.Retryable && (err.RetryAfter > 0 || err.Category == errmap.ResourceExhausted)
}

func appendHalves(requests [][]*root, roots []*root) [][]*root {
	return slices.AppendSeq(requests, slices.Chunk(roots, max((len(roots)+1)/2, 1)))
}

// ask returns a flight for each request, which has ended.
func (s *session) ask(ctx context.Context, r *resolver, scope *scope, requests [][]*root) []*flight {
	flights := make([]*flight, len(requests))
	func() {
		var own []*flight
		// Other fields may join these, so they are flown even after a panic.
		defer func() { s.flyAll(ctx, r, own) }()
		for i, roots := range requests {
			if err := s.allowance.spendBytes(0); err != nil { // so that no more are even written
				flights[i] = &flight{err: err, idempotent: true}
				continue
			}
			scope.Input, scope.roots = roots[0].input, scope.roots[:0]
			for _, root := range roots {
				scope.roots = append(scope.roots, root.input)
			}
			f, isNew, err := s.join(r, scope)
			if flights[i] = f; err != nil {
				flights[i] = &flight{err: err, idempotent: true}
			} else if isNew {
				own = append(own, f)
			}
		}
	}()
	for _, f := range flights {
		f.done.Wait()
	}
	return flights
}

// answer sets the result of each root. It returns those that the reply has
// nothing for, and why. Where all data is lost and several roots have errors,
// suspects are those whose errors lie further down, and may have nulled much less.
func (r *resolver) answer(f *flight, roots []*root) (unanswered, suspects []*root, cause *errmap.Error) {
	values := make([]value.Value, len(roots))
	if len(roots) == 1 {
		values[0] = f.reply.Lookup(r.GraphQL.Field)
	} else {
		for key, v := range f.reply.Members() {
			if i, err := strconv.Atoi(string(bytes.TrimPrefix(key, []byte(rootAlias)))); err == nil && 0 <= i && i < len(values) {
				values[i] = v
			}
		}
	}
	for i, root := range roots {
		if values[i].Kind() == value.Absent {
			unanswered = append(unanswered, root)
			continue
		}
		if root.result = r.rootResult(f, values[i], len(roots) == 1); values[i].IsNil() && values[i].Failures() != nil {
			cause = errmap.Worse(cause, errmap.From(values[i].Loss()))
			if !slices.ContainsFunc(values[i].Failures(), func(at value.Failure) bool { return !at.NoData || len(at.Beneath) == 0 }) {
				suspects = append(suspects, root)
			}
		}
	}
	if len(roots)-len(unanswered) == 1 { // there is no other to blame
		suspects = nil
	}
	if unanswered == nil && suspects == nil {
		return nil, nil, nil
	}
	var result engine.Result
	switch {
	case cause != nil && (!cause.Retryable || f.err == nil):
		result = r.partFailed(f, r.upstream.Errors.Unanswered(cause))
	case f.err != nil && len(roots) == 1:
		cause, result = f.err, r.partFailed(f, f.err)
	case f.err != nil:
		cause, result = f.err, r.callFailed(f.err, f.idempotent)
	default:
		cause = r.upstream.Errors.BadReply(errors.New("the data lacks a field that was asked for"))
		result = r.partFailed(f, cause)
	}
	for _, root := range unanswered {
		root.result = result
	}
	return unanswered, suspects, cause
}

// rootResult tells a root field that failed from one that a failure beneath it
// made null. If that was a write, it has happened.
func (r *resolver) rootResult(f *flight, v value.Value, isAlone bool) engine.Result {
	var own *errmap.Error
	failures := v.Failures()
	for _, failure := range failures {
		if len(failure.Beneath) == 0 {
			own = errmap.Worse(own, errmap.From(failure.Err))
		}
	}
	if own == nil || !v.IsNil() {
		result := r.succeeded(&flight{reply: v, idempotent: f.idempotent, staleAge: f.staleAge})
		switch {
		case own == nil || result.Value == v: // which reports its own failures
		case result.Value.IsNil() && result.Value.Failures() == nil: // select has gone past the failure
			result.Err = r.failed(r.withArgumentPaths(own)).Err
		default:
			result.Remark = r.withArgumentPaths(own)
		}
		return result
	}
	if isAlone && f.err != nil { // it knows of earlier attempts too
		own = f.err
	}
	result := r.partFailed(f, own)
	if result.Err != nil && len(failures) > 1 && !result.Err.OutcomeUnknown && !slices.ContainsFunc(failures, isWriteInDoubt(f)) {
		return engine.Result{Value: v} // so that each is reported
	}
	return result
}

func isWriteInDoubt(f *flight) func(value.Failure) bool {
	return func(failure value.Failure) bool {
		return !f.idempotent && errmap.From(failure.Err).ForWrite().OutcomeUnknown
	}
}
