package errmap_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/breakwater-graphql/breakwater/errmap"
)

var shop = errmap.Upstream{Name: "shop", Metadata: []string{"sku"}}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s = %+v, want %+v", what, got, want)
	}
}

// verdict sums up an error as "CATEGORY code read write", where read and write
// say what a client may do after an idempotent call and after any other.
func verdict(e *errmap.Error) string {
	advice := func(e *errmap.Error) string {
		switch {
		case e.Retryable && e.OutcomeUnknown:
			return "contradictory"
		case e.OutcomeUnknown:
			return "unknown"
		case e.Retryable && e.RetryAfter > 0:
			return "retry+" + e.RetryAfter.String()
		case e.Retryable:
			return "retry"
		}
		return "stop"
	}
	code := e.Code
	if code == e.Category.String() {
		code = "-"
	}
	return fmt.Sprint(e.Category, " ", code, " ", advice(e), " ", advice(e.ForWrite()))
}

func TestInferredFailures(t *testing.T) {
	cause := errors.New("private")
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	expired, cancel := context.WithTimeout(t.Context(), 0)
	defer cancel()

	for _, c := range []struct {
		err    *errmap.Error
		origin errmap.Origin
		want   string
	}{
		{shop.Unreachable(cause, errmap.NotSent), errmap.OriginNetwork, "UNAVAILABLE - retry retry"},
		{shop.Unreachable(cause, errmap.MaybeApplied), errmap.OriginNetwork, "UNAVAILABLE - retry unknown"},
		{shop.Interrupted(expired, errmap.NotSent), errmap.OriginRequestEnded, "DEADLINE_EXCEEDED - retry retry"},
		{shop.Interrupted(t.Context(), errmap.MaybeApplied), errmap.OriginRequestEnded, "DEADLINE_EXCEEDED - retry unknown"},
		{shop.Interrupted(cancelled, errmap.MaybeApplied), errmap.OriginRequestEnded, "CANCELLED - stop unknown"},
		{shop.Refused("private"), errmap.OriginGateway, "UNAVAILABLE - retry retry"},
		{shop.BadReply(cause), errmap.OriginUpstream, "INTERNAL BAD_UPSTREAM_RESPONSE stop unknown"},
		{shop.ReplyTooLarge(10), errmap.OriginGateway, "INTERNAL BAD_UPSTREAM_RESPONSE stop unknown"},
		{errmap.BadValue("shop", "not an Int"), errmap.OriginUpstream, "INTERNAL BAD_UPSTREAM_RESPONSE stop unknown"},
		{shop.MissingKey(), errmap.OriginUpstream, "NOT_FOUND - stop stop"},
		{shop.AuthFailed(shop.FromHTTP(401, nil, []byte("private"))), errmap.OriginUpstream, "INTERNAL UPSTREAM_AUTH_FAILED stop stop"},
		{errmap.Panic("private"), errmap.OriginGateway, "INTERNAL - stop unknown"},
		{errmap.From(cause), errmap.OriginGateway, "INTERNAL - stop unknown"},
		{errmap.New(errmap.Unavailable, "busy"), errmap.OriginGateway, "UNAVAILABLE - retry retry"},
		{errmap.Invalid(errmap.CodeBadRequest, "no query"), errmap.OriginGateway, "INVALID_ARGUMENT BAD_REQUEST stop stop"},
	} {
		equal(t, c.err.Error(), verdict(c.err), c.want)
		equal(t, "origin of "+c.err.Error(), c.err.Origin, c.origin)
		if public, _ := json.Marshal(c.err.GraphQL(errmap.Context{})); strings.Contains(string(public), "private") {
			t.Errorf("the cause is in %s", public)
		}
	}
}

func TestFromFindsAWrappedError(t *testing.T) {
	inner := shop.MissingKey()
	if got := errmap.From(fmt.Errorf("loading: %w", inner)); got != inner {
		t.Errorf("From() = %v, want %v", got, inner)
	}
	equal(t, "From(nil)", errmap.From(nil), nil)
}

func TestPanicKeepsTheStack(t *testing.T) {
	if cause := errmap.Panic("boom").Cause.Error(); !strings.Contains(cause, "boom") || !strings.Contains(cause, t.Name()) {
		t.Errorf("cause = %s", cause)
	}
}

func TestInvalidIsBounded(t *testing.T) {
	long := strings.Repeat("é", 10_000)
	e := errmap.Invalid(errmap.CodeBadUserInput, long, errmap.Violation{Field: long, Message: long})
	for _, text := range []string{e.Message, e.Violations[0].Field, e.Violations[0].Message} {
		if len(text) > 512 || !utf8.ValidString(text) || !strings.HasSuffix(text, "é…") {
			t.Errorf("text of %d bytes: %q", len(text), text)
		}
	}
}
