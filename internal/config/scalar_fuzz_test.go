package config

import (
	"fmt"
	"math/big"
	"reflect"
	"strings"
	"testing"
	"time"
)

// FuzzExpand wants a value, a default and escaped text each to arrive as they are.
func FuzzExpand(f *testing.F) {
	f.Add("a$b${C}$$", "${B}")
	f.Add("http://h:1/{x", "")
	f.Fuzz(func(t *testing.T, text, held string) {
		check := func(written, want string) {
			got, faults := expand(written, func(name string) (string, bool) { return map[string]string{"A": held}[name], name == "A" })
			if got != want || faults != nil {
				t.Fatalf("%q gave %q, %v; want %q", written, got, faults, want)
			}
		}
		escaped := strings.ReplaceAll(text, "$", "$$")
		check(escaped+"${A}"+escaped, text+held+text)
		if !strings.Contains(text, "}") && !strings.Contains(text, "${") {
			check("${B:-"+text+"}", text)
		}
	})
}

// FuzzSize holds a size to exact arithmetic, give or take a byte.
func FuzzSize(f *testing.F) {
	f.Add(uint16(4), uint8(1), uint8(3))
	f.Add(uint16(512), uint8(0), uint8(4))
	units := []struct {
		name  string
		bytes int64
	}{{"", 1}, {"B", 1}, {"kB", 1e3}, {"MB", 1e6}, {"KiB", 1 << 10}, {" MiB", 1 << 20}, {"gb", 1e9}, {"GiB", 1 << 30}}
	f.Fuzz(func(t *testing.T, whole uint16, fraction, choice uint8) {
		number, unit := fmt.Sprintf("%d.%d", whole, fraction), units[int(choice)%len(units)]
		exact, _ := new(big.Rat).SetString(number)
		want, _ := exact.Mul(exact, big.NewRat(unit.bytes, 1)).Float64()
		if got, err := parseSize(number + unit.name); err != nil || float64(got) < want-1 || float64(got) > want+1 {
			t.Fatalf("%s%s is %d, %v; want %f", number, unit.name, got, err, want)
		}
	})
}

// FuzzScalar wants a number that is taken to be above zero, and a refusal to keep a variable's value to itself.
func FuzzScalar(f *testing.F) {
	for _, seed := range []string{"1", "0", "-1", "0.5", "NaN", "1e99", "0.1B", "9e18", "8GiB", "3s", "0.1ns", ""} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, target := range []any{new(int), new(float64), new(Size), new(time.Duration)} {
			v := reflect.ValueOf(target).Elem()
			err := setScalar(v, text, "${A}", "")
			number := v.Convert(reflect.TypeFor[float64]()).Float()
			if err == nil && !(number > 0) || err != nil && (number != 0 || !strings.HasPrefix(err.Error(), `"${A}" is `)) {
				t.Fatalf("%q as a %s is %v, %v", text, v.Type(), v, err)
			}
		}
	})
}
