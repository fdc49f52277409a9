package harness

import (
	"encoding/json"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"

	"google.golang.org/genproto/googleapis/rpc/code"
)

// Response is an answer from the gateway.
type Response struct {
	Status int
	Header http.Header
	Body   string
	// Data is nil if the answer has no such key.
	Data json.RawMessage
	// Errors holds the errors of a GraphQL response, or one for problem details.
	Errors []Error

	t testing.TB
}

// Error is an error's message, path and locations, side by side with the
// members of its extensions.
type Error map[string]any

func newResponse(t testing.TB, status int, header http.Header, body string) *Response {
	t.Helper()
	r := &Response{Status: status, Header: header, Body: body, t: t}
	switch contentType := header.Get("Content-Type"); {
	case strings.HasPrefix(contentType, "application/problem+json"):
		problem := decode[Error](t, body)
		problem["message"] = problem["detail"]
		r.Errors = []Error{problem}
	case strings.Contains(contentType, "json"):
		graphQL := decode[struct {
			Data   json.RawMessage
			Errors []Error
		}](t, body)
		r.Data, r.Errors = graphQL.Data, graphQL.Errors
		for _, e := range r.Errors {
			extensions, _ := e["extensions"].(map[string]any)
			delete(e, "extensions")
			maps.Copy(e, extensions)
		}
	}
	for _, e := range r.Errors {
		if fault := e.breach(); fault != "" {
			t.Errorf("an error %s: %s", fault, body)
		}
	}
	return r
}

var (
	stableCode = regexp.MustCompile(`^[A-Za-z][\w.-]{0,62}$`)
	traceID    = regexp.MustCompile(`^[0-9a-f]{32}$`)
	// Every server in a test is on loopback, so any address would be one of these.
	internals = regexp.MustCompile(`127\.0\.0\.1|localhost|goroutine \d|\.go:\d|rpc error`)
)

// breach says how e breaks the contract of all errors, if it does.
func (e Error) breach() string {
	retryable, hasRetryable := e["retryable"].(bool)
	switch {
	case !stableCode.MatchString(e.Text("code")):
		return "has no stable code"
	case code.Code_value[e.Text("category")] == 0:
		return "has no category"
	case e.Text("message") == "" || internals.MatchString(e.Text("message")):
		return "has no safe message"
	case !traceID.MatchString(e.Text("traceId")) || strings.Trim(e.Text("traceId"), "0") == "":
		return "has no trace id"
	case !hasRetryable:
		return "has no retryable flag"
	case !retryable && e["retryAfter"] != nil:
		return "has a delay but is not retryable"
	}
	violations, _ := e["violations"].([]any)
	for _, violation := range violations {
		if members, _ := violation.(map[string]any); members["field"] == nil || Error(members).Text("message") == "" {
			return "has a violation with no field or message"
		}
	}
	return ""
}

// Text returns a member that is a string, or else "".
func (e Error) Text(name string) string {
	text, _ := e[name].(string)
	return text
}

// matches reports whether e has each member of want, and lacks those that are null.
func (e Error) matches(want Error) bool {
	for name, value := range want {
		if !sameJSON(e[name], value) {
			return false
		}
	}
	return true
}

// Want checks for HTTP 200 with exactly this data and these errors, in any order.
// Each error is JSON with only the members to check; null means absent.
func (r *Response) Want(data string, errors ...string) {
	r.t.Helper()
	if r.Status != http.StatusOK || r.Data == nil || !EqualJSON(r.t, string(r.Data), data) {
		r.t.Errorf("got HTTP %d %s\nwant HTTP 200 with data %s", r.Status, r.Body, data)
		return
	}
	r.wantErrors(errors)
}

// WantRefusal checks for a request that was never executed: the given status,
// no data key, and these errors, written as for [Response.Want].
func (r *Response) WantRefusal(status int, errors ...string) {
	r.t.Helper()
	if r.Status != status || r.Data != nil {
		r.t.Errorf("got HTTP %d %s\nwant HTTP %d with no data key", r.Status, r.Body, status)
		return
	}
	r.wantErrors(errors)
}

func (r *Response) wantErrors(errors []string) {
	r.t.Helper()
	left := slices.Clone(r.Errors)
	for _, text := range errors {
		want := decode[Error](r.t, text)
		i := slices.IndexFunc(left, func(e Error) bool { return e.matches(want) })
		if i < 0 {
			r.t.Errorf("got %s\nwant an error like %s", r.Body, text)
			return
		}
		left = slices.Delete(left, i, i+1)
	}
	if len(left) > 0 {
		r.t.Errorf("got %s\nwant only %d errors", r.Body, len(errors))
	}
}
