package importer

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// layout is the text of a YAML mapping, and where its parts lie.
type layout struct {
	lines   []string
	newline string
	// members are the top-level keys and their values, in turn.
	members []*yaml.Node
}

func newLayout(text string, document *yaml.Node) layout {
	l := layout{newline: "\n"}
	if strings.Contains(text, "\r\n") {
		l.newline = "\r\n"
	}
	if text != "" && !strings.HasSuffix(text, "\n") {
		text += l.newline
	}
	if l.lines = slices.Collect(strings.Lines(text)); len(document.Content) > 0 {
		l.members = document.Content[0].Content
	}
	return l
}

// insert returns the text with added at the end of the value of key.
func (l layout) insert(key string, added *yaml.Node) string {
	for i := 0; i < len(l.members); i += 2 {
		if l.members[i].Value != key {
			continue
		}
		switch v, end := l.members[i+1], l.end(i); {
		case v.Kind == yaml.ScalarNode && v.Tag == "!!null":
			l.insertBlock(end, 2, added)
		case v.Kind == yaml.ScalarNode || v.Style == yaml.FlowStyle:
			l.insertInFlow(v, end, added)
		case len(v.Content) > 0:
			line := l.lines[v.Content[0].Line-1]
			l.insertBlock(end, len(line)-len(strings.TrimLeft(line, " ")), added)
		}
		return strings.Join(l.lines, "")
	}
	if len(l.lines) > 0 {
		l.lines = append(l.lines, l.newline)
	}
	l.lines = append(l.lines, key+":"+l.newline)
	l.insertBlock(len(l.lines), 2, added)
	return strings.Join(l.lines, "")
}

// end returns the index of the line after a member. Blank lines and comments at
// the margin belong to what follows.
func (l layout) end(member int) int {
	end := len(l.lines)
	if member+2 < len(l.members) {
		end = l.members[member+2].Line - 1
	}
	for end > l.members[member].Line && (strings.TrimSpace(l.lines[end-1]) == "" || l.lines[end-1][0] == '#') {
		end--
	}
	return end
}

func (l *layout) insertBlock(at, indent int, added *yaml.Node) {
	var lines []string
	for line := range strings.Lines(encodeYAML(added, max(indent, 2))) {
		lines = append(lines, strings.Repeat(" ", indent)+strings.TrimSuffix(line, "\n")+l.newline)
	}
	l.lines = slices.Insert(l.lines, at, lines...)
}

// insertInFlow adds to a value in brackets or braces, and makes a list of a scalar.
func (l layout) insertInFlow(v *yaml.Node, end int, added *yaml.Node) {
	added.Style = yaml.FlowStyle
	flow := strings.TrimSpace(encodeYAML(added, 2))
	items := flow[1 : len(flow)-1]
	for i := end - 1; i >= v.Line-1; i-- {
		code, rest := cutComment(l.lines[i])
		switch {
		case code == "":
			continue
		case v.Kind == yaml.ScalarNode:
			start := len(string([]rune(l.lines[v.Line-1])[:v.Column-1]))
			scalar := code[min(start, len(code)):]
			if v.Style == 0 && strings.ContainsAny(scalar, "{}[],?") {
				scalar = "'" + strings.ReplaceAll(scalar, "'", "''") + "'"
			}
			l.lines[i] = code[:min(start, len(code))] + "[" + scalar + ", " + items + "]" + rest
		default:
			if len(v.Content) > 0 && !l.endsInComma(i, code) {
				items = ", " + items
			}
			l.lines[i] = code[:len(code)-1] + items + code[len(code)-1:] + rest
		}
		return
	}
}

// endsInComma reports whether a comma comes before the bracket that ends code, on line i.
func (l layout) endsInComma(i int, code string) bool {
	before := strings.TrimSpace(code[:len(code)-1])
	for ; before == "" && i > 0; i-- {
		before, _ = cutComment(l.lines[i-1])
	}
	return strings.HasSuffix(before, ",")
}

// cutComment splits a line after its last character that is neither space nor comment.
func cutComment(line string) (code, rest string) {
	code, _, _ = strings.Cut(" "+line, " #")
	code = strings.TrimRight(strings.TrimPrefix(code, " "), " \t\r\n")
	return code, line[len(code):]
}
