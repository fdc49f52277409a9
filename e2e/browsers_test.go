package e2e_test

import (
	"compress/gzip"
	"crypto/sha256"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"google.golang.org/grpc/codes"

	"github.com/breakwater-graphql/breakwater/e2e/harness"
)

// itemProject has config at its top level, and an upstream that answers.
func (s *service) itemProject(config string) harness.Project {
	s.Handle("*", harness.JSON(anItem))
	p := s.project(itemSchema, oneAttempt)
	p.Config += config
	return p
}

// wantCORS checks both a preflight and the request that follows it.
func wantCORS(t *testing.T, g *harness.Gateway, origin, allowed, credentials string) {
	t.Helper()
	preflight := g.Do(t, http.MethodOptions, "/graphql", harness.Header(
		"Origin", origin, "Access-Control-Request-Method", "POST", "Access-Control-Request-Headers", "authorization,content-type"), "")
	if allowed != "" {
		wantEqual(t, "the allowed headers", preflight.Header.Get("Access-Control-Allow-Headers"), "authorization,content-type")
	}
	for _, answer := range []*harness.Response{preflight, g.Query(t, readItem, "Origin", origin)} {
		wantEqual(t, "the origin allowed to "+origin, answer.Header.Get("Access-Control-Allow-Origin"), allowed)
		wantEqual(t, "credentials for "+origin, answer.Header.Get("Access-Control-Allow-Credentials"), credentials)
	}
}

func TestOnlyListedOriginsMayCall(t *testing.T) {
	g := harness.Start(t, overREST(t).itemProject("cors: {origins: ['https://Shop.example:443/', 'https://*.preview.example']}"))
	for _, origin := range []string{"https://shop.example", "https://pr-1.preview.example"} {
		wantCORS(t, g, origin, origin, "true")
		answer := queryByGET(t, g, readItem, "Origin", origin, "Cookie", "a=b")
		answer.Want(gotItem)
		wantContains(t, answer.Header.Get("Vary"), "Origin")
	}
	for _, origin := range []string{
		"http://shop.example", "https://shop.example:8443", "https://shop.example.other.example", "https://xpreview.example",
		"https://preview.example", "http://localhost:5173", "null",
	} {
		wantCORS(t, g, origin, "", "")
		queryByGET(t, g, readItem, "Origin", origin).WantRefusal(http.StatusForbidden, `{"code":"BAD_REQUEST"}`)
	}
}

func TestAPublicAPITakesNoCookiesFromStrangers(t *testing.T) {
	g := harness.Start(t, overREST(t).itemProject("cors: {origins: ['*', 'https://shop.example']}"))
	const other = "https://other.example"
	wantCORS(t, g, other, "*", "")
	wantCORS(t, g, "https://shop.example", "https://shop.example", "true")
	queryByGET(t, g, readItem, "Origin", other).Want(gotItem)
	queryByGET(t, g, readItem, "Origin", other, "Authorization", "Bearer t").Want(gotItem)
	queryByGET(t, g, readItem, "Origin", other, "Cookie", "a=b").WantRefusal(http.StatusForbidden, `{"code":"BAD_REQUEST"}`)
	queryByGET(t, g, readItem, "Origin", other, "Authorization", "Basic dTpw").WantRefusal(http.StatusForbidden, `{"code":"BAD_REQUEST"}`)
}

func TestLocalPagesMayCallInDevelopment(t *testing.T) {
	g := harness.StartDev(t, overREST(t).itemProject(""))
	for _, origin := range []string{"http://localhost:5173", "http://127.0.0.1:3000", "http://[::1]:3000", "https://app.localhost"} {
		wantCORS(t, g, origin, origin, "true")
	}
	wantCORS(t, g, "http://localhost.other.example", "", "")
	faults := g.Do(t, http.MethodGet, "/dev/faults", harness.Header("Origin", "http://localhost:5173"), "")
	wantEqual(t, "the origin allowed to read faults", faults.Header.Get("Access-Control-Allow-Origin"), "")
}

