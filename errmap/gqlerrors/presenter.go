// Package gqlerrors gives the errors of an ordinary gqlgen server the same shape
// as the gateway's.
//
//	server.SetErrorPresenter(gqlerrors.Presenter(log))
//	server.SetRecoverFunc(gqlerrors.Recover)
//	http.Handle("/graphql", gqlerrors.Trace(server))
package gqlerrors

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"net/http"
	"strings"

	"github.com/99designs/gqlgen/graphql"
	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/gqlerror"

	"github.com/breakwater-graphql/breakwater/errmap"
	"github.com/breakwater-graphql/breakwater/internal/telemetry"
)

// Trace puts a request in the trace of its traceparent header, or in a new one,
// so that its errors, log lines and calls share an id. A server that has
// OpenTelemetry's middleware does not need it.
func Trace(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		next.ServeHTTP(w, r.WithContext(telemetry.WithTrace(r.Context(), r.Header)))
	})
}

// Recover is a graphql.RecoverFunc. It leaves the panic and its stack for the
// [Presenter] to log.
func Recover(_ context.Context, recovered any) error { return errmap.Panic(recovered) }

// Presenter shows clients an [errmap.Error] as it is, and gqlgen's complaints
// about a request as INVALID_ARGUMENT. Any other error is INTERNAL. What clients
// may not see goes to log.
func Presenter(log *slog.Logger) graphql.ErrorPresenterFunc {
	return func(ctx context.Context, err error) *gqlerror.Error {
		placed, ok := errors.AsType[*gqlerror.Error](err)
		if !ok {
			placed = gqlerror.WrapPath(graphql.GetPath(ctx), err)
		}
		field := graphql.GetFieldContext(ctx)
		failure := classify(err, placed, field)
		facts := writes(ctx, field)
		facts.TraceID = telemetry.TraceID(telemetry.WithTrace(ctx, nil))
		if failure.Cause != nil {
			log.WarnContext(ctx, "field failed", "traceId", facts.TraceID, "path", placed.Path.String(), "code", failure.Code, "cause", failure.Cause)
		}
		if len(field.Path()) == 1 && isMutation(ctx) && failure.Upstream == "" { // no policy has judged this write
			failure = failure.ForWrite()
		}

		entry := failure.GraphQL(facts)
		if entry.Path, entry.Locations = placed.Path, placed.Locations; field != nil {
			entry.Path = field.Path()
			if field.Field.Field != nil && field.Field.Position != nil {
				entry.Locations = []gqlerror.Location{{Line: field.Field.Position.Line, Column: field.Field.Position.Column}}
			}
		}
		return entry
	}
}

func classify(err error, placed *gqlerror.Error, field *graphql.FieldContext) *errmap.Error {
	if known, ok := errors.AsType[*errmap.Error](err); ok {
		return known
	}
	if field == nil {
		if code, _ := placed.Extensions["code"].(string); code != "" || placed.Err == nil {
			return errmap.Invalid(cmp.Or(code, errmap.CodeBadRequest), placed.Message)
		}
	} else if depth := len(field.Path()); len(placed.Path) > depth && field.Args == nil { // the path leads on into an argument
		argument := strings.TrimPrefix(placed.Path[depth:].String(), ".")
		bad := errmap.Invalid(errmap.CodeBadUserInput, argument+" is not valid", errmap.Violation{Field: argument, Message: "is not valid"})
		bad.Cause = err
		return bad
	}
	return errmap.From(err)
}

func isMutation(ctx context.Context) bool {
	if !graphql.HasOperationContext(ctx) {
		return false
	}
	operation := graphql.GetOperationContext(ctx).Operation
	return operation != nil && operation.Operation == ast.Mutation
}

// writes keeps an error from inviting a client to repeat a write. Of a mutation
// with several fields it cannot tell which have succeeded, and assumes that one has.
func writes(ctx context.Context, field *graphql.FieldContext) errmap.Context {
	if field == nil || !isMutation(ctx) {
		return errmap.Context{}
	}
	operation, beneath := graphql.GetOperationContext(ctx), len(field.Path()) > 1
	return errmap.Context{Applied: beneath, Written: beneath || len(graphql.CollectFields(operation, operation.Operation.SelectionSet, nil)) > 1}
}
