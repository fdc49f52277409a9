package harness

import (
	"encoding/json"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
)

// Request is a GraphQL request.
type Request struct {
	Query         string `json:"query"`
	OperationName string `json:"operationName,omitempty"`
	// Variables is JSON text.
	Variables json.RawMessage `json:"variables,omitempty"`
	Header    http.Header     `json:"-"`
}

// ClientOf returns a way to query a server in the test's own process.
func ClientOf(server *httptest.Server) *Gateway {
	return &Gateway{URL: server.URL, client: server.Client()}
}

// Query posts an operation, with headers given as name, value, name, value.
func (g *Gateway) Query(t testing.TB, query string, headers ...string) *Response {
	t.Helper()
	return g.Post(t, Request{Query: query, Header: Header(headers...)})
}

// Post posts a GraphQL request.
func (g *Gateway) Post(t testing.TB, r Request) *Response {
	t.Helper()
	body, err := json.Marshal(r)
	must(t, err)
	header := Header("Content-Type", "application/json")
	maps.Copy(header, r.Header)
	return g.Do(t, http.MethodPost, "/graphql", header, string(body))
}

// Do sends any HTTP request. Like all the methods that call it, it fails the
// test if an error in the answer lacks one of the facts that every error carries.
func (g *Gateway) Do(t testing.TB, method, target string, header http.Header, body string) *Response {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), method, g.URL+target, strings.NewReader(body))
	must(t, err)
	if header != nil {
		request.Header = header
	}
	answer, err := g.client.Do(request)
	must(t, err)
	defer answer.Body.Close()
	content, err := io.ReadAll(answer.Body)
	must(t, err)
	return newResponse(t, answer.StatusCode, answer.Header, string(content))
}

// Header builds a header from name, value, name, value.
func Header(pairs ...string) http.Header {
	header := http.Header{}
	for pair := range slices.Chunk(pairs, 2) {
		header.Add(pair[0], pair[1])
	}
	return header
}
