// Package problem collects what is wrong with a user's files, so that one run
// reports all of it.
package problem

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// Position is a place in a file. Line and Column start at 1; 0 is unknown.
type Position struct {
	File         string
	Line, Column int
}

func (p Position) String() string {
	switch {
	case p.Line == 0:
		return p.File
	case p.Column == 0:
		return fmt.Sprintf("%s:%d", p.File, p.Line)
	}
	return fmt.Sprintf("%s:%d:%d", p.File, p.Line, p.Column)
}

// Problem is one fault. Its message ends with the likely fix.
type Problem struct {
	At      Position
	Message string
}

// List is an error that holds every problem found.
type List []Problem //nolint:errname // reads as problem.List

// Addf records a problem, unless the list already has it.
func (l *List) Addf(at Position, format string, args ...any) {
	if p := (Problem{at, fmt.Sprintf(format, args...)}); !slices.Contains(*l, p) {
		*l = append(*l, p)
	}
}

// Err returns the list as an error, or nil if it is empty.
func (l *List) Err() error {
	if len(*l) == 0 {
		return nil
	}
	return *l
}

// Error gives one problem on each line, in the order of the files.
func (l List) Error() string {
	sorted := slices.SortedStableFunc(slices.Values(l), func(a, b Problem) int {
		return cmp.Or(cmp.Compare(a.At.File, b.At.File), cmp.Compare(a.At.Line, b.At.Line))
	})
	lines := make([]string, len(sorted))
	for i, p := range sorted {
		lines[i] = fmt.Sprintf("%s: %s", p.At, p.Message)
	}
	return strings.Join(lines, "\n")
}

// Suggest words the likely fix for a name that is not among choices: the
// nearest choice if one is near, and otherwise the choices themselves.
func Suggest(name string, choices []string) string {
	if len(choices) == 0 {
		return "there are none"
	}
	choices = slices.Sorted(slices.Values(choices))
	distance := func(choice string) int {
		return levenshtein.ComputeDistance(strings.ToLower(name), strings.ToLower(choice))
	}
	nearest := slices.MinFunc(choices, func(a, b string) int { return distance(a) - distance(b) })
	if distance(nearest) <= min(1+len(name)/4, 4) {
		return fmt.Sprintf("did you mean %q?", nearest)
	}
	const most = 20
	if len(choices) > most {
		return fmt.Sprintf("choose from %s and %d more", strings.Join(choices[:most], ", "), len(choices)-most)
	}
	return "choose from " + strings.Join(choices, ", ")
}
