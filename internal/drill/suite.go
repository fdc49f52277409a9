// Package drill runs a team's own operations while their upstreams fail, and
// judges what is left of each response.
//
// It is an ordinary client of a gateway in development mode: it injects faults
// and reads a request's calls through headers.
package drill

import (
	"errors"
	"path/filepath"
	"strings"

	"github.com/breakwater-graphql/breakwater"
	"github.com/breakwater-graphql/breakwater/internal/fault"
	"github.com/breakwater-graphql/breakwater/internal/operation"
	"github.com/breakwater-graphql/breakwater/internal/problem"
)

// Suite is the operations and scenarios of a drill, checked against a gateway.
type Suite struct {
	gateway    *breakwater.Gateway
	subject    breakwater.Description
	operations []*operation.Operation
	scenarios  []*scenario
}

type loader struct {
	subject  breakwater.Description
	reader   operation.Reader
	problems problem.List
}

// Load reads files, of which those named .yaml or .yml hold scenarios. Its error
// lists every problem, with its file and line. The gateway must be in development mode.
func Load(gateway *breakwater.Gateway, files []string) (*Suite, error) {
	s := &Suite{gateway: gateway, subject: gateway.Describe()}
	l := &loader{subject: s.subject}
	l.reader = operation.Reader{Schema: s.subject.Schema, Problems: &l.problems}
	var others []string
	for _, file := range files {
		if extension := strings.ToLower(filepath.Ext(file)); extension == ".yaml" || extension == ".yml" {
			s.scenarios = append(s.scenarios, l.readScenarios(file)...)
		} else {
			others = append(others, file)
		}
	}
	for _, doc := range l.reader.Documents(others) {
		s.operations = append(s.operations, l.reader.Operations(doc, l.reader.VariablesBeside(doc))...)
	}
	for _, sc := range s.scenarios {
		l.bind(sc)
	}
	if err := l.problems.Err(); err != nil {
		return nil, err
	}
	if len(s.operations)+len(s.scenarios) == 0 {
		return nil, errors.New("these files hold no operation and no scenario")
	}
	qualifyNames(s.operations)
	return s, nil
}

func (l *loader) faultTargets() fault.Targets {
	targets := fault.Targets{Upstreams: l.subject.Upstreams}
	for _, b := range l.subject.Schema.Bindings {
		targets.Fields = append(targets.Fields, b.Name())
	}
	return targets
}

// qualifyNames adds the place to each name that several operations have.
func qualifyNames(operations []*operation.Operation) {
	uses := map[string]int{}
	for _, op := range operations {
		uses[op.Name]++
	}
	for _, op := range operations {
		if uses[op.Name] > 1 {
			op.Name += " (" + op.At().String() + ")"
		}
	}
}
