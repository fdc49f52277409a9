package operation

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// Path is a place in a response: keys, and list positions in digits.
type Path []string

// AnyItem stands for every position in a list.
const AnyItem = "*"

// ParsePath reads what String writes.
func ParsePath(text string) Path {
	if text == "data" {
		return Path{}
	}
	return strings.Split(strings.TrimPrefix(text, "data."), ".")
}

func (p Path) String() string {
	if len(p) == 0 || p[0] == "data" {
		return strings.Join(append([]string{"data"}, p...), ".")
	}
	return strings.Join(p, ".")
}

// UnmarshalJSON reads the path of an error.
func (p *Path) UnmarshalJSON(text []byte) error {
	var steps []any
	if err := json.Unmarshal(text, &steps); err != nil {
		return fmt.Errorf("an error's path: %w", err)
	}
	for _, step := range steps {
		*p = append(*p, fmt.Sprint(step))
	}
	return nil
}

func isItem(step string) bool {
	_, err := strconv.ParseUint(step, 10, 31)
	return err == nil || step == AnyItem
}

// Child is p with one more step.
func (p Path) Child(step string) Path { return append(slices.Clip(p), step) }

// Keys is p without its list positions.
func (p Path) Keys() Path { return slices.DeleteFunc(slices.Clone(p), isItem) }

// General is p for every item of its lists.
func (p Path) General() Path {
	general := slices.Clone(p)
	for i, step := range p {
		if isItem(step) {
			general[i] = AnyItem
		}
	}
	return general
}

// Matches reports whether exact is among the places that p stands for.
func (p Path) Matches(exact Path) bool {
	return slices.EqualFunc(p, exact, func(a, b string) bool { return a == b || a == AnyItem && isItem(b) })
}
