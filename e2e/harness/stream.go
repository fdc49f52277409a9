package harness

import (
	"bufio"
	"encoding/json"
	"errors"
	"io"
	"maps"
	"net/http"
	"strings"
	"testing"
)

// Stream is an HTTP response that is read as it arrives.
type Stream struct {
	Status int
	Header http.Header

	t      testing.TB
	body   io.Closer
	reader *bufio.Reader
}

// Stream posts an operation, and returns once the response has begun. Headers
// are given as name, value, name, value.
func (g *Gateway) Stream(t testing.TB, accept, query string, headers ...string) *Stream {
	t.Helper()
	body, err := json.Marshal(Request{Query: query})
	must(t, err)
	request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, g.URL+"/graphql", strings.NewReader(string(body)))
	must(t, err)
	request.Header = Header("Content-Type", "application/json", "Accept", accept)
	maps.Copy(request.Header, Header(headers...))
	answer, err := g.client.Do(request) //nolint:bodyclose // by HangUp
	must(t, err)
	s := &Stream{answer.StatusCode, answer.Header, t, answer.Body, bufio.NewReader(answer.Body)}
	t.Cleanup(s.HangUp)
	return s
}

// HangUp drops the connection.
func (s *Stream) HangUp() { s.body.Close() }

// Part reads a part of a multipart response, and the delimiter that lets a client
// use it at once. Its Errors are those of every patch and fragment in it.
func (s *Stream) Part() *Response {
	s.t.Helper()
	text := s.line("{")
	if delimiter, err := s.reader.Peek(3); string(delimiter) != "---" {
		s.t.Fatalf("a part is followed by %q (%v)", delimiter, err)
	}
	part := graphQLResponse(s.t, text)
	nested := decode[struct{ Incremental, Completed []json.RawMessage }](s.t, text)
	for _, entry := range append(nested.Incremental, nested.Completed...) {
		part.Errors = append(part.Errors, graphQLResponse(s.t, string(entry)).Errors...)
	}
	return part
}

// WantPart checks a part, less its lists of errors, and then those as [Response.Want] does.
func (s *Stream) WantPart(want string, errors ...string) {
	s.t.Helper()
	part := s.Part()
	if !sameJSON(withoutErrors(decode[any](s.t, part.Body)), decode[any](s.t, want)) {
		s.t.Errorf("got the part %s\nwant %s", part.Body, want)
	}
	part.wantErrors(errors)
}

func withoutErrors(v any) any {
	switch v := v.(type) {
	case map[string]any:
		delete(v, "errors")
		for _, member := range v {
			withoutErrors(member)
		}
	case []any:
		for _, item := range v {
			withoutErrors(item)
		}
	}
	return v
}

// Next reads a server-sent event, which must be a result.
func (s *Stream) Next() *Response {
	s.t.Helper()
	s.wantEvent("next")
	return graphQLResponse(s.t, strings.TrimPrefix(s.line("data:"), "data:"))
}

// WantComplete checks that the events end as they should.
func (s *Stream) WantComplete() {
	s.t.Helper()
	s.wantEvent("complete")
}

// Failure reads the event that tells why a subscription failed, and its end.
func (s *Stream) Failure() *Response {
	s.t.Helper()
	failure := s.Next()
	s.WantComplete()
	return failure
}

// Rest reads until the response ends, however that is.
func (s *Stream) Rest() string {
	s.t.Helper()
	rest, err := io.ReadAll(s.reader)
	if err != nil && !errors.Is(err, io.ErrUnexpectedEOF) {
		s.t.Fatal(err)
	}
	return string(rest)
}

func (s *Stream) wantEvent(name string) {
	s.t.Helper()
	if got := s.line("event:"); got != "event: "+name {
		s.t.Fatalf("got %s, want %s: %s", got, name, s.line("data:"))
	}
}

// line skips to one that starts with prefix.
func (s *Stream) line(prefix string) string {
	s.t.Helper()
	for {
		line, err := s.reader.ReadString('\n')
		if err != nil {
			s.t.Fatalf("HTTP %d ended with %q, before %q: %v", s.Status, line, prefix, err)
		}
		if strings.HasPrefix(line, prefix) {
			return strings.TrimSpace(line)
		}
	}
}

func graphQLResponse(t testing.TB, body string) *Response {
	t.Helper()
	return newResponse(t, http.StatusOK, Header("Content-Type", "application/json"), body)
}