func TestAPageCanReadARefusal(t *testing.T) {
	const origin = "https://shop.example"
	_, g, _ := startWho(t, "cors: {origins: ['"+origin+"']}\nrate_limit: {per_second: 0.01}")
	wantCORS(t, g, origin, origin, "true")
	for status, token := range map[int]string{http.StatusUnauthorized: "Bearer opaque", http.StatusTooManyRequests: ""} {
		answer := g.Query(t, whoAmI, "Origin", origin, "Authorization", token)
		wantEqual(t, "the status", answer.Status, status)
		wantEqual(t, "the allowed origin", answer.Header.Get("Access-Control-Allow-Origin"), origin)
		wantContains(t, answer.Header.Get("Access-Control-Expose-Headers"), "Retry-After")
	}
}

func TestLargeResponsesAreCompressedForThoseWhoAsk(t *testing.T) {
	s := overREST(t)
	on, off := harness.Start(t, s.itemProject("")), harness.Start(t, s.itemProject("compression: false"))
	for _, c := range []struct {
		gateway      *harness.Gateway
		size         int
		accept, want string
	}{
		{on, 100_000, "br, gzip", "gzip"}, {on, 5000, "GZIP;q=0.5", "gzip"}, {on, 100, "gzip", ""},
		{on, 5000, "gzip;q=0", ""}, {on, 5000, "identity", ""}, {off, 5000, "gzip", ""},
	} {
		item := `{"id":"` + strings.Repeat("x", c.size) + `"}`
		s.on("Get", harness.JSON(item))
		request, _ := http.NewRequestWithContext(t.Context(), http.MethodGet, c.gateway.URL+"/graphql?query="+url.QueryEscape(readItem), nil)
		request.Header.Set("Accept-Encoding", c.accept)
		answer, err := (&http.Transport{DisableKeepAlives: true}).RoundTrip(request)
		if err != nil {
			t.Fatal(err)
		}
		wantEqual(t, "the encoding for "+c.accept, answer.Header.Get("Content-Encoding"), c.want)
		var body io.Reader = answer.Body
		if c.want != "" {
			wantEqual(t, "Vary", answer.Header.Get("Vary"), "Accept-Encoding")
			if body, err = gzip.NewReader(body); err != nil {
				t.Fatal(err)
			}
		}
		text, err := io.ReadAll(body)
		_ = answer.Body.Close()
		if err != nil || string(text) != `{"data":{"item":`+item+`}}` {
			t.Errorf("for %s, got %d bytes and %v", c.accept, len(text), err)
		}
	}
}

func TestIntrospectionAndGraphiQLCanBeOff(t *testing.T) {
	g := harness.Start(t, overREST(t).itemProject("introspection: false\ngraphiql: {enabled: false}"))
	for _, query := range []string{`{ __schema { types { name } } }`, `{ ...F } fragment F on Query { a: __type(name: "Item") { name } }`, `{ item { idd } }`} {
		answer := g.Query(t, query)
		answer.WantRefusal(http.StatusOK, `{"code":"GRAPHQL_VALIDATION_FAILED"}`)
		wantLacks(t, answer.Body, "Did you mean")
	}
	g.Query(t, `{ __typename item { __typename } }`).Want(`{"__typename":"Query","item":{"__typename":"Item"}}`)
	g.Do(t, http.MethodGet, "/", nil, "").WantRefusal(http.StatusNotFound, `{"code":"NOT_FOUND"}`)
}

func TestPartialResultsMayHaveTheirOwnStatus(t *testing.T) {
	s := overREST(t)
	g := harness.Start(t, s.itemProject("partial_status: 294"))
	g.Query(t, readItem).Want(gotItem)
	g.Query(t, `{ nothing }`).WantRefusal(http.StatusOK, `{"code":"GRAPHQL_VALIDATION_FAILED"}`)
	s.on("Get", harness.Fail(codes.Internal, ""))
	for _, answer := range []*harness.Response{g.Query(t, readItem), queryByGET(t, g, readItem, "Accept", "application/graphql-response+json")} {
		wantEqual(t, "the status", answer.Status, 294)
		wantJSON(t, "the data", string(answer.Data), noItem)
	}
}

