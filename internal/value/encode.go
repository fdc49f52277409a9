package value

import (
	"encoding/binary"
	"math/bits"
)

// AppendJSON appends v as compact JSON. Absent is written as null.
func (v Value) AppendJSON(dst []byte) []byte {
	switch v.form() {
	case formAbsent, formNull:
		return append(dst, "null"...)
	case formJSONString, formRawString:
		return v.AppendString(dst)
	case formList:
		dst = append(dst, '[')
		for i := v.node().a; i != 0; i = v.doc.nodes[i].next {
			dst = append(v.doc.at(i).AppendJSON(dst), ',')
		}
		return Close(dst, ']')
	case formObject, formRecord:
		dst = append(dst, '{')
		for i := v.node().a; i != 0; i = v.doc.nodes[i].next {
			dst = append(AppendQuoted(dst, v.keyOf(i)), ':')
			dst = append(v.doc.at(i).AppendJSON(dst), ',')
		}
		return Close(dst, '}')
	default:
		if v.node().flags&flagQuoted != 0 {
			return v.AppendString(dst)
		}
		return v.AppendText(dst)
	}
}

// Close ends a JSON list or object in which a comma follows every item.
func Close(dst []byte, bracket byte) []byte {
	if dst[len(dst)-1] == ',' {
		dst = dst[:len(dst)-1]
	}
	return append(dst, bracket)
}

// String returns v as JSON.
func (v Value) String() string { return string(v.AppendJSON(nil)) }

// MarshalJSON implements json.Marshaler.
func (v Value) MarshalJSON() ([]byte, error) { return v.AppendJSON(nil), nil }

// AppendString appends a scalar's text as a JSON string.
func (v Value) AppendString(dst []byte) []byte {
	switch v.form() {
	case formJSONString:
		return append(append(append(dst, '"'), v.span()...), '"')
	case formRawString:
		return AppendQuoted(dst, v.span())
	default:
		return append(v.AppendText(append(dst, '"')), '"')
	}
}

// AppendQuoted appends text, which must be valid UTF-8, as a JSON string.
func AppendQuoted(dst, text []byte) []byte {
	dst = append(dst, '"')
	for {
		end, _ := scanPlain(text, 0)
		dst = append(dst, text[:end]...)
		if end == len(text) {
			return append(dst, '"')
		}
		const hex = "0123456789abcdef"
		switch c := text[end]; c {
		case '"', '\\':
			dst = append(dst, '\\', c)
		case '\n':
			dst = append(dst, '\\', 'n')
		case '\r':
			dst = append(dst, '\\', 'r')
		case '\t':
			dst = append(dst, '\\', 't')
		default:
			dst = append(dst, '\\', 'u', '0', '0', hex[c>>4], hex[c&0xf])
		}
		text = text[end+1:]
	}
}

const (
	eachByte = 0x0101010101010101
	highBits = 0x8080808080808080
)

// scanPlain finds the first quote, backslash or control character at or after
// text[i], eight bytes at a time. It returns len(text) if there is none. If
// seen has none of highBits, everything that it passed was ASCII.
func scanPlain(text []byte, i int) (end int, seen uint64) {
	for ; i+8 <= len(text); i += 8 {
		word := binary.LittleEndian.Uint64(text[i:])
		// A subtraction borrows, and so sets the high bit, only in a byte that
		// is smaller. Flipping bit 1 puts the quote just above the controls.
		control := (word ^ eachByte*0x02) - eachByte*0x21
		backslash := (word ^ eachByte*'\\') - eachByte
		seen |= word
		if found := (control | backslash) &^ word & highBits; found != 0 {
			return i + bits.TrailingZeros64(found)/8, seen
		}
	}
	for ; i < len(text) && text[i] >= ' ' && text[i] != '"' && text[i] != '\\'; i++ {
		seen |= uint64(text[i])
	}
	return i, seen
}
