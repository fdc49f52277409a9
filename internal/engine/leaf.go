package engine

import (
	"math"
	"strconv"

	"github.com/breakwater-graphql/breakwater/internal/value"
)

// appendLeaf is result coercion. It converts only where nothing is lost.
func appendLeaf(out []byte, t *typeRef, v value.Value) ([]byte, bool) {
	kind := v.Kind()
	switch {
	case t.kind == kindCustomScalar, t.kind == kindBoolean && kind == value.Bool:
		return v.AppendJSON(out), true
	case (t.kind == kindString || t.kind == kindID) && kind == value.String, t.kind == kindString && kind == value.Number:
		return v.AppendString(out), true
	case t.kind == kindID && kind == value.Number:
		if quoted, ok := v.AppendInteger(append(out, '"')); ok {
			return append(quoted, '"'), true
		}
	case t.kind == kindInt:
		if n, ok := v.Int64(); ok && math.MinInt32 <= n && n <= math.MaxInt32 {
			return strconv.AppendInt(out, n, 10), true
		}
	case t.kind == kindFloat:
		return v.AppendNumber(out)
	case t.kind == kindEnum && kind == value.String:
		name, ok := t.named.enumNames[string(v.Text())]
		if !ok {
			name, ok = t.named.enumNames[string(v.ShortName())]
		}
		if ok {
			return append(append(append(out, '"'), name...), '"'), true
		}
	}
	return out, false
}

// describeMisfit never quotes the value, which the schema does not expose.
func describeMisfit(t *typeRef, v value.Value) string {
	switch {
	case t.kind == kindEnum && v.IsScalar():
		return "an unknown value"
	case v.Kind() == value.Number && (t.kind == kindInt || t.kind == kindID || t.kind == kindFloat):
		return "a number that does not fit"
	}
	return v.Kind().String()
}
