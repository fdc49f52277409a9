package drill

import (
	"encoding/json"
	"fmt"
	"io"
	"iter"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/breakwater-graphql/breakwater/internal/fault"
	"github.com/breakwater-graphql/breakwater/internal/problem"
)

// Report is the outcome of a drill. Its JSON form is documented, and must stay as it is.
type Report struct {
	// Passed is true if something ran, and no run has a finding.
	Passed     bool         `json:"passed"`
	Runs       int          `json:"runs"`
	FailedRuns int          `json:"failedRuns"`
	Took       Seconds      `json:"seconds"`
	Upstreams  []string     `json:"upstreams"`
	Operations []*Operation `json:"operations"`
	Scenarios  []*Scenario  `json:"scenarios"`
}

// Origin is the name and the place of an operation or a scenario.
type Origin struct {
	Name string `json:"name"`
	File string `json:"file"`
	Line int    `json:"line"`
	// Skipped is true for a mutation that was not asked for, and for a subscription.
	Skipped bool `json:"skipped"`

	isSubscription bool
}

// Operation is all the runs of one operation.
type Operation struct {
	Origin
	Healthy *Run `json:"healthy,omitempty"`
	// Upstreams is empty unless the healthy run gave a baseline.
	Upstreams []*Upstream `json:"upstreams,omitempty"`
}

// Upstream is the runs of an operation in which one upstream failed.
type Upstream struct {
	Name string `json:"name"`
	Use  Use    `json:"use"`
	Runs []*Run `json:"runs,omitempty"`
}

// Use says whether an operation calls an upstream.
type Use string

// NotReached is for an upstream that the operation would call with other data.
const (
	Called     Use = "called"
	NotCalled  Use = "not called"
	NotReached Use = "not reached"
)

// Scenario is the run of one scenario.
type Scenario struct {
	Origin
	Run *Run `json:"run,omitempty"`
}

// Run is one request, judged.
type Run struct {
	Faults string  `json:"faults,omitempty"`
	Took   Seconds `json:"seconds"`
	// Values counts the response's values or, in an outage, the healthy ones that survived.
	Values int     `json:"values"`
	Errors []Error `json:"errors,omitempty"`
	// Disturbed says that another upstream failed too, for real.
	Disturbed bool      `json:"disturbed,omitempty"`
	Findings  []Finding `json:"findings,omitempty"`
}

// Error is an entry of a response's errors, with its private cause.
type Error struct {
	Path     string `json:"path,omitempty"`
	Code     string `json:"code"`
	Upstream string `json:"upstream,omitempty"`
	Message  string `json:"message"`
	Cause    string `json:"cause,omitempty"`
}

// Finding is a reason to fail the drill.
type Finding struct {
	Kind    Kind   `json:"kind"`
	Message string `json:"message"`
	File    string `json:"file,omitempty"`
	Line    int    `json:"line,omitempty"`
	Fix     string `json:"fix,omitempty"`
	// Null is where a null came to rest, and Lost is what it wiped out.
	Null string   `json:"null,omitempty"`
	Lost []string `json:"lost,omitempty"`
}

// Kind is a sort of finding.
type Kind string

// The kinds of finding.
const (
	WipedOut       Kind = "wiped"
	BrokenContract Kind = "contract"
	Unexpected     Kind = "unexpected"
	Inconclusive   Kind = "inconclusive"
)

// Seconds is a length of time.
type Seconds float64

func seconds(d time.Duration) Seconds { return Seconds(d.Microseconds()) / 1e6 }

func (s Seconds) String() string {
	if s < 1 {
		return fmt.Sprintf("%.0fms", s*1000)
	}
	return fmt.Sprintf("%.1fs", float64(s))
}

func newReport(s *Suite) *Report {
	r := &Report{Upstreams: s.subject.Upstreams, Operations: []*Operation{}, Scenarios: []*Scenario{}}
	for _, op := range s.operations {
		r.Operations = append(r.Operations, &Operation{Origin: Origin{Name: op.Name, File: op.At().File, Line: op.At().Line, isSubscription: op.IsSubscription()}})
	}
	for _, sc := range s.scenarios {
		r.Scenarios = append(r.Scenarios, &Scenario{Origin: Origin{Name: sc.Name, File: sc.source.file, Line: sc.source.node.Line}})
	}
	return r
}

func newRun(faults fault.List, r *response) *Run {
	return &Run{Faults: faults.String(), Took: seconds(r.took), Errors: r.summary()}
}

func (run *Run) add(f Finding) {
	if !slices.ContainsFunc(run.Findings, func(old Finding) bool { return reflect.DeepEqual(old, f) }) {
		run.Findings = append(run.Findings, f)
	}
}

func (r *Report) conclude(took time.Duration) {
	for _, op := range r.Operations {
		op.Skipped = op.Healthy == nil
	}
	for _, sc := range r.Scenarios {
		sc.Skipped = sc.Run == nil
	}
	for _, run := range r.all() {
		if r.Runs++; run.Findings != nil {
			r.FailedRuns++
		}
	}
	r.Took, r.Passed = seconds(took), r.Runs > 0 && r.FailedRuns == 0
}

// all yields every run, with the name of its operation or scenario.
func (r *Report) all() iter.Seq2[string, *Run] {
	return func(yield func(string, *Run) bool) {
		for _, op := range r.Operations {
			for _, run := range op.runs() {
				if !yield(op.Name, run) {
					return
				}
			}
		}
		for _, sc := range r.Scenarios {
			if !sc.Skipped && !yield(sc.Name, sc.Run) {
				return
			}
		}
	}
}

func (op *Operation) runs() []*Run {
	if op.Skipped {
		return nil
	}
	runs := []*Run{op.Healthy}
	for _, u := range op.Upstreams {
		runs = append(runs, u.Runs...)
	}
	return runs
}

// WriteJSON writes the whole report.
func (r *Report) WriteJSON(w io.Writer) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	return encoder.Encode(r)
}

func (f Finding) headline() string {
	if f.File == "" {
		return f.Message
	}
	return fmt.Sprintf("%s: %s", problem.Position{File: f.File, Line: f.Line}, f.Message)
}

// loss is empty for a finding that is not about lost data.
func (f Finding) loss() string {
	switch {
	case f.Lost == nil:
		return ""
	case f.Null == "":
		return "loses " + some(f.Lost)
	}
	return fmt.Sprintf("%s becomes null, and loses %s", f.Null, some(f.Lost))
}

// String quotes what an upstream may have written, so that it stays text on a terminal.
func (e Error) String() string {
	text := strings.TrimSpace(fmt.Sprintf("%s %s %q", e.Path, e.Code, e.Message))
	if e.Cause != "" && e.Cause != e.Message {
		text += fmt.Sprintf(", caused by %.200q", e.Cause)
	}
	return text
}

// shown is how many items of a list are worth a reader's time.
const shown = 5

func some(items []string) string {
	if len(items) > shown {
		return fmt.Sprintf("%s and %d more", strings.Join(items[:shown], ", "), len(items)-shown)
	}
	return strings.Join(items, ", ")
}

func plural(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
