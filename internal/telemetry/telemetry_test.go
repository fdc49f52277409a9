package telemetry

import (
	"errors"
	"log/slog"
	"reflect"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/breakwater-graphql/breakwater/errmap"
)

func newUntraced(t *testing.T, log *strings.Builder) *Telemetry {
	t.Helper()
	t.Setenv("OTEL_TRACES_EXPORTER", "none")
	telemetry, err := New(t.Context(), Options{Log: slog.New(slog.NewTextHandler(log, nil))})
	if err != nil {
		t.Fatal(err)
	}
	return telemetry
}

func TestUnobservedAttemptAllocatesNothing(t *testing.T) {
	operation, ctx := newUntraced(t, &strings.Builder{}).Operation("orders", "GET /orders/{}"), t.Context()
	if n := testing.AllocsPerRun(100, func() {
		_, attempt := operation.Start(ctx, "Query.order", 1)
		attempt.End(nil)
	}); n > 0 {
		t.Errorf("got %v allocations", n)
	}
}

func TestFloodOfOneLineIsSampledAndCounted(t *testing.T) {
	var output strings.Builder
	log := newUntraced(t, &output).Log()
	synctest.Test(t, func(*testing.T) {
		for range 2 {
			for range 1000 {
				log.Error("panic")
			}
			log.Error("rare")
			time.Sleep(time.Second)
			synctest.Wait()
		}
	})
	for text, want := range map[string]int{"msg=panic": 110, "msg=rare": 2, "line=panic count=900": 1, "line=panic count=990": 1} {
		if got := strings.Count(output.String(), text); got != want {
			t.Errorf("%s: got %d lines, want %d", text, got, want)
		}
	}
}

func TestRedact(t *testing.T) {
	for _, c := range []struct{ secret, text, want string }{
		{"Bearer abc.def", "bad Bearer abc.def, abc.def", "bad [redacted], [redacted]"},
		{"a=1; theme=dark; sid=s%3Aabcdef", "1 dark s%3Aabcdef s:abcdef", "1 dark [redacted] [redacted]"},
		{"Basic dXNlcjpodW50ZXIy", "user:hunter2 dXNlcjpodW50ZXIy", "user:[redacted] [redacted]"},
		{"ab/cd+ef==", `ab\/cd+ef== ab%2Fcd%2Bef%3D%3D`, "[redacted] [redacted]"},
		{`Token token="abcdef12"`, "abcdef12", "[redacted]"},
		{"0123456789abcdef", "cut at 01234567…", "cut at [redacted]…"},
		{"", "nothing to hide", "nothing to hide"},
	} {
		holding := func(text string) *errmap.Error {
			return &errmap.Error{Message: text, Cause: errors.New(text), Violations: []errmap.Violation{{Field: "id", Message: text}}}
		}
		given := holding(c.text)
		if got := Redact(given, []string{c.secret}); !reflect.DeepEqual(got, holding(c.want)) {
			t.Errorf("%q: got %v %v, want %q", c.secret, got, got.Violations, c.want)
		}
		if !reflect.DeepEqual(given, holding(c.text)) {
			t.Errorf("%q: the given error was changed", c.secret)
		}
	}
}

func TestRedactCoversCodeAndMetadata(t *testing.T) {
	got := Redact(&errmap.Error{
		Category: errmap.Unauthenticated, Origin: errmap.OriginUpstream, Code: "key-1234",
		Metadata: map[string]any{"sent": []any{"key-1234"}, "realm": "shop"},
	}, []string{"key-1234"})
	if got.Code != "UNAUTHENTICATED" || !reflect.DeepEqual(got.Metadata, map[string]any{"sent": redacted, "realm": "shop"}) {
		t.Errorf("got %v %v", got, got.Metadata)
	}
}
