package drill

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"
)

const (
	skippedMutation     = "skipped: a mutation runs only with --mutations"
	skippedSubscription = "skipped: a subscription is never drilled"
)

// WriteTable writes the report for a person, and ends with the verdict.
func (r *Report) WriteTable(w io.Writer) error {
	var out bytes.Buffer
	r.writeOperations(&out)
	r.writeScenarios(&out)
	r.writeRealErrors(&out)
	r.writeFindings(&out)
	switch {
	case r.Runs == 0:
		fmt.Fprintln(&out, "FAIL: nothing ran, since there are only mutations.")
	case r.Passed:
		fmt.Fprintf(&out, "PASS: %s in %s, with no finding.\n", plural(r.Runs, "run"), r.Took)
	default:
		fmt.Fprintf(&out, "FAIL: %d of %s, in %s.\n", r.FailedRuns, plural(r.Runs, "run"), r.Took)
	}
	_, err := out.WriteTo(w)
	return err
}

func writeRows(out *bytes.Buffer, rows [][]string) {
	table := tabwriter.NewWriter(out, 0, 0, 3, ' ', 0)
	for _, row := range rows {
		fmt.Fprintln(table, strings.Join(row, "\t"))
	}
	_ = table.Flush() // a buffer takes all
	out.WriteByte('\n')
}

func (r *Report) writeOperations(out *bytes.Buffer) {
	rows := [][]string{append([]string{"OPERATION", "healthy"}, r.Upstreams...)}
	var skipped, subscriptions []string
	for _, op := range r.Operations {
		if op.isSubscription {
			subscriptions = append(subscriptions, op.Name)
			continue
		}
		if op.Skipped {
			skipped = append(skipped, op.Name)
			continue
		}
		row := []string{op.Name, healthyCell(op.Healthy)}
		for _, u := range op.Upstreams {
			row = append(row, u.cell(op.Healthy.Values))
		}
		rows = append(rows, append(row, slices.Repeat([]string{"not run"}, len(r.Upstreams)-len(op.Upstreams))...))
	}
	if len(rows) > 1 {
		writeRows(out, rows)
		fmt.Fprintf(out, "Under an upstream: the values that survived, and the time, at the worst of its %d ways to fail.\n\n", len(ways("")))
	}
	if skipped != nil {
		fmt.Fprintf(out, "Mutations skipped, for want of --mutations: %s\n\n", strings.Join(skipped, ", "))
	}
	if subscriptions != nil {
		fmt.Fprintf(out, "Subscriptions skipped, since a drill cannot cause their events: %s\n\n", strings.Join(subscriptions, ", "))
	}
}

func verdict(runs ...*Run) string {
	for _, run := range runs {
		if run.Findings != nil {
			return strings.ToUpper(string(run.Findings[0].Kind))
		}
	}
	return "ok"
}

func healthyCell(run *Run) string {
	state := verdict(run)
	if run.Findings == nil && run.Errors != nil {
		state = plural(len(run.Errors), "error") + ","
	}
	return fmt.Sprintf("%s %s %s", state, plural(run.Values, "value"), run.Took)
}

func (u *Upstream) cell(healthyValues int) string {
	if u.Use != Called {
		return string(u.Use)
	}
	survived, took := healthyValues, Seconds(0)
	for _, run := range u.Runs {
		survived, took = min(survived, run.Values), max(took, run.Took)
	}
	return fmt.Sprintf("%s %d/%d %s", verdict(u.Runs...), survived, healthyValues, took)
}

func (r *Report) writeScenarios(out *bytes.Buffer) {
	if len(r.Scenarios) == 0 {
		return
	}
	rows := [][]string{{"SCENARIO", "result"}}
	for _, sc := range r.Scenarios {
		result := skippedMutation
		if !sc.Skipped {
			result = fmt.Sprintf("%s %s", verdict(sc.Run), sc.Run.Took)
		}
		rows = append(rows, []string{sc.Name, result})
	}
	writeRows(out, rows)
}

// writeRealErrors shows the failures that the drill did not inject.
func (r *Report) writeRealErrors(out *bytes.Buffer) {
	for _, op := range r.Operations {
		if op.Skipped {
			continue
		}
		writeErrors(out, op.Name+" has errors even when healthy:", op.Healthy.Errors)
		var others []Error
		for _, u := range op.Upstreams {
			for _, run := range u.Runs {
				for _, e := range run.Errors {
					if run.Disturbed && e.Upstream != u.Name && !slices.Contains(others, e) && !slices.Contains(op.Healthy.Errors, e) {
						others = append(others, e)
					}
				}
			}
		}
		writeErrors(out, op.Name+" met real failures beside the injected ones:", others)
	}
}

func writeErrors(out *bytes.Buffer, title string, errs []Error) {
	var lines []string
	for _, e := range errs {
		lines = append(lines, e.String())
	}
	if lines != nil {
		writeBlock(out, title, lines)
		out.WriteByte('\n')
	}
}

func writeBlock(out *bytes.Buffer, title string, lines []string) {
	fmt.Fprintln(out, title)
	for _, line := range lines[:min(len(lines), shown)] {
		fmt.Fprintln(out, "    "+line)
	}
	if len(lines) > shown {
		fmt.Fprintf(out, "    and %d more\n", len(lines)-shown)
	}
}

// writeFindings tells of each cause once, however many runs it spoiled.
func (r *Report) writeFindings(out *bytes.Buffer) {
	var causes []Finding
	effects := map[string][]string{}
	for name, run := range r.all() {
		for _, f := range run.Findings {
			cause := f.headline()
			if effects[cause] == nil {
				causes = append(causes, f)
			}
			if effect := fmt.Sprintf("in %s: %s", name, cmp.Or(f.loss(), run.Faults, "with no fault")); !slices.Contains(effects[cause], effect) {
				effects[cause] = append(effects[cause], effect)
			}
		}
	}
	for _, f := range causes {
		writeBlock(out, f.headline(), effects[f.headline()])
		if f.Fix != "" {
			fmt.Fprintln(out, "    fix: "+f.Fix)
		}
		out.WriteByte('\n')
	}
}
