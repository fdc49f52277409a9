package config

import (
	"fmt"
	"math"
	"net/url"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/breakwater-graphql/breakwater/internal/problem"
)

// setScalar parses text as the type of target, which it leaves alone on an
// error. Errors quote written, the text before its variables were expanded.
func setScalar(target reflect.Value, text, written string, tag reflect.StructTag) error {
	var (
		value any
		err   error
		want  string
	)
	switch kind := target.Kind(); {
	case target.Type() == reflect.TypeFor[*url.URL]():
		if value, err = parseURL(text); err != nil {
			return err
		}
	case target.Type() == reflect.TypeFor[time.Duration]():
		value, err = time.ParseDuration(text)
		want = "a duration; write it with a unit, like 800ms or 3s"
	case target.Type() == reflect.TypeFor[Size]():
		value, err = parseSize(text)
		want = "a size; write it like 1048576, 512KiB or 4MB"
	case kind == reflect.Int:
		value, err = strconv.Atoi(text)
		want = "a whole number; write it in digits"
	case kind == reflect.Float64:
		value, err = parseFinite(text)
		want = "a number; write it like 0.5"
	case kind == reflect.Bool:
		value, err = strconv.ParseBool(text)
		want = "a boolean; write true or false"
	case kind == reflect.String:
		if choices := strings.Fields(tag.Get("choices")); len(choices) > 0 && !slices.Contains(choices, text) {
			return fmt.Errorf("%q is not a choice; %s", written, problem.Suggest(text, choices))
		}
		value = text
	default:
		panic("config: no decoder for " + target.Type().String())
	}
	if err != nil {
		return fmt.Errorf("%q is not %s", written, want)
	}

	parsed := reflect.ValueOf(value).Convert(target.Type())
	if parsed.CanInt() || parsed.CanFloat() {
		switch number := parsed.Convert(reflect.TypeFor[float64]()).Float(); {
		case number <= 0 && tag.Get("zero") != "ok":
			return fmt.Errorf("%q is too small; use a value above zero", written)
		case number < 0:
			return fmt.Errorf("%q is negative; use zero or more", written)
		}
	}
	target.Set(parsed)
	return nil
}

func parseFinite(text string) (float64, error) {
	number, err := strconv.ParseFloat(text, 64)
	if math.IsNaN(number) || math.IsInf(number, 0) {
		return 0, strconv.ErrRange
	}
	return number, err
}
