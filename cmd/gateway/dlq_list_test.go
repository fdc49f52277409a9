package main

import (
	"strings"
	"testing"
)

func TestARecordsTextIsCutWholeAndCannotControlATerminal(t *testing.T) {
	for text, want := range map[string]string{
		"a\x1b[2J\nb":                  "a [2J b",
		"a" + strings.Repeat("é", 300): "a" + strings.Repeat("é", 199) + "…",
	} {
		if got := printable(text); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
