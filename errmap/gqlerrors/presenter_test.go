package gqlerrors_test

import (
	"errors"
	"log/slog"
	"strings"
	"testing"

	"github.com/99designs/gqlgen/graphql"
	"github.com/vektah/gqlparser/v2/ast"

	"github.com/breakwater-graphql/breakwater/errmap"
	"github.com/breakwater-graphql/breakwater/errmap/gqlerrors"
)

func TestAScalarThatRefusesAnArgument(t *testing.T) {
	var log strings.Builder
	field := graphql.WithFieldContext(t.Context(), &graphql.FieldContext{Field: graphql.CollectedField{Field: &ast.Field{Alias: "orders"}}})
	argument := graphql.WithPathContext(field, graphql.NewPathWithField("since"))
	got := gqlerrors.Presenter(slog.New(slog.NewTextHandler(&log, nil)))(field, graphql.ErrorOnPath(argument, errors.New("private")))
	if got.Message != "since is not valid" || got.Path.String() != "orders" || got.Extensions["code"] != errmap.CodeBadUserInput {
		t.Errorf("got %#v", got)
	}
	if trace, _ := got.Extensions["traceId"].(string); !strings.Contains(log.String(), "private") || !strings.Contains(log.String(), "traceId="+trace+" ") {
		t.Errorf("logged %s for the trace %s", &log, trace)
	}
}
