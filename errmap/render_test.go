package errmap_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/gqlerror"

	"github.com/breakwater-graphql/breakwater/errmap"
)

func TestExtensionsAfterAWrite(t *testing.T) {
	e := shop.FromHTTP(503, http.Header{"Retry-After": {"2"}}, nil)
	equal(t, "beneath a write", e.Extensions(errmap.Context{TraceID: "t", Applied: true, Written: true}), map[string]any{
		"code": "UNAVAILABLE", "category": "UNAVAILABLE", "upstream": "shop", "traceId": "t", "retryable": false, "applied": true,
	})
	equal(t, "of the write", e.ForWrite().Extensions(errmap.Context{TraceID: "t"}), map[string]any{
		"code": "UNAVAILABLE", "category": "UNAVAILABLE", "upstream": "shop", "traceId": "t", "retryable": false, "outcomeUnknown": true,
	})
	equal(t, "the original", verdict(e), "UNAVAILABLE - retry+2s unknown")
}

func TestWriteProblem(t *testing.T) {
	e := errmap.New(errmap.Unavailable, "busy")
	e.RetryAfter = 1500 * time.Millisecond
	w := httptest.NewRecorder()
	e.WriteProblem(w, http.StatusServiceUnavailable, "t")

	equal(t, "status", w.Code, http.StatusServiceUnavailable)
	equal(t, "Retry-After", w.Header().Get("Retry-After"), "2")
	equal(t, "Content-Type", w.Header().Get("Content-Type"), "application/problem+json")
	equal(t, "body", w.Body.String(), `{"category":"UNAVAILABLE","code":"UNAVAILABLE","detail":"busy","retryAfter":1.5,`+
		`"retryable":true,"status":503,"title":"Service Unavailable","traceId":"t","type":"about:blank"}`+"\n")
}

// outage returns 100 entries, at which the given number of errors take turns.
func outage(errors int) gqlerror.List {
	var list gqlerror.List
	for i := range 100 {
		entry := new(gqlerror.Error)
		if i < errors {
			entry = errmap.Upstream{Name: fmt.Sprint("shop", i)}.Refused("full").GraphQL(errmap.Context{TraceID: "t"})
		} else {
			*entry = *list[i%errors]
		}
		entry.Path = ast.Path{ast.PathName("orders"), ast.PathIndex(i), ast.PathName("stock")}
		entry.Locations = []gqlerror.Location{{Line: 1, Column: 17}}
		list = append(list, entry)
	}
	return list
}

func TestAppendJSONAgreesWithEncodingJSON(t *testing.T) {
	shared := map[string]any{"a": 1}
	odd := gqlerror.List{
		{Message: "\"\xff\n", Path: ast.Path{ast.PathName("a\"\\ é")}, Locations: []gqlerror.Location{{Line: 1, Column: 2}, {Line: 3, Column: 4}}},
		{Message: "one", Extensions: shared},
		{Message: "two", Extensions: shared},
		{Message: "two", Extensions: map[string]any{"a": 2}},
	}
	for _, list := range []gqlerror.List{{}, odd, outage(1), outage(3), outage(40)} {
		want, err := json.Marshal(list)
		if err != nil {
			t.Fatal(err)
		}
		equal(t, "JSON", string(errmap.AppendJSON([]byte("x"), list)), "x"+string(want))
	}
}

func BenchmarkAppendJSON(b *testing.B) {
	for _, errors := range []int{1, 3} {
		b.Run(fmt.Sprintf("errors=%d", errors), func(b *testing.B) {
			list := outage(errors)
			var buffer []byte
			b.ReportAllocs()
			for b.Loop() {
				buffer = errmap.AppendJSON(buffer[:0], list)
			}
		})
	}
}
