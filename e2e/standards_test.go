package e2e_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/breakwater-graphql/breakwater/e2e/harness"
)

func TestTraceContextIsReadAsTheW3CSays(t *testing.T) {
	overBoth(t, func(t *testing.T, s *service) {
		const ids = "-4bf92f3577b34da6a3ce929d0e0e4736-00f067aa0ba902b7-"
		s.on("Get", harness.JSON(`{"id":"1"}`))
		g := s.start(itemSchema)
		// No flags are wanted where the trace must begin anew.
		for parents, wantFlags := range map[string]string{
			"00" + ids + "01":                 "01",
			"00" + ids + "02":                 "02",
			"00" + ids + "09":                 "01",
			"cc" + ids + "ff-more":            "03",
			"00" + ids + "01-more":            "",
			"00" + ids + "0F":                 "",
			"ff" + ids + "01":                 "",
			"00" + ids + "01 00" + ids + "00": "",
		} {
			header := http.Header{"Traceparent": strings.Fields(parents), "Tracestate": {"a=1 ,\tb=2", "", "c=3"}}
			g.Post(t, harness.Request{Query: readItem, Header: header})
			sent := s.TakeCalls(t, 1)[0].Header
			if wantFlags == "" {
				wantLacks(t, sent.Get("Traceparent")+sent.Get("Tracestate"), ids[:33], "a=1")
			} else {
				wantEqual(t, parents, sent.Get("Traceparent")+" "+sent.Get("Tracestate"), "00"+ids+wantFlags+" a=1,b=2,c=3")
			}
		}
	})
}

func TestANamedTypeOverridesAWildcardInAccept(t *testing.T) {
	g := overREST(t).start(itemSchema)
	const plain, modern = "application/json", "application/graphql-response+json"
	for accept, want := range map[string]string{
		"*/*":                       plain,
		"*/*, " + modern:            modern,
		"*/*, " + modern + ";q=0.5": plain,
		"*/*, " + plain + ";q=0.5":  modern,
		"*/*, " + plain + ";q=0":    modern,
	} {
		wantEqual(t, accept, g.Query(t, `{ __typename }`, "Accept", accept).Header.Get("Content-Type"), want+"; charset=utf-8")
	}
}

func TestEmptyURLParametersAreLeftOut(t *testing.T) {
	overREST(t).start(itemSchema).
		Do(t, http.MethodGet, "/graphql?query=%7B__typename%7D&operationName=&variables=&extensions=&documentId=&onError=", nil, "").
		Want(`{"__typename":"Query"}`)
}

func TestDocumentsAreReadAsTheSpecificationSays(t *testing.T) {
	s := overREST(t)
	s.on("Get", harness.Func(echoNote))
	g := s.start(`type Query { echo(note: String): String @read(Get, {note: "$args.note"}, select: "name") }`)
	g.Query(t, `{ echo(note: "\uD83D\uDE00 \\uD83D") }`).Want(`{"echo":"😀 \\uD83D"}`)
	for _, half := range []string{`\uD83D`, `\ude00\ud83d`, `\uD83D\\uDE00`, `é\\\uD83D`} {
		g.Query(t, `{ echo(note: "`+half+`") }`).WantRefusal(http.StatusOK, `{"code":"GRAPHQL_PARSE_FAILED"}`)
	}
	for _, end := range []string{"\n", "\r\n", "\r"} {
		wantContains(t, g.Query(t, "{"+end+"  nothing }").Body, `{"line":2,"column":3}`)
	}
}

func TestRetryAfterIsOnlyDigitsOrADate(t *testing.T) {
	s := overREST(t)
	g := s.start(itemSchema, oneAttempt)
	for text, want := range map[string]string{
		"0120": "120", "1.5": "1.5", "Infinity": "null", "1e9": "null", "-1": "null",
		"Sun, 06 Nov 1994 08:49:37 GMT": "37", "Sunday, 06-Nov-94 08:49:37 GMT": "37", "Sun Nov  6 08:49:37 1994": "37",
	} {
		s.on("Get", harness.HTTP(503, "", "").With("Retry-After", text).With("Date", "Sun, 06 Nov 1994 08:49:00 GMT"))
		g.Query(t, readItem).Want(`{"item":null}`, `{"retryAfter":`+want+`}`)
	}
}

func TestAValueWithNoJSONFormFailsTheScalarThatHoldsIt(t *testing.T) {
	t.Parallel()
	const proto = `syntax = "proto3"; import "google/protobuf/timestamp.proto";
		service Clock { rpc Read(Reading) returns (Reading); }
		message Reading { string id = 1; Span span = 2; }
		message Seconds { int64 seconds = 1; }`
	service := harness.NewGRPC(t, harness.Protos{"clock.proto": proto + `message Span { Seconds end = 1; }`})
	service.Handle("/Clock/Read", harness.JSON(`{"id":"1","span":{"end":{"seconds":"999999999999"}}}`))
	harness.Start(t, harness.Project{
		Config: "upstreams: {clock: {url: '" + service.URL + "', protos: [clock.proto]}}",
		Schema: `scalar JSON  type Reading { id: ID  span: JSON }  type Query { read: Reading @grpc(upstream: "clock", method: "Clock/Read") }`,
		Files:  map[string]string{"clock.proto": proto + `message Span { google.protobuf.Timestamp end = 1; }`},
	}).Query(t, `{ read { id span } }`).
		Want(`{"read":{"id":"1","span":null}}`, `{"path":["read","span"],"code":"BAD_UPSTREAM_RESPONSE","upstream":"clock"}`)
}