func hashExtension(document string) string {
	return fmt.Sprintf(`{"persistedQuery":{"version":1,"sha256Hash":"%x"}}`, sha256.Sum256([]byte(document)))
}

func postMembers(t *testing.T, g *harness.Gateway, format string, args ...any) *harness.Response {
	t.Helper()
	return g.Do(t, http.MethodPost, "/graphql", harness.Header("Content-Type", "application/json"), "{"+fmt.Sprintf(format, args...)+"}")
}

func TestAutomaticPersistedQueries(t *testing.T) {
	s := overREST(t)
	g := harness.Start(t, s.itemProject(""))
	byHash := func(document string) *harness.Response {
		return g.Do(t, http.MethodGet, "/graphql?extensions="+url.QueryEscape(hashExtension(document)), nil, "")
	}
	postMembers(t, g, `"query":"{ __typename }","extensions":%s`, hashExtension(readItem)).WantRefusal(http.StatusOK, `{"code":"BAD_REQUEST"}`)
	postMembers(t, g, `"extensions":{"persistedQuery":7}`).WantRefusal(http.StatusOK, `{"code":"BAD_REQUEST"}`)
	byHash(readItem).WantRefusal(http.StatusOK, `{"code":"PERSISTED_QUERY_NOT_FOUND","message":"PersistedQueryNotFound"}`)
	postMembers(t, g, `"query":%q,"extensions":%s`, readItem, hashExtension(readItem)).Want(gotItem)
	postMembers(t, g, `"query":%q,"extensions":%s`, writeItem, hashExtension(writeItem)).Want(`{"put":{"id":"1"}}`)
	byHash(readItem).Want(gotItem)
	byHash(writeItem).WantRefusal(http.StatusMethodNotAllowed, `{"code":"BAD_REQUEST"}`)

	g = harness.Start(t, s.itemProject("persisted_queries: {automatic: false}"))
	postMembers(t, g, `"query":%q,"extensions":%s`, readItem, hashExtension(readItem)).Want(gotItem)
	byHash(readItem).WantRefusal(http.StatusOK, `{"code":"PERSISTED_QUERY_NOT_SUPPORTED","message":"PersistedQueryNotSupported"}`)
}

func TestAManifestRefusesAllElse(t *testing.T) {
	s := overREST(t)
	for _, manifest := range []string{
		"\ufeff{\r\n\"sha256:one\": %q}",
		`{"format":"apollo-persisted-query-manifest","version":1,"operations":[{"id":"one","name":"Item","type":"query","body":%q}]}`,
	} {
		p := s.itemProject("persisted_queries: {manifest: manifest.json}")
		p.Files["manifest.json"] = fmt.Sprintf(manifest, readItem)
		g := harness.Start(t, p)
		postMembers(t, g, `"documentId":"one"`).Want(gotItem)
		postMembers(t, g, `"extensions":%s`, hashExtension(readItem)).Want(gotItem)
		g.Do(t, http.MethodGet, "/graphql?documentId=sha256:one", nil, "").Want(gotItem)
		g.Query(t, readItem).Want(gotItem)
		for _, answer := range []*harness.Response{
			g.Query(t, writeItem),
			queryByGET(t, g, `{ __schema { types { name } } }`),
			postMembers(t, g, `"documentId":"two"`),
			postMembers(t, g, `"documentId":"one","query":%q`, writeItem),
			postMembers(t, g, `"query":%q,"extensions":%s`, writeItem, hashExtension(writeItem)),
			postMembers(t, g, `"extensions":%s`, hashExtension(writeItem)),
		} {
			answer.WantRefusal(http.StatusOK, `{"code":"DOCUMENT_NOT_TRUSTED"}`)
		}
		s.TakeCalls(t, 4)
	}
}
