package engine

import (
	"context"

	"github.com/99designs/gqlgen/graphql"
	"github.com/vektah/gqlparser/v2/gqlerror"
	"go.opentelemetry.io/otel/trace"

	"github.com/breakwater-graphql/breakwater/errmap"
)

var _ graphql.GraphExecutor = (*Engine)(nil)

// request is an operation that is ready to execute.
type request struct {
	op     *operation
	plan   *plan
	inputs coercer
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
	r, refusals := e.prepare(params.Query, params.OperationName, params.Variables)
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

// DispatchOperation returns an iterator over the operation's one response. The
// response's Data is recycled by the next call, which returns nil.
func (e *Engine) DispatchOperation(ctx context.Context, opCtx *graphql.OperationContext) (graphql.ResponseHandler, context.Context) {
	r, _ := opCtx.Stats.GetExtension(requestKey).(*request)
	var w *writer
	return func(ctx context.Context) *graphql.Response {
		if r == nil {
			w.release()
			w = nil
			return nil
		}
		w = newWriter()
		response := e.execute(ctx, r, opCtx.Headers, w)
		r = nil
		return response
	}, ctx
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
