package drill

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// path is a place in a response: keys, and list positions in digits.
type path []string

// anyItem stands for every position in a list.
const anyItem = "*"

// parsePath reads what String writes.
func parsePath(text string) path {
	if text == "data" {
		return path{}
	}
	return strings.Split(strings.TrimPrefix(text, "data."), ".")
}

func (p path) String() string {
	if len(p) == 0 || p[0] == "data" {
		return strings.Join(append([]string{"data"}, p...), ".")
	}
	return strings.Join(p, ".")
}

func (p *path) UnmarshalJSON(text []byte) error {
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
	return err == nil || step == anyItem
}

func (p path) child(step string) path { return append(slices.Clip(p), step) }

// keys is p without its list positions.
func (p path) keys() path { return slices.DeleteFunc(slices.Clone(p), isItem) }

// general is p for every item of its lists.
func (p path) general() path {
	general := slices.Clone(p)
	for i, step := range p {
		if isItem(step) {
			general[i] = anyItem
		}
	}
	return general
}

func (p path) matches(exact path) bool {
	return slices.EqualFunc(p, exact, func(a, b string) bool { return a == b || a == anyItem && isItem(b) })
}
