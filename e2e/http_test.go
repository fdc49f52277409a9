package e2e_test

import (
	"net/url"
	"strings"
	"testing"

	"github.com/breakwater-graphql/breakwater/e2e/harness"
)

const (
	legacyType   = "application/json"
	responseType = "application/graphql-response+json"
)

func startFront(t *testing.T) (*service, *harness.Gateway) {
	t.Helper()
	s := overREST(t)
	s.Handle("*", harness.JSON(`{"id":"1"}`))
	p := s.project(itemSchema + `
		extend type Query { find(n: Int!): Item @read(Get, {n: "$args.n"}) }`)
	p.Config += "limits: {body_size: 4KiB}"
	return s, harness.Start(t, p)
}

func refused(code string) string {
	return `{"category":"INVALID_ARGUMENT","code":"` + code + `","retryable":false,"upstream":null}`
}

func viaGET(query string) string { return "/graphql?query=" + url.QueryEscape(query) }

func TestARequestThatIsNeverExecuted(t *testing.T) {
	s, g := startFront(t)
	const find = `query($n: Int!) { find(n: $n) { id } }`
	for name, c := range map[string]struct {
		request harness.Request
		code    string
	}{
		"syntax":           {harness.Request{Query: `{ item {`}, "GRAPHQL_PARSE_FAILED"},
		"unknown field":    {harness.Request{Query: `{ nothing }`}, "GRAPHQL_VALIDATION_FAILED"},
		"bad literal":      {harness.Request{Query: `{ find(n: "1") { id } }`}, "GRAPHQL_VALIDATION_FAILED"},
		"missing variable": {harness.Request{Query: find}, "BAD_USER_INPUT"},
		"string for Int":   {harness.Request{Query: find, Variables: []byte(`{"n":"12"}`)}, "BAD_USER_INPUT"},
		"Int too large":    {harness.Request{Query: find, Variables: []byte(`{"n":2147483648}`)}, "BAD_USER_INPUT"},
	} {
		t.Run(name, func(t *testing.T) {
			for accept, status := range map[string]int{"": 200, legacyType: 200, responseType: 400} {
				c.request.Header = harness.Header("Accept", accept)
				r := g.Post(t, c.request)
				r.WantRefusal(status, refused(c.code))
				if c.code == "BAD_USER_INPUT" {
					wantContains(t, r.Body, `"violations":[{"field":"n"`)
				}
			}
		})
	}
	s.TakeCalls(t, 0)
}

func TestABodyThatIsNotARequest(t *testing.T) {
	_, g := startFront(t)
	header := harness.Header("Content-Type", legacyType)
	for _, body := range []string{``, `{"query": private`, `[]`, `{}`, `{"query":7}`, `{"query":"{__typename}","variables":[]}`} {
		r := g.Do(t, "POST", "/graphql", header, body)
		r.WantRefusal(400, refused("BAD_REQUEST"))
		wantLacks(t, r.Body, "private")
	}
	g.Do(t, "POST", "/graphql", header, `{"query":"{__typename}","variables":null,"operationName":null,"extensions":null}`).Want(`{"__typename":"Query"}`)

	r := g.Query(t, "{ __typename }"+strings.Repeat(" ", 5000))
	r.WantRefusal(413, refused("LIMIT_EXCEEDED"))
	wantContains(t, r.Body, "limits.body_size")
}

func TestChoosingAnOperation(t *testing.T) {
	_, g := startFront(t)
	const document = `query A { a: __typename } query B { b: __typename }`
	g.Post(t, harness.Request{Query: document, OperationName: "B"}).Want(`{"b":"Query"}`)
	for _, name := range []string{"", "C"} {
		g.Post(t, harness.Request{Query: document, OperationName: name, Header: harness.Header("Accept", responseType)}).
			WantRefusal(400, `{"category":"INVALID_ARGUMENT"}`)
	}
}

