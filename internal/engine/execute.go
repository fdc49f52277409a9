package engine

import (
	"context"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/99designs/gqlgen/graphql"
	"github.com/vektah/gqlparser/v2/ast"

	"github.com/breakwater-graphql/breakwater/errmap"
	"github.com/breakwater-graphql/breakwater/internal/deadline"
	"github.com/breakwater-graphql/breakwater/internal/value"
)

// execution is one run of a plan.
type execution struct {
	*Engine
	session Session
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

func (e *Engine) execute(parent context.Context, r *request, headers http.Header, w *writer) *graphql.Response {
	ctx := deadline.At(parent, time.Now().Add(e.limits.Timeout))
	defer ctx.Cancel()
	x := &execution{Engine: e, session: e.backend.Open(ctx, headers), variableArgs: make([]Result, len(r.plan.variableArgs))}
	defer x.session.Close()
	for i, f := range r.plan.variableArgs {
		args, fault := r.inputs.arguments(f.def.args, f.arguments)
		if x.variableArgs[i].Value = args; fault != nil {
			x.variableArgs[i].Err = fault.asError(errmap.CodeBadUserInput, "argument ")
		}
	}

	w.x, w.room = x, e.limits.ResponseSize
	if !x.run(ctx, r, w) || w.isFull() || x.abandoned.Load() != nil {
		w.out, w.stale = append(w.out[:0], "null"...), nil
	}
	response := &graphql.Response{Data: w.out, Errors: w.errors(ctx)}
	if w.stale != nil {
		response.Extensions = map[string]any{"stale": w.stale}
	}
	return response
}

// run writes the operation's data, and returns false if that is null.
func (x *execution) run(ctx context.Context, r *request, w *writer) bool {
	defer x.abandonOnPanic(ctx)
	root, parent := r.plan.root, value.EmptyObject()
	parents := objects{values: []value.Value{parent}}
	fetched := &fetchedObjects{fields: make([]fetchedField, len(root.fetching))}
	if r.op.def.Operation != ast.Mutation {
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
		if x.abandoned.Load() != nil || !w.field(f, parent, new(parent.Cursor()), fetched) || w.isFull() {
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
