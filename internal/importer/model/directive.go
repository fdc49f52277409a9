package model

import (
	"encoding/json"
	"strings"
)

// Directive is one of the gateway's directives.
type Directive struct {
	Name      string
	Arguments []Entry
}

// Entry is an argument of a directive, or a member of an object in one.
type Entry struct {
	Name string
	// Value is SDL, from [Quote], [ObjectValue] or [ListValue].
	Value string
}

// Argument returns the value of an argument, or "".
func (d *Directive) Argument(name string) string {
	for _, argument := range d.Arguments {
		if argument.Name == name {
			return argument.Value
		}
	}
	return ""
}

// From returns the directive that says where a field lies in its parent.
func From(path string) *Directive { return &Directive{"from", []Entry{{"path", Quote(path)}}} }

// Quote returns a string in SDL, whose escapes are JSON's.
func Quote(text string) string {
	var quoted strings.Builder
	encoder := json.NewEncoder(&quoted)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(text) // A string always encodes.
	return strings.TrimSuffix(quoted.String(), "\n")
}

// ObjectValue returns an object in SDL.
func ObjectValue(entries ...Entry) string { return enclose("{", entryTexts(entries), "}") }

// ListValue returns a list in SDL.
func ListValue(items ...string) string { return enclose("[", items, "]") }

func (d *Directive) String() string {
	if len(d.Arguments) == 0 {
		return "@" + d.Name
	}
	return enclose("@"+d.Name+"(", entryTexts(d.Arguments), ")")
}

func entryTexts(entries []Entry) []string {
	texts := make([]string, len(entries))
	for i, entry := range entries {
		texts[i] = entry.Name + ": " + entry.Value
	}
	return texts
}

const lineWidth = 100

// enclose puts items on one line if they fit, and otherwise each on its own.
func enclose(opening string, items []string, closing string) string {
	if line := opening + strings.Join(items, ", ") + closing; len(line) <= lineWidth && !strings.Contains(line, "\n") {
		return line
	}
	return block(opening, items, closing)
}

func block(opening string, items []string, closing string) string {
	return opening + "\n" + indent(strings.Join(items, "\n")) + "\n" + closing
}

func indent(text string) string {
	var out strings.Builder
	for line := range strings.Lines(text) {
		if line != "\n" {
			out.WriteString("  ")
		}
		out.WriteString(line)
	}
	return out.String()
}