func TestTheResponsesMediaType(t *testing.T) {
	_, g := startFront(t)
	for accept, want := range map[string]string{
		"":           legacyType,
		"*/*":        legacyType,
		responseType: responseType,

		responseType + ", " + legacyType + ";q=0.9": responseType,
		responseType + ";q=0.1, " + legacyType:      legacyType,
		"multipart/mixed, " + legacyType:            legacyType,
	} {
		r := g.Query(t, readItem, "Accept", accept)
		r.Want(`{"item":{"id":"1"}}`)
		got, _, _ := strings.Cut(r.Header.Get("Content-Type"), ";")
		wantEqual(t, "the answer to Accept: "+accept, got, want)
	}
}

func TestGETRunsOnlyQueries(t *testing.T) {
	s, g := startFront(t)
	g.Do(t, "GET", viaGET(`query Q($n: Int!) { find(n: $n) { id } } mutation M { put { id } }`)+
		"&operationName=Q&variables="+url.QueryEscape(`{"n":7}`), nil, "").Want(`{"find":{"id":"1"}}`)
	wantSent(t, s.TakeCalls(t, 1), "n", "7")

	r := g.Do(t, "GET", viaGET(writeItem), nil, "")
	r.WantRefusal(405, refused("BAD_REQUEST"))
	wantContains(t, r.Header.Get("Allow"), "POST")
	g.Do(t, "PUT", "/graphql", harness.Header("Content-Type", legacyType), `{"query":"`+writeItem+`"}`).WantRefusal(405, `{}`)
	s.TakeCalls(t, 0)
}

func TestAFormCannotPost(t *testing.T) {
	s, g := startFront(t)
	const body = `{"query":"` + writeItem + `"}`
	for _, contentType := range []string{"", "text/plain", "text/plain; application/json", "application/x-www-form-urlencoded", "multipart/form-data; boundary=a"} {
		g.Do(t, "POST", "/graphql", harness.Header("Content-Type", contentType), body).WantRefusal(415, refused("BAD_REQUEST"))
	}
	s.TakeCalls(t, 0)
	g.Do(t, "POST", "/graphql", harness.Header("Content-Type", "Application/JSON; charset=utf-8"), body).Want(`{"put":{"id":"1"}}`)
}

func TestAnotherSiteCannotGET(t *testing.T) {
	s, g := startFront(t)
	for _, header := range [][]string{
		{"Sec-Fetch-Site", "cross-site"},
		{"Sec-Fetch-Site", "same-site"},
		{"Origin", "https://other.example"},
		{"Origin", "null"},
		{"Sec-Fetch-Site", "cross-site", "Content-Type", "text/plain"},
	} {
		r := g.Do(t, "GET", viaGET(readItem), harness.Header(header...), "")
		if r.Status != 400 && r.Status != 403 || r.Data != nil || len(r.Errors) != 1 {
			t.Errorf("%q: got HTTP %d %s, want a refusal", header, r.Status, r.Body)
		}
	}
	s.TakeCalls(t, 0)

	for _, header := range [][]string{
		{"Sec-Fetch-Site", "same-origin"},
		{"Sec-Fetch-Site", "none"},
		{"Origin", g.URL},
		{"Sec-Fetch-Site", "cross-site", "Content-Type", legacyType},
	} {
		g.Do(t, "GET", viaGET(readItem), harness.Header(header...), "").Want(`{"item":{"id":"1"}}`)
	}
}

func TestOtherRoutes(t *testing.T) {
	_, g := startFront(t)
	for _, route := range []string{"/healthz", "/readyz", "/"} {
		wantEqual(t, route, g.Do(t, "GET", route, nil, "").Status, 200)
	}
	r := g.Do(t, "GET", "/nothing", nil, "")
	r.WantRefusal(404, `{"code":"NOT_FOUND","status":404,"title":"Not Found","retryable":false}`)
	wantEqual(t, "the content type", r.Header.Get("Content-Type"), "application/problem+json")
}
