package server

import (
	"fmt"
	"strings"
	"testing"
)

// FuzzNegotiate wants the type of higher quality, in any order and beside any other type.
func FuzzNegotiate(f *testing.F) {
	f.Add(uint16(900), uint16(1000), "html;level=1")
	f.Add(uint16(1), uint16(0), "html;q=NaN")
	f.Fuzz(func(t *testing.T, plain, own uint16, other string) {
		if got := negotiate([]string{other}).single; got != plainJSON && got != graphQLResponse {
			t.Fatalf("%q gave %q", other, got)
		}
		if plain, own = plain%1001, own%1001; plain == own || strings.ContainsAny(other, `,"`) {
			return
		}
		want := plainJSON
		if own > plain {
			want = graphQLResponse
		}
		a := fmt.Sprintf("Application/JSON; charset=utf-8 ; Q=%.3f ", float64(plain)/1000)
		b := fmt.Sprintf("%s;q=%.3f", graphQLResponse, float64(own)/1000)
		for _, accept := range [][]string{{a, b}, {b + " , image/" + other + "," + a}} {
			if got := negotiate(accept); got.single != want || got.events || got.parts != "" {
				t.Fatalf("%q gave %+v", accept, got)
			}
		}
	})
}
