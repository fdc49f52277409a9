package drill

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/parser"

	"github.com/breakwater-graphql/breakwater/internal/operation"
	"github.com/breakwater-graphql/breakwater/schema"
)

// A sound gateway never breaks the contract, so these answers are written by hand.
func TestBreachesOfTheContract(t *testing.T) {
	s, problems := schema.Load(schema.Options{}, &ast.Source{Input: `type Query { a: ID @rest(upstream: "u", path: "/a") }`})
	doc, err := parser.ParseQuery(&ast.Source{Input: `{ a }`})
	if problems != nil || err != nil {
		t.Fatal(problems, err)
	}
	op := &operation.Operation{Schema: s, Def: doc.Operations[0]}
	const sound = `{"data": {"a": null},
		"errors": [{"message": "u failed", "path": ["a"], "extensions": {"upstream": "u", "code": "X", "category": "INTERNAL",
			"retryable": false, "traceId": "4bf92f3577b34da6a3ce929d0e0e4736"}}],
		"extensions": {"inspect": {"calls": [{"upstream": "u", "failure": {"category": "INTERNAL"}, "attempts": [{"injected": "u=500"}]}]}}}`

	for _, c := range []struct {
		name, old, replacement, want string
		status                       int
	}{
		{"sound", "", "", "", 200},
		{"status", "", "", "HTTP 502, not 200", 502},
		{"no JSON", `{"data"`, "<html>", "not a GraphQL response", 200},
		{"no data", `"data"`, `"other"`, "no data key", 200},
		{"code", `"code"`, `"other"`, "lacks a code", 200},
		{"category", `"INTERNAL"`, `"OOPS"`, "lacks a category", 200},
		{"retryable", `"retryable"`, `"other"`, "lacks retryable", 200},
		{"trace id", `4bf9`, ``, "lacks a traceId", 200},
		{"leak", `u failed`, `injected fault`, "lacks a safe message", 200},
		{"violation", `"code"`, `"violations": [{"field": "x"}], "code"`, "lacks a violation's message", 200},
		{"no entry", `"errors"`, `"other"`, "a became null with no entry", 200},
		{"no null", `"a": null`, `"a": "1"`, "has no null", 200},
		{"no end", "", "", "no answer within", 0},
	} {
		t.Run(c.name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				gateway := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
					if c.status == 0 {
						<-r.Context().Done()
						return
					}
					w.WriteHeader(c.status)
					fmt.Fprint(w, strings.Replace(sound, c.old, c.replacement, 1))
				})
				var run Run
				healthy := newBaseline(&response{data: map[string]any{"a": "1"}})
				outage{op, "u", healthy, send(t.Context(), gateway, time.Minute, nil, op, nil), time.Minute}.judge(&run)
				switch {
				case c.want == "" && run.Findings == nil:
				case len(run.Findings) != 1 || c.want == "" || run.Findings[0].Kind != BrokenContract || !strings.Contains(run.Findings[0].Message, c.want):
					t.Errorf("got %+v, want %q", run.Findings, c.want)
				}
			})
		})
	}
}
