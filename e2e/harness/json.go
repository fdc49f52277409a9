package harness

import (
	"encoding/json"
	"maps"
	"math/big"
	"slices"
	"strings"
	"testing"
)

// EqualJSON reports whether two JSON texts hold the same value. Numbers are
// compared exactly, however large.
func EqualJSON(t testing.TB, a, b string) bool {
	t.Helper()
	return sameJSON(decode[any](t, a), decode[any](t, b))
}

func decode[T any](t testing.TB, text string) T {
	t.Helper()
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	var value T
	if err := decoder.Decode(&value); err != nil || !json.Valid([]byte(text)) {
		t.Fatalf("not the JSON expected (%v): %s", err, text)
	}
	return value
}

func sameJSON(a, b any) bool {
	switch a := a.(type) {
	case map[string]any:
		b, ok := b.(map[string]any)
		return ok && maps.EqualFunc(a, b, sameJSON)
	case []any:
		b, ok := b.([]any)
		return ok && slices.EqualFunc(a, b, sameJSON)
	case json.Number:
		b, _ := b.(json.Number)
		x, okA := new(big.Rat).SetString(a.String())
		y, okB := new(big.Rat).SetString(b.String())
		return okA && okB && x.Cmp(y) == 0
	}
	return a == b
}
