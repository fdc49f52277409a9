package engine

import (
	"context"

	"github.com/99designs/gqlgen/graphql"
	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/gqlerror"
	"go.opentelemetry.io/otel/trace"

	"github.com/breakwater-graphql/breakwater/errmap"
)

var _ graphql.GraphExecutor = (*Engine)(nil)

// request is an operation that is ready to execute.
type request struct {
	op      *operation
	plan    *plan
	inputs  coercer
	onError OnError
}

// requestKey is where an OperationContext carries its request.
const requestKey = "breakwater"

// CreateOperationContext does everything that may refuse a request before any
// call is made.
func (e *Engine) CreateOperationContext(ctx context.Context, params *graphql.RawParams) (*graphql.OperationContext, gqlerror.List) {
	opCtx := &graphql.OperationContext{
		RawQuery:      params.Query,
		OperationName: params.OperationName,
		Extensions:    params.Extensions,
		Headers:       params.Headers,
	}
	r, refusals := e.accept(params)
	if refusals != nil {
		list := make(gqlerror.List, len(refusals))
		for i, refusal := range refusals {
			list[i] = refusal.err.GraphQL(errmap.Context{TraceID: traceID(ctx)})
			list[i].Locations = refusal.locations
		}
		return opCtx, list
	}
	opCtx.Doc, opCtx.Operation = r.op.doc, r.op.def
	opCtx.Stats.SetExtension(requestKey, r)
	return opCtx, nil
}

// CheckOperation returns the faults of a document that is to be run for one result
// at a time, whatever its variables.
func (e *Engine) CheckOperation(query string) (faults gqlerror.List) {
	op, refusals := e.load(query, "")
	switch {
	case refusals != nil && refusals[0].err.Code == errmap.CodeBadRequest:
		return gqlerror.List{{Message: "the file has several operations; keep one"}}
	case refusals != nil:
	case op.def.Operation == ast.Subscription:
		refusals = refuse(errmap.Invalid(errmap.CodeBadRequest, "this must be a mutation or a query"), op.def.Position)
	case len(op.conditions) == 0:
		_, refusals = newPlan(op, nil, false, e.limits)
	}
	for _, r := range refusals {
		faults = append(faults, &gqlerror.Error{Message: r.err.Message, Locations: r.locations})
	}
	return faults
}

func (e *Engine) accept(params *graphql.RawParams) (*request, []refusal) {
	onError, streams, err := readOptions(params)
	if err != nil {
		return nil, refuse(err)
	}
	r, refusals := e.prepare(params.Query, params.OperationName, params.Variables, streams.Deferred && onError != Halt)
	if refusals != nil {
		return nil, refusals
	}
	if r.onError = onError; r.op.def.Operation == ast.Subscription && !streams.Events {
		return nil, refuse(errmap.Invalid(errmap.CodeBadRequest, "a subscription needs a WebSocket, or Accept: text/event-stream"))
	}
	return r, nil
}

// DispatchOperation returns an iterator over the operation's responses. Each is
// valid until the next call. Call it until it returns nil, which frees what the
// operation holds; once the context has ended, that is soon.
//
// A response to an operation that has deferred fields has HasNext, and an
// [*Update]. One with no Data and no Update ends a subscription that failed.
func (e *Engine) DispatchOperation(ctx context.Context, opCtx *graphql.OperationContext) (graphql.ResponseHandler, context.Context) {
	r, _ := opCtx.Stats.GetExtension(requestKey).(*request)
	if r.op.def.Operation == ast.Subscription {
		s := &subscription{Engine: e, request: r, headers: opCtx.Headers}
		s.open(ctx)
		return s.next, ctx
	}
	return (&execution{Engine: e, request: r, headers: opCtx.Headers}).next, ctx
}

// DispatchError returns the response to a request that is never executed. Errors
// that have not been through errmap, such as a transport's, become BAD_REQUEST.
func (e *Engine) DispatchError(ctx context.Context, list gqlerror.List) *graphql.Response {
	for i, entry := range list {
		if _, classified := entry.Err.(*errmap.Error); !classified { //nolint:errorlint // errmap sets it directly
			list[i] = errmap.Invalid(errmap.CodeBadRequest, entry.Message).GraphQL(errmap.Context{TraceID: traceID(ctx)})
		}
	}
	return &graphql.Response{Errors: list}
}

func traceID(ctx context.Context) string {
	return trace.SpanContextFromContext(ctx).TraceID().String()
}
