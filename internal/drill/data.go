package drill

import (
	"maps"
	"slices"
	"strconv"

	"github.com/breakwater-graphql/breakwater/internal/operation"
)

// walkData visits a decoded JSON value and what it holds, as far as enter lets it.
func walkData(value any, at operation.Path, enter func(value any, at operation.Path) bool) {
	if !enter(value, at) {
		return
	}
	switch value := value.(type) {
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			walkData(value[key], at.Child(key), enter)
		}
	case []any:
		for i, item := range value {
			walkData(item, at.Child(strconv.Itoa(i)), enter)
		}
	}
}

// follow goes down p until it meets a null or ends, and returns what it found
// and where. ok is false if data has no such place.
func follow(data any, p operation.Path) (value any, at operation.Path, ok bool) {
	for depth, step := range p {
		switch parent := data.(type) {
		case nil:
			return nil, p[:depth], true
		case map[string]any:
			data, ok = parent[step]
		case []any:
			i, err := strconv.Atoi(step)
			if ok = err == nil && 0 <= i && i < len(parent); ok {
				data = parent[i]
			}
		default:
			ok = false
		}
		if !ok {
			return nil, nil, false
		}
	}
	return data, p, true
}

// isValue is true for a scalar, and for an empty list, which is an answer too.
func isValue(value any, at operation.Path) bool {
	switch value := value.(type) {
	case nil, map[string]any:
		return false
	case []any:
		return len(value) == 0
	}
	return at[len(at)-1] != "__typename"
}

func countValues(data any, at operation.Path) (count int) {
	walkData(data, at, func(value any, at operation.Path) bool {
		if isValue(value, at) {
			count++
		}
		return true
	})
	return count
}

// baseline is an operation's healthy response. Its sets go by keys alone, so that
// neither a value nor a list's order or length need be the same in the next run.
type baseline struct {
	*response
	values int
	// filled holds the places that had something in them, answered those that
	// had a value, and vacant those that were null at least once.
	filled, answered, vacant map[string]bool
}

func newBaseline(r *response) *baseline {
	b := &baseline{response: r, filled: map[string]bool{}, answered: map[string]bool{}, vacant: map[string]bool{}}
	walkData(r.data, nil, func(value any, at operation.Path) bool {
		key := at.Keys().String()
		if value == nil {
			b.vacant[key] = true
		} else {
			b.filled[key] = true
		}
		if isValue(value, at) {
			b.answered[key] = true
			b.values++
		}
		return true
	})
	return b
}

// had reports whether the healthy run failed at the same field as e.
func (b *baseline) had(e entry) bool {
	return slices.ContainsFunc(b.errors, func(old entry) bool { return slices.Equal(old.Path.Keys(), e.Path.Keys()) })
}
