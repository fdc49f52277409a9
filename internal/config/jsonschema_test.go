package config

import (
	"flag"
	"os"
	"strconv"
	"strings"
	"testing"
)

var update = flag.Bool("update", false, "rewrite the committed JSON Schema")

func TestJSONSchemaIsFresh(t *testing.T) {
	const file = "../../docs/gateway.schema.json"
	want := JSONSchema()
	if *update {
		if err := os.WriteFile(file, []byte(want), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if got, err := os.ReadFile(file); err != nil || strings.ReplaceAll(string(got), "\r\n", "\n") != want {
		t.Error("docs/gateway.schema.json is stale; run: go test ./internal/config -run JSONSchema -update")
	}
	for name, text := range descriptions {
		if !strings.Contains(want, strconv.Quote(text)) {
			t.Errorf("%s has a description, but is not a key", name)
		}
	}
}
