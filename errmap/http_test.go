package errmap_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/vektah/gqlparser/v2/gqlerror"

	"github.com/breakwater-graphql/breakwater/errmap"
)

var problemHeader = http.Header{"Content-Type": {"application/problem+json; charset=utf-8"}}

func TestHTTPStatuses(t *testing.T) {
	for want, statuses := range map[string][]int{
		"INVALID_ARGUMENT - stop stop":      {400, 413, 418, 422},
		"UNAUTHENTICATED - stop stop":       {401},
		"PERMISSION_DENIED - stop stop":     {403},
		"NOT_FOUND - stop stop":             {404, 410},
		"FAILED_PRECONDITION - stop stop":   {402, 409, 412, 428},
		"RESOURCE_EXHAUSTED - retry retry":  {429},
		"UNIMPLEMENTED - stop stop":         {405, 501},
		"UNAVAILABLE - retry unknown":       {502, 503},
		"DEADLINE_EXCEEDED - retry unknown": {408, 504},
		"INTERNAL - retry unknown":          {500, 507},
		"INTERNAL - stop unknown":           {301, 303, 304},
	} {
		for _, status := range statuses {
			equal(t, fmt.Sprint(status), verdict(shop.FromHTTP(status, nil, nil)), want)
		}
	}
}

func TestRetryAfterHeader(t *testing.T) {
	for _, c := range []struct {
		status      int
		value, want string
	}{
		{503, "2", "UNAVAILABLE - retry+2s unknown"},
		{429, "0.5", "RESOURCE_EXHAUSTED - retry+500ms retry+500ms"},
		{409, "1", "FAILED_PRECONDITION - retry+1s stop"},
		{503, "Sat, 02 Jan 2027 10:01:00 GMT", "UNAVAILABLE - retry+1m0s unknown"},
		{503, "Sat, 02 Jan 2027 09:00:00 GMT", "UNAVAILABLE - retry unknown"},
		{503, "99999999999999999999999", "UNAVAILABLE - retry+8760h0m0s unknown"},
		{409, "soon", "FAILED_PRECONDITION - stop stop"},
		{409, "-1", "FAILED_PRECONDITION - stop stop"},
		{409, "NaN", "FAILED_PRECONDITION - stop stop"},
	} {
		header := http.Header{"Retry-After": {c.value}, "Date": {"Sat, 02 Jan 2027 10:00:00 GMT"}}
		equal(t, c.value, verdict(shop.FromHTTP(c.status, header, nil)), c.want)
	}
}

func TestProblemDetails(t *testing.T) {
	for _, c := range []struct {
		status              int
		body, want, message string
	}{
		{409, `{"code":"SOLD_OUT","title":"Conflict","detail":"Sold out"}`, "FAILED_PRECONDITION SOLD_OUT stop stop", "Sold out"},
		{409, `{"code":7,"title":"Conflict","detail":{}}`, "FAILED_PRECONDITION - stop stop", "Conflict"},
		{404, "\uFEFF" + `{"title":"Gone"}`, "NOT_FOUND - stop stop", "Gone"},
		{404, `<html>`, "NOT_FOUND - stop stop", "shop did not find what was asked for"},
		{409, `{"retryable":true,"title":"Locked"}`, "FAILED_PRECONDITION - retry retry", "Locked"},
		{503, `{"retryable":true,"retryAfter":1.5,"title":"x"}`, "UNAVAILABLE - retry+1.5s retry+1.5s", "shop is unavailable"},
		{503, `{"retryable":false,"retryAfter":1}`, "UNAVAILABLE - stop unknown", "shop is unavailable"},
		{503, `{"retryable":{},"retryAfter":1,"status":400}`, "UNAVAILABLE - retry+1s unknown", "shop is unavailable"},
	} {
		e := shop.FromHTTP(c.status, problemHeader, []byte(c.body))
		equal(t, c.body, verdict(e), c.want)
		equal(t, c.body, e.Message, c.message)
	}
	e := shop.FromHTTP(409, problemHeader, []byte(`{"sku":9007199254740993,"host":"a"}`))
	equal(t, "metadata", e.Metadata, map[string]any{"sku": json.Number("9007199254740993")})
}

