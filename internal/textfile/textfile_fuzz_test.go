package textfile_test

import (
	"regexp"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/breakwater-graphql/breakwater/internal/problem"
	"github.com/breakwater-graphql/breakwater/internal/textfile"
)

// FuzzDecode saves one text as several editors would.
func FuzzDecode(f *testing.F) {
	for _, seed := range []string{"", "a", "a: é\r\nb: 😀\rc\n", strings.Repeat("日", 2000)} {
		f.Add(seed)
	}
	lineEnd := regexp.MustCompile(`\r\n?`)
	f.Fuzz(func(t *testing.T, text string) {
		text = strings.TrimLeft(strings.ToValidUTF8(text, ""), "\ufeff")
		wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
		if err != nil {
			t.Fatal(err)
		}
		for _, content := range []string{text, "\ufeff" + text, wide} {
			var problems problem.List
			if got, ok := textfile.Decode("f", []byte(content), &problems); !ok || got != lineEnd.ReplaceAllString(text, "\n") {
				t.Fatalf("%q was read as %q, %v", content, got, problems)
			}
		}
	})
}
