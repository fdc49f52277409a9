package value

import (
	"bytes"
	"math"
	"slices"
	"strconv"

	"github.com/go-faster/jx"
)

func (v Value) span() []byte {
	n := v.node()
	return v.doc.Bytes[n.a:n.b:n.b]
}

// Text returns a scalar as plain text: a string's characters, a number's
// digits, true or false. Other kinds give nil. The result must not be changed.
func (v Value) Text() []byte {
	switch v.form() {
	case formJSONString, formRawString, formNumberText:
		return v.storedText()
	default:
		return v.AppendText(nil)
	}
}

// storedText keeps Text and AppendText from calling each other, which would
// move every caller's buffer to the heap.
func (v Value) storedText() []byte {
	if v.node().flags&flagEscaped != 0 {
		return unescape(v.span())
	}
	return v.span()
}

// AppendText appends [Value.Text] to dst.
func (v Value) AppendText(dst []byte) []byte {
	switch v.form() {
	case formBool:
		return strconv.AppendBool(dst, v.IsTrue())
	case formInt:
		return strconv.AppendInt(dst, int64(v.node().bits()), 10)
	case formUint:
		return strconv.AppendUint(dst, v.node().bits(), 10)
	case formFloat32:
		return appendFloat(dst, math.Float64frombits(v.node().bits()), 32)
	case formFloat64:
		return appendFloat(dst, math.Float64frombits(v.node().bits()), 64)
	case formJSONString, formRawString, formNumberText:
		return append(dst, v.storedText()...)
	default:
		return dst
	}
}

// appendFloat uses an exponent where JavaScript does.
func appendFloat(dst []byte, f float64, bitSize int) []byte {
	format := byte('f')
	if abs := math.Abs(f); abs != 0 && (abs < 1e-6 || abs >= 1e21) {
		format = 'e'
	}
	return strconv.AppendFloat(dst, f, format, -1, bitSize)
}

// unescape decodes the inside of a JSON string that has been checked.
func unescape(inside []byte) []byte {
	quoted := make([]byte, 0, 2*len(inside)+2)
	quoted = append(append(append(quoted, '"'), inside...), '"')
	text, _ := jx.DecodeBytes(quoted).StrAppend(quoted[len(quoted):]) // the parser has accepted it
	return text
}

// ShortName returns a string without the type prefix given to [Doc.Enum].
func (v Value) ShortName() []byte {
	return v.Text()[v.node().aux:]
}

// AppendInteger appends the digits of a whole number, however it was written
// (7, 7.0, 0.7e1). For anything else it returns dst and false.
func (v Value) AppendInteger(dst []byte) ([]byte, bool) {
	switch v.form() {
	case formInt, formUint:
		return v.AppendText(dst), true
	case formNumberText:
		if v.node().flags&flagFraction == 0 && string(v.span()) != "-0" {
			return append(dst, v.span()...), true
		}
	case formFloat32, formFloat64:
	default:
		return dst, false
	}
	text := v.Text()
	whole, ok := AppendWhole(dst, text)
	if ok && bytes.ContainsAny(text, "eE") {
		// It was a float, which past 2^53 has made digits up.
		if n, err := strconv.ParseInt(string(whole[len(dst):]), 10, 64); err != nil || n > 1<<53 || n < -1<<53 {
			return dst, false
		}
	}
	return whole, ok
}

// AppendWhole appends, exactly, the digits of the whole number that text spells
// in JSON. For anything else it returns dst and false, as it does if an exponent
// would add more digits than 64 bits have.
func AppendWhole(dst, text []byte) ([]byte, bool) {
	switch end, fl := scanNumber(text, 0); {
	case end != len(text):
		return dst, false
	case fl == 0 && string(text) != "-0":
		return append(dst, text...), true
	}
	mantissa, isNegative := bytes.CutPrefix(text, []byte("-"))
	var exponent int64
	if e := bytes.IndexAny(mantissa, "eE"); e >= 0 {
		exponent, _ = strconv.ParseInt(string(mantissa[e+1:]), 10, 32) // out of range, it is the nearest
		mantissa = mantissa[:e]
	}
	whole, fraction, _ := bytes.Cut(mantissa, []byte("."))
	all := bytes.TrimLeft(slices.Concat(whole, fraction), "0")
	digits := bytes.TrimRight(all, "0")
	const maxExponent = 20
	switch shift := exponent - int64(len(fraction)); {
	case len(digits) == 0:
		return append(dst, '0'), true
	case shift > maxExponent || shift < int64(len(digits)-len(all)):
		return dst, false
	default:
		if isNegative {
			dst = append(dst, '-')
		}
		return append(append(dst, digits...), bytes.Repeat([]byte("0"), len(all)-len(digits)+int(shift))...), true
	}
}

// AppendKey appends a scalar as a join key, under which 1, 1.0 and "1" are one.
func (v Value) AppendKey(dst []byte) []byte {
	if key, ok := v.AppendInteger(dst); ok {
		return key
	}
	return v.AppendText(dst)
}

// Int64 returns the value of a whole number, or of a string that spells one.
func (v Value) Int64() (int64, bool) {
	if v.form() == formInt {
		return int64(v.node().bits()), true
	}
	var room [24]byte
	n, err := strconv.ParseInt(string(v.AppendKey(room[:0])), 10, 64)
	return n, err == nil
}

// AppendNumber appends, digit for digit, a number that a float64 can hold, or a
// string that spells one. For anything else it returns dst and false.
func (v Value) AppendNumber(dst []byte) ([]byte, bool) {
	switch v.form() {
	case formInt, formUint, formFloat32, formFloat64:
		return v.AppendText(dst), true
	case formNumberText, formJSONString, formRawString:
		text := v.Text()
		if end, _ := scanNumber(text, 0); end != len(text) {
			return dst, false
		}
		const surelyFinite = 300 // digits
		if len(text) > surelyFinite || bytes.ContainsAny(text, "eE") {
			if _, err := strconv.ParseFloat(string(text), 64); err != nil {
				return dst, false
			}
		}
		return append(dst, text...), true
	default:
		return dst, false
	}
}
