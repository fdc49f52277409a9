package fault

import (
	"slices"
	"testing"
)

// FuzzParse holds Parse and String to each other.
func FuzzParse(f *testing.F) {
	for _, seed := range []string{
		"a=UNAVAILABLE;reason=STOCK_DOWN;retryAfter=2s, T.f=latency:1.5ms;percent=25%", "a = 503 ;\r\na=hang;;", "a=OK", "a=drop;percent=NaN", "a=Down:", "b=+404",
	} {
		f.Add(seed)
	}
	targets := Targets{Upstreams: []string{"a"}, Fields: []string{"T.f"}}
	f.Fuzz(func(t *testing.T, text string) {
		list, err := Parse(text, targets)
		if err != nil {
			if len(err.Error()) > 1000 {
				t.Fatalf("the error is too long for a client: %v", err)
			}
			return
		}
		if again, err := Parse(list.String(), targets); err != nil || !slices.Equal(again, list) {
			t.Fatalf("%q is %#v, but %q is %#v, %v", text, list, list, again, err)
		}
	})
}
