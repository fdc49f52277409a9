package importer

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/breakwater-graphql/breakwater/internal/importer/model"
	"github.com/breakwater-graphql/breakwater/internal/problem"
)

// Selection chooses operations by patterns, in which * stands for any text. With
// no Services and no Operations it chooses all. Exclude takes either kind of name.
type Selection struct{ Services, Operations, Exclude []string }

// apply returns the operations to import, and a note for each that was wanted
// and is not among them.
func (s Selection) apply(all []*model.Operation, bound map[call]string) ([]*model.Operation, []model.Note, error) {
	services := func(o *model.Operation) []string { return o.Services }
	names := func(o *model.Operation) []string { return slices.Concat([]string{o.ID, o.Names[0]}, o.Aliases) }
	byService, serviceErr := match("--service", s.Services, all, services)
	byName, nameErr := match("--operation", s.Operations, all, names)
	excluded, excludeErr := match("--exclude", s.Exclude, all, func(o *model.Operation) []string { return append(names(o), o.Services...) })
	if err := errors.Join(serviceErr, nameErr, excludeErr); err != nil {
		return nil, nil, err
	}

	var chosen []*model.Operation
	var notes []model.Note
	for _, o := range all {
		asked, reason := byService[o] || byName[o], o.Omitted
		switch {
		case excluded[o] || !asked && len(s.Services)+len(s.Operations) > 0:
			continue
		case reason != "":
		case o.Incidental != "" && !asked:
			reason = o.Incidental + "; to have it, name it with --service or --operation"
		case bound[callTo(o)] != "":
			reason = "the project has it as " + bound[callTo(o)]
		default:
			chosen = append(chosen, o)
			continue
		}
		notes = append(notes, model.Note{Subject: o.ID, Reason: "left out, since " + reason})
	}
	if len(chosen) == 0 {
		lines := []string{"found no operation to import"}
		for _, note := range notes {
			lines = append(lines, note.String())
		}
		return nil, nil, errors.New(strings.Join(lines, "\n  "))
	}
	return chosen, notes, nil
}

// match refuses a pattern that matches nothing, which is likely a slip.
func match(flag string, patterns []string, all []*model.Operation, names func(*model.Operation) []string) (map[*model.Operation]bool, error) {
	matched := map[*model.Operation]bool{}
	for _, pattern := range patterns {
		expression, err := regexp.Compile("^" + strings.ReplaceAll(regexp.QuoteMeta(pattern), `\*`, ".*") + "$")
		if err != nil {
			return nil, fmt.Errorf("%s: %w", flag, err)
		}
		var known []string
		for _, o := range all {
			if known = append(known, names(o)...); slices.ContainsFunc(names(o), expression.MatchString) {
				matched[o] = true
			}
		}
		if !slices.ContainsFunc(known, expression.MatchString) {
			return nil, fmt.Errorf("%s %q matches nothing; %s", flag, pattern, problem.Suggest(pattern, slices.Compact(slices.Sorted(slices.Values(known)))))
		}
	}
	return matched, nil
}
