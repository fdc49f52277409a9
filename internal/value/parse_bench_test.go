package value_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/breakwater-graphql/breakwater/internal/value"
)

func BenchmarkParseJSON(b *testing.B) {
	var members []string
	for i := range 20 {
		members = append(members, fmt.Sprintf(`"count%d":%d,"label%[1]d":"value number %[1]d","isSet%[1]d":true`, i, 37*i))
	}
	for name, object := range map[string]string{
		"many members": "{" + strings.Join(members, ",") + "}",
		"long text":    `{"id":1,"body":"` + strings.Repeat(`forty or so characters of ordinary text\n`, 6) + `"}`,
		"indented":     "{\n    " + strings.ReplaceAll(strings.Join(members, ",\n    "), `":`, `": `) + "\n  }",
	} {
		b.Run(name, func(b *testing.B) {
			text, doc := "["+strings.Repeat(object+",", 99)+object+"]", value.NewDoc()
			b.SetBytes(int64(len(text)))
			for b.Loop() {
				doc.Reset()
				if _, err := doc.AddJSON(text); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
