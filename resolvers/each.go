package resolvers

import (
	"context"
	"fmt"
	"slices"

	"github.com/breakwater-graphql/breakwater/errmap"
	"github.com/breakwater-graphql/breakwater/internal/engine"
	"github.com/breakwater-graphql/breakwater/internal/value"
)

// resolveEach makes one call for each input, or one for all that are the same.
func (s *session) resolveEach(ctx context.Context, r *resolver, inputs []engine.Input, results []engine.Result) {
	flights := make([]*flight, len(inputs))
	s.joinEach(ctx, r, inputs, results, flights)
	var renamed map[*flight]*errmap.Error
	for i, f := range flights {
		if f == nil {
			continue
		}
		f.done.Wait()
		if f.err == nil {
			results[i] = r.succeeded(f)
			continue
		}
		if renamed[f] == nil {
			if renamed == nil {
				renamed = map[*flight]*errmap.Error{}
			}
			renamed[f] = r.withArgumentPaths(f.err)
		}
		results[i] = r.failed(renamed[f])
		results[i].Unrepeatable = !f.idempotent && f.err.OutcomeUnknown
	}
}

// joinEach sets the flight of each input that needs one, and the result of each
// that does not. It returns when it has flown those that were new.
func (s *session) joinEach(ctx context.Context, r *resolver, inputs []engine.Input, results []engine.Result, flights []*flight) {
	scope := s.newScope(engine.Input{})
	var own []*flight
	// Other fields may join these, so they are flown even after a panic.
	defer func() { s.flyAll(ctx, r, own) }()
	var refusal *errmap.Error
	for i, input := range inputs {
		var lacking, isNew bool
		if results[i], lacking = r.withoutCall(input); lacking {
			continue
		}
		if results[i].Err = refusal; refusal != nil {
			continue
		}
		scope.Input = input
		if flights[i], isNew, results[i].Err = s.join(r, scope); isNew {
			own = append(own, flights[i])
		}
		if scope.doc.Reset(); len(own) > s.allowance.maxCalls {
			refusal = s.allowance.tooManyCalls()
		} else if results[i].Err != nil {
			refusal = s.allowance.spendBytes(0)
		}
	}
	scope.doc.Release()
}

// succeeded is the result for a call's reply.
func (r *resolver) succeeded(f *flight) engine.Result {
	result := engine.Result{Value: value.True(), Applied: r.write, Unrepeatable: !f.idempotent, StaleAge: f.staleAge}
	if !r.saysOnlySuccess(f.reply) {
		var err error
		if result.Value, err = f.reply.Follow(r.Select); err != nil {
			result.Err = errmap.BadValue(r.Upstream, fmt.Sprintf("%s sent a reply that does not have the form that %s selects from", r.Upstream, r.Name()))
		}
	}
	if r.wrapsResponse && (result.Value.Kind() == value.List || f.reply.IsNil()) {
		result.Value = f.reply.At(responsePath)
	}
	return result
}

// saysOnlySuccess reports whether a Boolean field got a reply with nothing in it.
// A read that selects from its reply never gets true for a missing answer.
func (r *resolver) saysOnlySuccess(reply value.Value) bool {
	if r.Field.Type.NamedType != "Boolean" {
		return false
	}
	if r.Kafka != nil {
		return r.IsMutation && len(r.Select) == 0
	}
	if r.write && r.selectsStatus() {
		return true
	}
	if reply.Kind() == value.Absent {
		return r.write || len(r.Select) == 0
	}
	return reply.Kind() == value.Object && reply.Len() == 0 && len(r.Select) == 0 && (r.write || r.GRPC != nil)
}

func (r *resolver) selectsStatus() bool {
	return len(r.Select) == 2 && r.Select.InResponse() && r.Select[1].Name.String() == "status"
}

// failed is the result for a failure that is this field's own. nullOn never
// hides that a write may have happened.
func (r *resolver) failed(err *errmap.Error) engine.Result {
	if slices.Contains(r.NullOn, err.Category) && !err.OutcomeUnknown {
		return engine.Result{}
	}
	return engine.Result{Err: err}
}

// partFailed is the result for a failure that a reply reports of one of its parts.
func (r *resolver) partFailed(f *flight, err *errmap.Error) engine.Result {
	if !f.idempotent {
		err = err.ForWrite()
	}
	result := r.failed(r.withArgumentPaths(err))
	result.Unrepeatable = !f.idempotent && err.OutcomeUnknown
	return result
}

// callFailed is the result for each part of a call that failed as a whole, which
// nullOn does not hide.
func (r *resolver) callFailed(err *errmap.Error, idempotent bool) engine.Result {
	return engine.Result{Err: r.withArgumentPaths(err), Unrepeatable: !idempotent && err.OutcomeUnknown}
}
