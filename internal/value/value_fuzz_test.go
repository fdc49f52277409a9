package value_test

import (
	"encoding/json"
	"math/big"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/breakwater-graphql/breakwater/internal/value"
)

// FuzzNumber holds the readers of numbers to exact arithmetic.
func FuzzNumber(f *testing.F) {
	for _, seed := range []string{
		"7", "7.0", "0.7e1", "700e-2", "7.5", "-0", "-0.0", "0e999", "1e+005", "1e-999", "1e999", "1.00000000000000000001e0",
		"9007199254740992e0", "9007199254740993e0", "-9223372036854775808", "9223372036854775808.0", "+7", "007", "7 ",
	} {
		f.Add(seed)
	}
	grammar := regexp.MustCompile(`^-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE]([+-]?\d+))?$`)
	f.Fuzz(func(t *testing.T, text string) {
		parts := grammar.FindStringSubmatch(text)
		_, tooLarge := strconv.ParseFloat(text, 64)
		if _, ok := value.NewDoc().String(text).AppendNumber(nil); ok != (parts != nil && tooLarge == nil) {
			t.Fatalf("that %q spells a number is %v", text, ok)
		}
		if parts == nil || len(parts[1]) > 4 {
			return
		}
		exact, _ := new(big.Rat).SetString(text)
		hasExponent := parts[1] != ""
		isWhole := exact.IsInt() && (!hasExponent || exact.Num().CmpAbs(big.NewInt(1<<53)) <= 0)
		v := parse(t, text)
		if digits, ok := v.AppendInteger(nil); ok != isWhole || ok && string(digits) != exact.Num().String() {
			t.Fatalf("%s gave the integer %q, %v", text, digits, ok)
		}
		if n, ok := v.Int64(); ok != (isWhole && exact.Num().IsInt64()) || ok && n != exact.Num().Int64() {
			t.Fatalf("%s gave the int64 %d, %v", text, n, ok)
		}
	})
}

// FuzzPath holds a path to a walk through what encoding/json decodes.
func FuzzPath(f *testing.F) {
	for _, path := range []string{"", "a.0.userId", "a.-1", "a.2", "a.0.user_id.x", "0.line1", "a..b", "a[0]"} {
		f.Add(path, `{"a":[{"user_id":1},null],"0":{"line_1":"x","line1":"y"}}`)
	}
	f.Fuzz(func(t *testing.T, text, document string) {
		path, err := value.ParsePath(text)
		if err != nil || path.InResponse() || !json.Valid([]byte(document)) || len(document) > 1000 {
			return
		}
		if path.String() != text {
			t.Fatalf("%q is written as %q", text, path)
		}
		want, found := decode(t, []byte(document)), true
		withoutRepeats, _ := json.Marshal(want) // It has just been decoded.
		for name := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == '.' }) {
			want, found = child(want, name)
		}
		got := parse(t, string(withoutRepeats)).At(path)
		if found != (got.Kind() != value.Absent) || !reflect.DeepEqual(decode(t, got.AppendJSON(nil)), want) {
			t.Fatalf("%q in %s is %s, want %v", text, document, got, want)
		}
	})
}

func child(parent any, name string) (_ any, found bool) {
	switch parent := parent.(type) {
	case map[string]any:
		for _, spelling := range value.Spellings(name) {
			if member, found := parent[spelling]; found {
				return member, true
			}
		}
	case []any:
		i, err := strconv.Atoi(name)
		if name == "-1" {
			i = len(parent) - 1
		}
		if err == nil && 0 <= i && i < len(parent) {
			return parent[i], true
		}
	}
	return nil, false
}

// FuzzSpellings lets a name match another only if they differ in case and underscores.
func FuzzSpellings(f *testing.F) {
	for _, seed := range []string{"user_id", "imageURLs", "line1", "_id", "a__b_", "é_É"} {
		f.Add(seed)
	}
	letters := func(name string) string { return strings.ToLower(strings.ReplaceAll(name, "_", "")) }
	lead := func(name string) int { return len(name) - len(strings.TrimLeft(name, "_")) }
	f.Fuzz(func(t *testing.T, name string) {
		all := value.Spellings(name)
		if all[0] != name || slices.ContainsFunc(all, func(s string) bool { return letters(s) != letters(name) || lead(s) != lead(name) }) {
			t.Fatalf("%q matches %q", name, all)
		}
	})
}