func TestViolationForms(t *testing.T) {
	for _, body := range []string{
		`{"errors":[{"pointer":"#/lines/0/unit%20price","detail":"too low"}]}`,
		`{"errors":[7,{"pointer":"/lines/0/unit price","message":"too low"},{"message":"no field"}]}`,
		`{"errors":[{"field":"lines[0].unit price","message":"too low"}]}`,
		`{"errors":{"$.lines[0].unit price":["too low"]}}`,
		`{"invalid-params":[{"name":"lines[0].unit price","reason":"too low"}]}`,
		`{"violations":[{"field":"lines[0].unit price","message":"too low"}]}`,
	} {
		equal(t, body, shop.FromHTTP(422, problemHeader, []byte(body)).Violations, []errmap.Violation{{"lines[0].unit price", "too low"}})
		equal(t, "a server fault's", shop.FromHTTP(500, problemHeader, []byte(body)).Violations, nil)
		equal(t, "hidden", errmap.Upstream{Messages: errmap.MessagesHide}.FromHTTP(422, problemHeader, []byte(body)).Violations, nil)
	}
}

func TestStatusInJSON(t *testing.T) {
	const details = `"details":[{"@type":"type.googleapis.com/shop.Unknown"},
		{"@type":"type.googleapis.com/google.rpc.ErrorInfo","reason":"TAKEN"},
		{"@type":"type.googleapis.com/google.rpc.RetryInfo","retryDelay":"2s"}]`
	for body, want := range map[string]string{
		`{"code":6,"message":"taken",` + details + `}`:                                       "ALREADY_EXISTS TAKEN retry+2s retry+2s",
		`{"error":{"code":409,"status":"ALREADY_EXISTS","message":"taken",` + details + `}}`: "ALREADY_EXISTS TAKEN retry+2s retry+2s",
		`{"code":10,"error":"busy","message":"busy"}`:                                        "ABORTED - retry retry",
		`{"code":5,"message":"an API's own code","ok":false}`:                                "FAILED_PRECONDITION - stop stop",
		`{"code":409,"message":"no"}`:                                                        "FAILED_PRECONDITION - stop stop",
		`{"code":0}`:                                                                         "FAILED_PRECONDITION - stop stop",
	} {
		equal(t, body, verdict(shop.FromHTTP(409, nil, []byte(body))), want)
	}
}

func TestOtherBodiesNeedTrust(t *testing.T) {
	trusted := errmap.Upstream{Name: "shop", Messages: errmap.MessagesTrust}
	const own = "shop rejected the request as invalid"
	for _, c := range []struct{ contentType, body, want string }{
		{"application/json", `{"message":"too low","code":"LOW"}`, "too low"},
		{"application/json", `{"error":{"message":"too low"}}`, "too low"},
		{"text/plain", "too low\n", "too low"},
		{"text/html", "<p>too low", own},
	} {
		header := http.Header{"Content-Type": {c.contentType}}
		equal(t, c.body, shop.FromHTTP(400, header, []byte(c.body)).Message, own)
		equal(t, c.body, trusted.FromHTTP(400, header, []byte(c.body)).Message, c.want)
	}
}

func TestUpstreamTextIsBounded(t *testing.T) {
	long := strings.Repeat("word ", 2000)
	violations := strings.Repeat(fmt.Sprintf(`{"field":%[1]q,"message":%[1]q},`, long), 60)
	e := shop.FromHTTP(422, problemHeader, fmt.Appendf(nil, `{"detail":%[1]q,"sku":%[1]q,"errors":[%s{}]}`, long, violations))
	equal(t, "violations", len(e.Violations), 50)
	equal(t, "metadata", e.Metadata, nil)
	if v := e.Violations[0]; max(len(e.Message), len(v.Field), len(v.Message)) > 512 || len(e.Cause.Error()) > 5000 {
		t.Errorf("too long: %+v", e)
	}
}

func FuzzFromHTTP(f *testing.F) {
	f.Add(422, `{"detail":"a","retryAfter":1e999,"sku":[1],"errors":[{"pointer":"#/%/~1/0"}]}`)
	f.Add(503, `{"code":14,"details":[{"@type":"google.rpc.RetryInfo","retryDelay":"-1s"}]}`)
	f.Fuzz(func(t *testing.T, status int, body string) {
		e := shop.FromHTTP(status, problemHeader, []byte(body))
		encoded := errmap.AppendJSON(nil, gqlerror.List{e.GraphQL(errmap.Context{})})
		if !json.Valid(encoded) || !strings.Contains(string(encoded), `"traceId"`) || e.Message == "" || e.RetryAfter < 0 {
			t.Errorf("%+v gave %s", e, encoded)
		}
	})
}
