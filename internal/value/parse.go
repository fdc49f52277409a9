package value

import (
	"bytes"
	"errors"
	"fmt"
	"unicode/utf8"
)

// maxDepth bounds the recursion of everything that walks a parsed value.
const maxDepth = 1000

var errTooDeep = errors.New("JSON is nested too deeply")

// ParseJSON checks and indexes d.Bytes in one pass, and sets d.Root. Bytes of a
// string that are not UTF-8 become U+FFFD.
func (d *Doc) ParseJSON() (err error) {
	start := len(d.Bytes) - len(bytes.TrimPrefix(d.Bytes, []byte("\uFEFF")))
	d.Root, err = d.parseFrom(start)
	return err
}

// AddJSON copies text into d and parses it.
func (d *Doc) AddJSON(text string) (Value, error) {
	start := len(d.Bytes)
	d.Bytes = append(d.Bytes, text...)
	return d.parseFrom(start)
}

func (d *Doc) parseFrom(start int) (Value, error) {
	p := parser{doc: d, text: d.Bytes}
	root := uint32(len(d.nodes))
	end := p.value(start, 0, 0)
	if end >= 0 {
		if end = p.skipSpace(end); end == len(p.text) {
			return Value{d, root}, nil
		}
		p.fail(end)
	}
	switch {
	case p.depth > maxDepth:
		return Value{}, errTooDeep
	case p.failedAt >= len(p.text):
		return Value{}, errors.New("JSON ends too early")
	default:
		return Value{}, fmt.Errorf("JSON is malformed at byte %d", p.failedAt-start+1)
	}
}

// parser's methods take the offset to read at, and return the offset after
// what they read, or -1.
type parser struct {
	doc      *Doc
	text     []byte
	depth    int
	failedAt int
}

func (p *parser) fail(i int) int {
	p.failedAt = i
	return -1
}

func (p *parser) skipSpace(i int) int {
	for i < len(p.text) && p.text[i] <= ' ' && (p.text[i] == ' ' || p.text[i] == '\n' || p.text[i] == '\r' || p.text[i] == '\t') {
		i++
	}
	return i
}

// peek returns 0, which is valid nowhere, at the end of the text.
func (p *parser) peek(i int) byte {
	if i < len(p.text) {
		return p.text[i]
	}
	return 0
}

// value adds the node of the value at i, and then those of its children.
func (p *parser) value(i int, key, keyLen uint32) int {
	i = p.skipSpace(i)
	p.doc.nodes = append(p.doc.nodes, node{key: key, keyLen: keyLen, flags: flagLinked})
	self := uint32(len(p.doc.nodes) - 1)
	n := &p.doc.nodes[self]
	switch p.peek(i) {
	case '"':
		n.form = formJSONString
		return p.string(i+1, n)
	case '{':
		n.form = formObject
		return p.children(i+1, self, '}')
	case '[':
		n.form = formList
		return p.children(i+1, self, ']')
	case 't':
		n.form, n.a = formBool, 1
		return p.literal(i, "true")
	case 'f':
		n.form = formBool
		return p.literal(i, "false")
	case 'n':
		n.form = formNull
		return p.literal(i, "null")
	}
	end, fl := scanNumber(p.text, i)
	if end < 0 {
		return p.fail(i)
	}
	n.form, n.a, n.b = formNumberText, uint32(i), uint32(end)
	n.flags |= fl
	return end
}

func (p *parser) literal(i int, word string) int {
	if end := i + len(word); end <= len(p.text) && string(p.text[i:end]) == word {
		return end
	}
	return p.fail(i)
}

func (p *parser) children(i int, parent uint32, closer byte) int {
	if i = p.skipSpace(i); p.peek(i) == closer {
		return i + 1
	}
	if p.depth++; p.depth > maxDepth {
		return p.fail(i)
	}
	p.doc.nodes[parent].a = parent + 1
	for {
		var key node
		if closer == '}' {
			if i = p.key(i, &key); i < 0 {
				return i
			}
		}
		child := uint32(len(p.doc.nodes))
		if i = p.value(i, key.a, key.b-key.a); i < 0 {
			return i
		}
		switch i = p.skipSpace(i); p.peek(i) {
		case ',':
			p.doc.nodes[child].next = uint32(len(p.doc.nodes))
			i++
		case closer:
			p.doc.nodes[parent].b = child
			p.depth--
			return i + 1
		default:
			return p.fail(i)
		}
	}
}

// key reads a key and its colon, and leaves the span of its plain text in n.
func (p *parser) key(i int, n *node) int {
	if i = p.skipSpace(i); p.peek(i) != '"' {
		return p.fail(i)
	}
	if i = p.string(i+1, n); i < 0 {
		return i
	}
	if n.flags&flagEscaped != 0 {
		p.relocate(n, unescape(p.doc.Bytes[n.a:n.b]))
	}
	if i = p.skipSpace(i); p.peek(i) != ':' {
		return p.fail(i)
	}
	return i + 1
}

// string reads from just after an opening quote, and leaves the span in n.
func (p *parser) string(start int, n *node) int {
	var seen uint64
	for i := start; ; {
		end, more := scanPlain(p.text, i)
		seen |= more
		switch p.peek(end) {
		case '"':
			n.a, n.b = uint32(start), uint32(end)
			if seen&highBits != 0 && !utf8.Valid(p.text[start:end]) {
				p.relocate(n, []byte(string([]rune(string(p.text[start:end])))))
			}
			return end + 1
		case '\\':
			n.flags |= flagEscaped
			if i = p.escape(end + 1); i < 0 {
				return i
			}
		default:
			return p.fail(end)
		}
	}
}

// relocate points n at text, which is kept after the document.
func (p *parser) relocate(n *node, text []byte) {
	n.a = uint32(len(p.doc.Bytes))
	p.doc.Bytes = append(p.doc.Bytes, text...)
	n.b = uint32(len(p.doc.Bytes))
}

func (p *parser) escape(i int) int {
	switch p.peek(i) {
	case '"', '\\', '/', 'b', 'f', 'n', 'r', 't':
		return i + 1
	case 'u':
		for digit := i + 1; digit <= i+4; digit++ {
			if c := p.peek(digit); !isDigit(c) && (c|0x20 < 'a' || c|0x20 > 'f') {
				return p.fail(digit)
			}
		}
		return i + 5
	}
	return p.fail(i)
}

// scanNumber returns the end of the JSON number at text[i], or -1.
func scanNumber(text []byte, i int) (int, flags) {
	var fl flags
	if i < len(text) && text[i] == '-' {
		i++
	}
	if i < len(text) && text[i] == '0' {
		i++
	} else if i = scanDigits(text, i); i < 0 {
		return i, fl
	}
	if i < len(text) && text[i] == '.' {
		fl = flagFraction
		if i = scanDigits(text, i+1); i < 0 {
			return i, fl
		}
	}
	if i < len(text) && text[i]|0x20 == 'e' {
		fl = flagFraction
		if i++; i < len(text) && (text[i] == '+' || text[i] == '-') {
			i++
		}
		i = scanDigits(text, i)
	}
	return i, fl
}

// scanDigits returns the end of one or more digits, or -1.
func scanDigits(text []byte, start int) int {
	i := start
	for i < len(text) && isDigit(text[i]) {
		i++
	}
	if i == start {
		return -1
	}
	return i
}
