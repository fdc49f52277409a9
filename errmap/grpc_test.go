package errmap_test

import (
	"strings"
	"testing"
	"time"

	rpccode "google.golang.org/genproto/googleapis/rpc/code"
	"google.golang.org/genproto/googleapis/rpc/errdetails"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/protoadapt"
	"google.golang.org/protobuf/types/known/durationpb"

	"github.com/breakwater-graphql/breakwater/errmap"
)

func statusOf(t *testing.T, code codes.Code, message string, details ...protoadapt.MessageV1) *status.Status {
	t.Helper()
	st, err := status.New(code, message).WithDetails(details...)
	if err != nil {
		t.Fatal(err)
	}
	return st
}

func TestCategoriesAreTheGRPCCodes(t *testing.T) {
	names := errmap.CategoryNames()
	equal(t, "number of categories", len(names), 16)
	for i, name := range names {
		category, ok := errmap.ParseCategory(name)
		if !ok || int(category) != i+1 || category.String() != rpccode.Code(category).String() {
			t.Errorf("ParseCategory(%q) = %d, %v", name, category, ok)
		}
	}
	for _, name := range []string{"", "OK", "not_found"} {
		if _, ok := errmap.ParseCategory(name); ok {
			t.Errorf("ParseCategory(%q) succeeded", name)
		}
	}
}

func TestBareStatuses(t *testing.T) {
	for code, want := range map[codes.Code]string{
		codes.Canceled:           "CANCELLED - stop unknown",
		codes.Unknown:            "UNKNOWN - stop unknown",
		codes.InvalidArgument:    "INVALID_ARGUMENT - stop stop",
		codes.DeadlineExceeded:   "DEADLINE_EXCEEDED - retry unknown",
		codes.NotFound:           "NOT_FOUND - stop stop",
		codes.AlreadyExists:      "ALREADY_EXISTS - stop stop",
		codes.PermissionDenied:   "PERMISSION_DENIED - stop stop",
		codes.ResourceExhausted:  "RESOURCE_EXHAUSTED - retry retry",
		codes.FailedPrecondition: "FAILED_PRECONDITION - stop stop",
		codes.Aborted:            "ABORTED - retry retry",
		codes.OutOfRange:         "OUT_OF_RANGE - stop stop",
		codes.Unimplemented:      "UNIMPLEMENTED - stop stop",
		codes.Internal:           "INTERNAL - stop unknown",
		codes.Unavailable:        "UNAVAILABLE - retry unknown",
		codes.DataLoss:           "DATA_LOSS - stop unknown",
		codes.Unauthenticated:    "UNAUTHENTICATED - stop stop",
		261:                      "UNKNOWN - stop unknown",
	} {
		e := shop.FromStatus(status.New(code, "raw words"), nil)
		equal(t, code.String(), verdict(e), want)
		if !strings.HasPrefix(e.Message, "shop ") || !strings.Contains(e.Cause.Error(), "raw words") {
			t.Errorf("%v: message %q, cause %q", code, e.Message, e.Cause)
		}
	}
}

func TestRetryHintsInAStatus(t *testing.T) {
	retryInfo := &errdetails.RetryInfo{RetryDelay: durationpb.New(1500 * time.Millisecond)}
	pushback := func(ms string) metadata.MD { return metadata.Pairs("grpc-retry-pushback-ms", ms) }
	for _, c := range []struct {
		status  *status.Status
		trailer metadata.MD
		want    string
	}{
		{statusOf(t, codes.Internal, "", retryInfo), nil, "INTERNAL - retry+1.5s retry+1.5s"},
		{statusOf(t, codes.Unavailable, "", &errdetails.RetryInfo{}), nil, "UNAVAILABLE - retry retry"},
		{statusOf(t, codes.Unavailable, "", retryInfo), pushback("2001"), "UNAVAILABLE - retry+2.001s retry+2.001s"},
		{statusOf(t, codes.Internal, ""), pushback("250"), "INTERNAL - retry+250ms unknown"},
		{statusOf(t, codes.Unavailable, ""), pushback("-1"), "UNAVAILABLE - stop unknown"},
	} {
		equal(t, c.status.String(), verdict(shop.FromStatus(c.status, c.trailer)), c.want)
	}
}

func TestStatusDetails(t *testing.T) {
	e := shop.FromStatus(statusOf(t, codes.InvalidArgument, "for developers",
		&errdetails.ErrorInfo{Reason: "BAD_SKU", Domain: "shop.example.com", Metadata: map[string]string{"sku": "a", "host": "b"}},
		&errdetails.LocalizedMessage{Message: "for people"},
		&errdetails.DebugInfo{Detail: "for the log"},
		&errdetails.BadRequest{FieldViolations: []*errdetails.BadRequest_FieldViolation{
			{Field: "sku", Description: "is unknown"}, {Field: "db:5432", Description: "pq: no"},
		}},
	), nil)
	equal(t, "code", e.Code, "BAD_SKU")
	equal(t, "domain", e.Domain, "shop.example.com")
	equal(t, "message", e.Message, "for people")
	equal(t, "metadata", e.Metadata, map[string]any{"sku": "a"})
	equal(t, "violations", e.Violations, []errmap.Violation{{"sku", "is unknown"}, {"", "shop rejected this value"}})
	equal(t, "DebugInfo in the cause", strings.Contains(e.Cause.Error(), "for the log"), true)

	for _, odd := range []string{"", "10.0.0.7", "http://a", "<b>", strings.Repeat("a", 300)} {
		e := shop.FromStatus(statusOf(t, codes.NotFound, "", &errdetails.ErrorInfo{Reason: odd, Domain: odd}), nil)
		equal(t, "code and domain for "+odd, e.Code+e.Domain, "NOT_FOUND")
	}
}

func TestWhoseMessage(t *testing.T) {
	info := &errdetails.ErrorInfo{}
	for _, c := range []struct {
		status      *status.Status
		safe, trust bool
	}{
		{statusOf(t, codes.NotFound, "no such order"), false, true},
		{statusOf(t, codes.NotFound, "no such order", &errdetails.RetryInfo{}), false, true},
		{statusOf(t, codes.NotFound, "no such order", info), true, true},
		{statusOf(t, codes.NotFound, "no such order", &errdetails.BadRequest{}), true, true},
		{statusOf(t, codes.NotFound, "no such order", &errdetails.PreconditionFailure{}), true, true},
		{statusOf(t, codes.NotFound, "not in db:5432", info), false, true},
		{statusOf(t, codes.Unavailable, "back soon", info), false, false},
	} {
		for messages, want := range map[errmap.Messages]bool{
			"": c.safe, errmap.MessagesSafe: c.safe, errmap.MessagesTrust: c.trust, errmap.MessagesHide: false,
		} {
			e := errmap.Upstream{Name: "shop", Messages: messages}.FromStatus(c.status, nil)
			if (e.Message == c.status.Message()) != want {
				t.Errorf("%v with %v under %q: message %q", c.status, c.status.Details(), messages, e.Message)
			}
		}
	}
}
