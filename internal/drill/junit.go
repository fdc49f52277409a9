package drill

import (
	"cmp"
	"encoding/xml"
	"fmt"
	"io"
	"strings"
)

type junitSuite struct {
	Name     string      `xml:"name,attr"`
	Tests    int         `xml:"tests,attr"`
	Failures int         `xml:"failures,attr"`
	Skipped  int         `xml:"skipped,attr"`
	Cases    []junitCase `xml:"testcase"`
}

type junitCase struct {
	Name    string     `xml:"name,attr"`
	Class   string     `xml:"classname,attr"`
	File    string     `xml:"file,attr"`
	Line    int        `xml:"line,attr"`
	Time    string     `xml:"time,attr,omitempty"`
	Failure *junitNote `xml:"failure"`
	Skipped *junitNote `xml:"skipped"`
	Output  string     `xml:"system-out,omitempty"`
}

type junitNote struct {
	Message string `xml:"message,attr"`
	Type    Kind   `xml:"type,attr,omitempty"`
	Text    string `xml:",chardata"`
}

// WriteJUnit writes a test suite for each operation and one for the scenarios,
// with a test case for each run.
func (r *Report) WriteJUnit(w io.Writer) error {
	var suites []junitSuite
	for _, op := range r.Operations {
		suite := junitSuite{Name: op.Name}
		if op.Skipped {
			suite.add("healthy", op.Origin, nil)
		}
		for _, run := range op.runs() {
			suite.add(cmp.Or(run.Faults, "healthy"), op.Origin, run)
		}
		suites = append(suites, suite)
	}
	if len(r.Scenarios) > 0 {
		suite := junitSuite{Name: "scenarios"}
		for _, sc := range r.Scenarios {
			suite.add(sc.Name, sc.Origin, sc.Run)
		}
		suites = append(suites, suite)
	}
	text, err := xml.MarshalIndent(struct {
		XMLName xml.Name     `xml:"testsuites"`
		Name    string       `xml:"name,attr"`
		Time    string       `xml:"time,attr"`
		Suites  []junitSuite `xml:"testsuite"`
	}{Name: "drill", Time: junitTime(r.Took), Suites: suites}, "", "  ")
	if err != nil {
		return fmt.Errorf("encode the report: %w", err)
	}
	_, err = fmt.Fprintf(w, "%s%s\n", xml.Header, text)
	return err
}

func junitTime(s Seconds) string { return fmt.Sprintf("%.3f", float64(s)) }

// add takes a nil run for one that was skipped.
func (s *junitSuite) add(name string, origin Origin, run *Run) {
	c := junitCase{Name: name, Class: s.Name, File: origin.File, Line: origin.Line}
	if run == nil {
		c.Skipped = &junitNote{Message: skippedMutation}
		if s.Skipped++; origin.isSubscription {
			c.Skipped.Message = skippedSubscription
		}
	} else {
		c.Time = junitTime(run.Took)
		for _, e := range run.Errors {
			c.Output += e.String() + "\n"
		}
		if c.Failure = junitFailure(run.Findings); c.Failure != nil {
			s.Failures++
		}
	}
	s.Tests, s.Cases = s.Tests+1, append(s.Cases, c)
}

func junitFailure(findings []Finding) *junitNote {
	if findings == nil {
		return nil
	}
	var lines []string
	for _, f := range findings {
		lines = append(lines, f.headline())
		if loss := f.loss(); loss != "" {
			lines = append(lines, loss)
		}
		if f.Fix != "" {
			lines = append(lines, "fix: "+f.Fix)
		}
	}
	return &junitNote{Message: lines[0], Type: findings[0].Kind, Text: strings.Join(lines, "\n")}
}
