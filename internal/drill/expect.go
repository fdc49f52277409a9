package drill

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/breakwater-graphql/breakwater/internal/fault"
	"github.com/breakwater-graphql/breakwater/internal/operation"
	"github.com/breakwater-graphql/breakwater/internal/waterfall"
)

// judge holds a response to exactly what the scenario expects.
func (sc *scenario) judge(run *Run, r *response) {
	if r.unreadable == nil && !r.executed {
		run.add(refusal(sc.op, r))
		return
	}
	if run.checkContract(r); r.unreadable != nil {
		return
	}
	run.Values = countValues(r.data, nil)
	for i, f := range sc.faults {
		if !reached(r, f) {
			unmet(run, sc.faultSources[i], "the operation made no call for %s to strike", f)
		}
	}
	expect := sc.source.key("expect")
	sc.Expect.judgeNulls(run, r, expect.key("nulls"))
	sc.Expect.judgeCodes(run, r, expect.key("codes"))
	if limit := sc.Expect.Within; limit > 0 && r.took > limit {
		unmet(run, expect.key("within"), "the answer took %s, want at most %v", run.Took, limit)
	}
}

func unmet(run *Run, s source, format string, args ...any) {
	run.add(Finding{Kind: Unexpected, File: s.file, Line: s.node.Line, Message: fmt.Sprintf(format, args...)})
}

func reached(r *response, f fault.Fault) bool {
	return slices.ContainsFunc(r.calls, func(c waterfall.Call) bool { return c.Upstream == f.Target || c.Field == f.Target })
}

func (x expectation) judgeNulls(run *Run, r *response, nulls source) {
	for i, text := range x.Nulls {
		want, found, filled := operation.ParsePath(text), false, false
		walkData(r.data, nil, func(value any, at operation.Path) bool {
			if want.Matches(at) {
				found, filled = true, filled || value != nil
			}
			return len(at) < len(want)
		})
		switch {
		case filled:
			unmet(run, nulls.item(i), "%s has a value, want null", text)
		case !found:
			unmet(run, nulls.item(i), "the response has no %s, want null there", text)
		}
	}
	for _, e := range r.errors {
		if at, isNull := r.landing(e); isNull && !slices.ContainsFunc(x.Nulls, func(text string) bool { return operation.ParsePath(text).Matches(at) }) {
			unmet(run, nulls, "a failure left %s null, which is not among the expected nulls", at.General())
		}
	}
}

func (x expectation) judgeCodes(run *Run, r *response, codes source) {
	// The most exact path comes first, and so overrides one with a *.
	paths, met := slices.Sorted(maps.Keys(x.Codes)), map[string]bool{}
	slices.SortStableFunc(paths, func(a, b string) int {
		return strings.Count(a, operation.AnyItem) - strings.Count(b, operation.AnyItem)
	})
	for _, e := range r.errors {
		i := slices.IndexFunc(paths, func(text string) bool { return operation.ParsePath(text).Matches(e.Path) })
		if i < 0 {
			unmet(run, codes, "%s has the error %s, which is not among the expected codes", e.Path.General(), e.Extensions.Code)
			continue
		}
		text := paths[i]
		if met[text] = true; x.Codes[text] != e.Extensions.Code {
			unmet(run, codes.key(text), "%s has the code %s, want %s", text, e.Extensions.Code, x.Codes[text])
		}
	}
	for _, text := range paths {
		if !met[text] {
			unmet(run, codes.key(text), "%s has no error, want %s", text, x.Codes[text])
		}
	}
}
