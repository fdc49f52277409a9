package protobuf

import (
	"math"
	"strconv"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/breakwater-graphql/breakwater/internal/value"
)

// readNumeric adds the number, boolean or enum value that bits encode.
func (f *field) readNumeric(doc *value.Doc, bits uint64) value.Value {
	switch f.kind {
	case protoreflect.Int32Kind, protoreflect.Sfixed32Kind:
		return doc.Int(int64(int32(bits)))
	case protoreflect.Sint32Kind:
		return doc.Int(protowire.DecodeZigZag(bits & math.MaxUint32))
	case protoreflect.Uint32Kind, protoreflect.Fixed32Kind:
		return doc.Int(int64(uint32(bits)))
	case protoreflect.Int64Kind, protoreflect.Sfixed64Kind:
		return doc.QuotedInt(int64(bits))
	case protoreflect.Sint64Kind:
		return doc.QuotedInt(protowire.DecodeZigZag(bits))
	case protoreflect.Uint64Kind, protoreflect.Fixed64Kind:
		return doc.QuotedUint(bits)
	case protoreflect.FloatKind:
		return readFloat(doc, float64(math.Float32frombits(uint32(bits))), 32)
	case protoreflect.DoubleKind:
		return readFloat(doc, math.Float64frombits(bits), 64)
	case protoreflect.EnumKind:
		return f.enum.read(doc, int32(bits))
	default:
		return doc.Bool(bits != 0)
	}
}

func readFloat(doc *value.Doc, f float64, bitSize int) value.Value {
	switch {
	case math.IsNaN(f):
		return doc.String("NaN")
	case math.IsInf(f, 1):
		return doc.String("Infinity")
	case math.IsInf(f, -1):
		return doc.String("-Infinity")
	}
	return doc.Float(f, bitSize)
}

// numericBits is the inverse of readNumeric.
func (f *field) numericBits(v value.Value) (uint64, *FieldError) {
	const (
		int32Range = "must be a whole number from -2147483648 to 2147483647"
		int64Range = "must be a whole number from -9223372036854775808 to 9223372036854775807"
	)
	switch f.kind {
	case protoreflect.Int32Kind, protoreflect.Sfixed32Kind:
		n, ok := parseSigned(v, 32)
		return uint64(n), unless(ok, int32Range)
	case protoreflect.Sint32Kind:
		n, ok := parseSigned(v, 32)
		return protowire.EncodeZigZag(n), unless(ok, int32Range)
	case protoreflect.Uint32Kind, protoreflect.Fixed32Kind:
		n, ok := parseUnsigned(v, 32)
		return n, unless(ok, "must be a whole number from 0 to 4294967295")
	case protoreflect.Int64Kind, protoreflect.Sfixed64Kind:
		n, ok := parseSigned(v, 64)
		return uint64(n), unless(ok, int64Range)
	case protoreflect.Sint64Kind:
		n, ok := parseSigned(v, 64)
		return protowire.EncodeZigZag(n), unless(ok, int64Range)
	case protoreflect.Uint64Kind, protoreflect.Fixed64Kind:
		n, ok := parseUnsigned(v, 64)
		return n, unless(ok, "must be a whole number from 0 to 18446744073709551615")
	case protoreflect.FloatKind:
		n, ok := parseFloat(v, 32)
		return uint64(math.Float32bits(float32(n))), unless(ok, "must be a number from -3.4e38 to 3.4e38")
	case protoreflect.DoubleKind:
		n, ok := parseFloat(v, 64)
		return math.Float64bits(n), unless(ok, "must be a number")
	case protoreflect.EnumKind:
		n, ok := f.enum.number(v)
		return uint64(n), unless(ok, "is not one of the allowed values")
	default:
		// A header, or a map's key, can only be a string.
		var room [len("false")]byte
		text := v.AppendText(room[:0])
		if string(text) == "true" {
			return 1, nil
		}
		return 0, unless(string(text) == "false", "must be true or false")
	}
}

// numberRoom holds the text of any ordinary number without allocating.
const numberRoom = 32

func parseSigned(v value.Value, bitSize int) (int64, bool) {
	var room [numberRoom]byte
	n, err := strconv.ParseInt(string(appendDigits(room[:0], v)), 10, bitSize)
	return n, err == nil
}

func parseUnsigned(v value.Value, bitSize int) (uint64, bool) {
	var room [numberRoom]byte
	n, err := strconv.ParseUint(string(appendDigits(room[:0], v)), 10, bitSize)
	return n, err == nil
}

// appendDigits appends nothing unless v is a whole number, or a string that has one as JSON would.
func appendDigits(dst []byte, v value.Value) []byte {
	var room [numberRoom]byte
	digits, _ := value.AppendWhole(dst, v.AppendText(room[:0]))
	return digits
}

func parseFloat(v value.Value, bitSize int) (float64, bool) {
	var room [numberRoom]byte
	if text, ok := v.AppendNumber(room[:0]); ok {
		f, err := strconv.ParseFloat(string(text), bitSize)
		return f, err == nil
	}
	switch string(v.Text()) {
	case "NaN":
		return math.NaN(), true
	case "Infinity":
		return math.Inf(1), true
	case "-Infinity":
		return math.Inf(-1), true
	}
	return 0, false
}
