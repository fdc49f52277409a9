package engine

import (
	"context"
	"net/http"
	"slices"
	"sync/atomic"
	"time"

	"github.com/99designs/gqlgen/graphql"
	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/gqlerror"

	"github.com/breakwater-graphql/breakwater/errmap"
	"github.com/breakwater-graphql/breakwater/internal/deadline"
	"github.com/breakwater-graphql/breakwater/internal/identity"
	"github.com/breakwater-graphql/breakwater/internal/value"
)

// execution is one run of a plan.
type execution struct {
	*Engine
	*request
	headers http.Header
	// session is opened when the execution begins, unless it is set by then.
	session Session
	ctx     *deadline.Context
	// stop ends the calls early. It is nil if nothing can need that.
	stop context.CancelCauseFunc
	// first holds the first response, and later the ones after it.
	first *writer
	later *publisher

	// variableArgs has the arguments of each field in plan.variableArgs.
	variableArgs []Result
	objects      atomic.Int64
	// written is set once sending the request again has become unsafe.
	written atomic.Bool
	// applied is set once a write has succeeded.
	applied atomic.Bool
	// abandoned is why there will be no data at all.
	abandoned atomic.Pointer[errmap.Error]
}

// next is the execution's graphql.ResponseHandler.
func (x *execution) next(ctx context.Context) *graphql.Response {
	if x.ctx == nil {
		return x.begin(ctx)
	}
	if x.first != nil {
		x.first.release()
		x.first = nil
	}
	if x.later != nil {
		if response := x.later.next(); response != nil {
			return response
		}
		x.later = nil
		x.end()
	}
	return nil
}

func (x *execution) begin(ctx context.Context) *graphql.Response {
	if x.onError == Halt || x.op.defers {
		ctx, x.stop = context.WithCancelCause(ctx)
	}
	x.ctx = deadline.At(ctx, time.Now().Add(x.limits.Timeout))
	if x.session == nil {
		x.session = x.backend.Open(x.ctx, x.headers)
	}
	x.variableArgs = x.admitFields(ctx)

	w := newWriter()
	x.first, w.x, w.room = w, x, x.limits.ResponseSize
	if !x.run(x.ctx, w) || w.isFull() || x.abandoned.Load() != nil || x.halted(w) {
		w.out, w.stale, w.found = append(w.out[:0], "null"...), nil, discoveries{}
	}
	response := &graphql.Response{Data: w.out, Errors: w.errors(ctx)}
	if x.halted(w) {
		response.Errors = haltingError(response.Errors, context.Cause(ctx))
	}
	if w.stale != nil {
		response.Extensions = map[string]any{"stale": w.stale}
	}
	if len(w.found.tasks) == 0 {
		x.end()
	} else {
		x.later = newPublisher(x, w, response)
	}
	return response
}

func (x *execution) end() {
	x.session.Close()
	if x.inputs.doc != nil {
		x.inputs.doc.Release()
	}
	if x.ctx.Cancel(); x.stop != nil {
		x.stop(nil)
	}
}

// admitFields coerces the arguments of plan.variableArgs, or says why a field
// may not be resolved.
func (r *request) admitFields(ctx context.Context) []Result {
	admitted := make([]Result, len(r.plan.variableArgs))
	if len(admitted) > 0 && r.inputs.doc == nil {
		r.inputs.doc = coerced.Get()
	}
	for i, f := range r.plan.variableArgs {
		if admitted[i].Err = f.def.denial(ctx); admitted[i].Err != nil {
			continue
		}
		var fault *inputFault
		if admitted[i].Value, fault = r.inputs.arguments(f.def, f.arguments); fault != nil {
			admitted[i].Err = fault.asError(errmap.CodeBadUserInput, "argument ")
		}
	}
	return admitted
}

func (f *fieldDef) denial(ctx context.Context) *errmap.Error {
	for _, access := range f.access {
		if id := identity.From(ctx); !id.HasScopes(access) {
			return id.Deny(f.coordinate, "a scope that the token does not have")
		}
	}
	return nil
}

func (x *execution) halted(w *writer) bool { return x.onError == Halt && len(w.failures.positions) > 0 }

// haltingError picks the error that stopped the calls over those that followed from that.
func haltingError(all gqlerror.List, cause error) gqlerror.List {
	i := max(slices.IndexFunc(all, func(entry *gqlerror.Error) bool { return entry.Err == cause }), 0) //nolint:errorlint // that very one
	return all[i : i+1]
}

// run writes the operation's data, and returns false if that is null.
func (x *execution) run(ctx context.Context, w *writer) bool {
	defer x.abandonOnPanic(ctx)
	root, parent := x.plan.root, value.EmptyObject()
	parents := objects{values: []value.Value{parent}}
	fetched := &fetchedObjects{fields: make([]fetchedField, len(root.fetching))}
	if x.op.def.Operation != ast.Mutation {
		x.fetch(ctx, x.gather(nil, root.fetching, parents, fetched.fields))
		return x.abandoned.Load() == nil && w.object(root, parent, fetched)
	}

	// Each mutation is finished before the next starts, and none starts once
	// its result could no longer be reported.
	w.out = append(w.out, '{')
	for _, f := range root.fields {
		if i := f.fetchIndex; i >= 0 {
			x.fetch(ctx, x.gather(nil, root.fetching[i:i+1], parents, fetched.fields[i:i+1]))
		}
		if x.abandoned.Load() != nil || !w.field(f, parent, new(parent.Cursor()), fetched) || w.isFull() || x.halted(w) {
			return false
		}
	}
	w.out = value.Close(w.out, '}')
	return true
}

func (x *execution) arguments(f *field) (value.Value, *errmap.Error) {
	if f.argsIndex < 0 {
		return f.args, nil
	}
	return x.variableArgs[f.argsIndex].Value, x.variableArgs[f.argsIndex].Err
}

func (x *execution) abandon(err *errmap.Error) {
	x.abandoned.CompareAndSwap(nil, err)
}

// abandonOnPanic must be deferred.
func (x *execution) abandonOnPanic(ctx context.Context) {
	if r := recover(); r != nil {
		x.abandon(x.panicked(ctx, r))
	}
}

func (x *execution) panicked(ctx context.Context, recovered any) *errmap.Error {
	err := errmap.Panic(recovered)
	x.log.ErrorContext(ctx, "panic", "cause", err.Cause)
	return err
}
