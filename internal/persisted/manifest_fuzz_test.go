package persisted

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"
)

// FuzzParseManifest finds a document by its id and by its hash, in either format.
func FuzzParseManifest(f *testing.F) {
	f.Add("sha256:1", "{a}")
	f.Add("operations", "query A { é }\n")
	f.Add("", " ")
	f.Fuzz(func(t *testing.T, id, document string) {
		if !utf8.ValidString(id) || !utf8.ValidString(document) {
			return
		}
		for _, manifest := range []any{
			map[string]string{id: document},
			map[string]any{"version": 1, "operations": []map[string]string{{"id": id, "body": document}}},
		} {
			text, _ := json.Marshal(manifest) // Strings always encode.
			m, err := ParseManifest(text)
			if isEmpty := strings.TrimSpace(document) == ""; isEmpty != (err != nil) {
				t.Fatalf("%s gave %v", text, err)
			}
			if err == nil && (m.Documents()[id] != document || !m.texts[document] || m.byID[bareID(id)] != document || m.byID[fmt.Sprintf("%x", sha256.Sum256([]byte(document)))] != document) {
				t.Fatalf("%s gave %v", text, m)
			}
		}
	})
}
