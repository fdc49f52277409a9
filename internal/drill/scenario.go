package drill

import (
	"errors"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/vektah/gqlparser/v2/ast"
	"go.yaml.in/yaml/v3"

	"github.com/breakwater-graphql/breakwater/internal/config"
	"github.com/breakwater-graphql/breakwater/internal/fault"
	"github.com/breakwater-graphql/breakwater/internal/operation"
	"github.com/breakwater-graphql/breakwater/internal/problem"
	"github.com/breakwater-graphql/breakwater/internal/textfile"
)

type scenarioFile struct {
	Fragments []string    `yaml:"fragments"`
	Scenarios []*scenario `yaml:"scenarios"`
}

// scenario is one run with exact faults, and what its response must be.
type scenario struct {
	Name      string      `yaml:"name"`
	File      string      `yaml:"file"`
	Operation string      `yaml:"operation"`
	Variables string      `yaml:"variables"`
	Faults    []string    `yaml:"faults"`
	Expect    expectation `yaml:"expect"`

	source source
	doc    *operation.Document
	op     *operation.Operation
	faults fault.List
	// faultSources says where each of faults is written.
	faultSources []source
}

type expectation struct {
	Nulls []string `yaml:"nulls"`
	// Codes has the code of the error at each path.
	Codes  map[string]string `yaml:"codes"`
	Within time.Duration     `yaml:"within"`
}

// source is where something is written in a YAML file.
type source struct {
	file string
	node *yaml.Node
}

func (s source) at() problem.Position {
	return problem.Position{File: s.file, Line: s.node.Line, Column: s.node.Column}
}

// key and item return s itself for what it does not hold, such as a merged key.
func (s source) key(name string) source {
	if s.node.Kind == yaml.MappingNode {
		for pair := range slices.Chunk(s.node.Content, 2) {
			if pair[0].Value == name {
				return source{s.file, pair[1]}
			}
		}
	}
	return s
}

func (s source) item(i int) source {
	if s.node.Kind == yaml.SequenceNode {
		return source{s.file, s.node.Content[i]}
	}
	return s
}

// resolve reads a path as relative to the folder of the YAML file.
func (s source) resolve(name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(filepath.Dir(s.file), name)
}

func (l *loader) readScenarios(file string) []*scenario {
	text, ok := textfile.Read(file, problem.Position{File: file}, &l.problems)
	if !ok {
		return nil
	}
	var scenarios []*scenario
	before := len(l.problems)
	for documents := yaml.NewDecoder(strings.NewReader(text)); ; {
		var root yaml.Node
		if err := documents.Decode(&root); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			config.ReportSyntax(file, []byte(text), err, &l.problems)
			break
		}
		scenarios = append(scenarios, l.decodeScenarios(source{file, root.Content[0]})...)
	}
	if scenarios == nil && len(l.problems) == before {
		l.problems.Addf(problem.Position{File: file, Line: 1}, `there is no scenario; list some under "scenarios:"`)
	}
	return scenarios
}

func (l *loader) decodeScenarios(root source) []*scenario {
	var content scenarioFile
	config.Override(&content, root.node, root.file, &l.problems)
	for i, name := range content.Fragments {
		l.reader.Document(root.resolve(name), root.key("fragments").item(i).at())
	}
	targets := l.faultTargets()
	for i, sc := range content.Scenarios {
		sc.source = root.key("scenarios").item(i)
		if sc.Name == "" {
			l.problems.Addf(sc.source.at(), `a scenario needs a "name"`)
		}
		if sc.File == "" {
			l.problems.Addf(sc.source.at(), `a scenario needs a "file" that holds its operation`)
		} else {
			sc.doc = l.reader.Document(root.resolve(sc.File), sc.source.key("file").at())
		}
		for j, text := range sc.Faults {
			written := sc.source.key("faults").item(j)
			faults, err := fault.Parse(text, targets)
			if err != nil {
				l.problems.Addf(written.at(), "%v", err)
			}
			sc.faultSources = append(sc.faultSources, slices.Repeat([]source{written}, len(faults))...)
			sc.faults = append(sc.faults, faults...)
		}
	}
	return content.Scenarios
}

// bind finds a scenario's operation, and checks the expected paths against it.
func (l *loader) bind(sc *scenario) {
	if sc.doc == nil {
		return
	}
	def := l.chooseOperation(sc)
	if def == nil {
		return
	}
	if def.Operation == ast.Subscription {
		l.problems.Addf(sc.source.key("operation").at(), "a drill cannot cause a subscription's events; name a query or a mutation")
		return
	}
	var given operation.Variables
	if sc.Variables == "" {
		given = l.reader.VariablesBeside(sc.doc)
	} else {
		given = l.reader.Variables(sc.source.resolve(sc.Variables), sc.source.key("variables").at())
	}
	if sc.op = l.reader.Operation(sc.doc, def, given); sc.op == nil {
		return
	}
	expect := sc.source.key("expect")
	for i, text := range sc.Expect.Nulls {
		l.checkPath(sc.op, text, expect.key("nulls").item(i).at())
	}
	for text := range sc.Expect.Codes {
		l.checkPath(sc.op, text, expect.key("codes").key(text).at())
	}
}

func (l *loader) chooseOperation(sc *scenario) *ast.OperationDefinition {
	var names []string
	for _, def := range sc.doc.Operations {
		if def.Name == sc.Operation || sc.Operation == "" && len(sc.doc.Operations) == 1 {
			return def
		}
		names = append(names, def.Name)
	}
	l.problems.Addf(sc.source.key("operation").at(), `"operation" must name an operation of %s; %s`, sc.File, problem.Suggest(sc.Operation, names))
	return nil
}

func (l *loader) checkPath(op *operation.Operation, text string, at problem.Position) {
	keys := operation.ParsePath(text).Keys()
	for depth, key := range keys {
		var choices []string
		op.Find(keys[:depth], func(f *operation.Field) bool {
			for _, child := range f.Children() {
				choices = append(choices, child.Key)
			}
			return false
		})
		if slices.Sort(choices); !slices.Contains(choices, key) {
			l.problems.Addf(at, "%s selects no %q in %s; %s", op.Name, key, keys[:depth], problem.Suggest(key, slices.Compact(choices)))
			return
		}
	}
}
