package resolvers

import (
	"context"
	"slices"

	"github.com/breakwater-graphql/breakwater/errmap"
	"github.com/breakwater-graphql/breakwater/internal/engine"
	"github.com/breakwater-graphql/breakwater/internal/value"
	"github.com/breakwater-graphql/breakwater/upstreams"
	"github.com/breakwater-graphql/breakwater/upstreams/local"
)

func (r *resolver) bindGo() {
	r.operation, r.endpoint = r.Upstream, r.upstream.Go
	r.encode = func(s *scope, call *upstreams.Call) *errmap.Error {
		call.Body = encodeJSON(s.keys)
		return nil
	}
	r.setIdempotence(false, false)
}

// resolveInGo gives a Go function each distinct input once, in calls of at most
// the directive's max.
func (s *session) resolveInGo(ctx context.Context, r *resolver, inputs []engine.Input, results []engine.Result) {
	scope := s.newScope(engine.Input{})
	s.keep(scope.doc)
	var distinct []value.Value
	var wanting [][]int // for each of distinct, the inputs that it stands for
	indexOf := map[string]int{}
	for i, input := range inputs {
		var lacking bool
		if results[i], lacking = r.withoutCall(input); lacking {
			continue
		}
		scope.Input = input
		v := scope.evaluate(r.Go.Input)
		if v.IsNil() {
			v = value.NullValue()
		}
		text := string(v.AppendJSON(nil))
		index, known := indexOf[text]
		if !known || r.write {
			index = len(distinct)
			indexOf[text], distinct, wanting = index, append(distinct, v), append(wanting, nil)
		}
		wanting[index] = append(wanting[index], i)
	}

	for _, call := range s.flyInGo(ctx, r, scope, distinct) {
		for _, result := range r.readGoCall(ctx, call) {
			for _, i := range wanting[0] {
				results[i] = result
			}
			wanting = wanting[1:]
		}
	}
}

// goCall has a flight, or else the reason that it has none.
type goCall struct {
	size   int
	flight *flight
	err    *errmap.Error
}

func (s *session) flyInGo(ctx context.Context, r *resolver, scope *scope, inputs []value.Value) (calls []goCall) {
	var own []*flight
	// Other fields may join these, so they are flown even after a panic.
	defer func() { s.flyAll(ctx, r, own) }()
	for chunk := range slices.Chunk(inputs, r.Go.Max) {
		scope.keys = scope.doc.List()
		for _, input := range chunk {
			scope.keys.Append(input)
		}
		f, isNew, err := s.join(r, scope)
		if calls = append(calls, goCall{len(chunk), f, err}); isNew {
			own = append(own, f)
		}
	}
	return calls
}

func (r *resolver) readGoCall(ctx context.Context, call goCall) []engine.Result {
	f, err := call.flight, call.err
	if err == nil {
		f.done.Wait()
		err = f.err
	}
	if err != nil {
		return slices.Repeat([]engine.Result{r.callFailed(err, r.idempotent)}, call.size)
	}
	results := make([]engine.Result, 0, call.size)
	var reported *errmap.Error
	for entry := range f.reply.Items() {
		v, err := local.Item(entry)
		if err == nil {
			if v.IsNil() && r.IsList() && r.Field.Type.NonNull { // a nil slice
				v = value.EmptyList()
			}
			results = append(results, engine.Result{Value: v, Applied: r.write, Unrepeatable: !r.idempotent, StaleAge: f.staleAge})
			continue
		}
		err = r.redact(err, f)
		results, reported = append(results, r.partFailed(f, err)), errmap.Worse(reported, err)
	}
	if reported != nil {
		r.observer.Failed(ctx, r.name, reported)
	}
	return results
}
