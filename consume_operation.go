package breakwater

import (
	"context"
	"net/http"
	"slices"

	"github.com/99designs/gqlgen/graphql"
	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/gqlerror"

	"github.com/breakwater-graphql/breakwater/internal/engine"
	"github.com/breakwater-graphql/breakwater/internal/value"
)

func (r *runner) execute(ctx context.Context, variables value.Value, headers http.Header) gqlerror.List {
	s := enterLatest(&r.snapshot)
	defer s.leave()
	params := &graphql.RawParams{Query: s.operations[r.Name], Variables: engine.Params(variables), Headers: headers}
	operation, errs := s.executor.CreateOperationContext(ctx, params)
	if errs != nil {
		return errs
	}
	next, ctx := s.executor.DispatchOperation(ctx, operation)
	defer next(ctx) // which frees the response's data
	return undone(operation.Operation, next(ctx))
}

// undone returns the errors that kept a root field from succeeding. One beneath a
// root field counts only if its null rose to the top, and so stopped the rest.
func undone(operation *ast.OperationDefinition, response *graphql.Response) gqlerror.List {
	var stoppedAt ast.PathElement
	if errs := response.Errors; operation.Operation == ast.Mutation && string(response.Data) == "null" && len(errs) > 0 {
		if path := errs[len(errs)-1].Path; len(path) > 0 && !isLastField(operation.SelectionSet, path[0]) {
			stoppedAt = path[0]
		}
	}
	return slices.DeleteFunc(response.Errors, func(entry *gqlerror.Error) bool {
		hasSucceeded := len(entry.Path) > 1 || len(entry.Path) == 1 && entry.Extensions["applied"] == true
		return hasSucceeded && entry.Path[0] != stoppedAt
	})
}

func isLastField(selections ast.SelectionSet, key ast.PathElement) bool {
	return len(selections)-1 == slices.IndexFunc(selections, func(selection ast.Selection) bool {
		field, isField := selection.(*ast.Field)
		return isField && ast.PathName(field.Alias) == key
	})
}
