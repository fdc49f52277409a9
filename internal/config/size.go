package config

import (
	"math"
	"strconv"
	"strings"
	"unicode"
)

// Size is a number of bytes, written as 1048576, 512KiB or 4MB.
type Size int

var sizeUnits = map[string]float64{
	"": 1, "b": 1,
	"kb": 1e3, "mb": 1e6, "gb": 1e9,
	"kib": 1 << 10, "mib": 1 << 20, "gib": 1 << 30,
}

func parseSize(text string) (Size, error) {
	digits := strings.TrimRightFunc(text, unicode.IsLetter)
	unit, known := sizeUnits[strings.ToLower(text[len(digits):])]
	number, err := parseFinite(strings.TrimSpace(digits))
	if err != nil || !known || math.Abs(number*unit) >= math.MaxInt {
		return 0, strconv.ErrSyntax
	}
	return Size(number * unit), nil
}
