package drill

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/vektah/gqlparser/v2/ast"

	"github.com/breakwater-graphql/breakwater/internal/problem"
)

// variables stay raw, so that numbers keep their digits.
type variables map[string]json.RawMessage

func variablesFile(operations string) string {
	return strings.TrimSuffix(operations, filepath.Ext(operations)) + ".json"
}

func (l *loader) variablesBeside(doc *document) variables {
	file := variablesFile(doc.file)
	if _, err := os.Stat(file); errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return l.readVariables(file, problem.Position{File: file})
}

func (l *loader) readVariables(file string, namedAt problem.Position) variables {
	text, err := readText(file)
	if err != nil {
		l.problems.Addf(namedAt, "%v", err)
	}
	if strings.TrimSpace(text) == "" {
		return nil
	}
	var all variables
	err = json.Unmarshal([]byte(text), &all)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		l.problems.Addf(problem.Position{File: file, Line: 1 + strings.Count(text[:syntax.Offset], "\n")}, "not valid JSON: %v", err)
	} else if err != nil {
		l.problems.Addf(problem.Position{File: file, Line: 1}, `variables are a JSON object, such as {"id": "7"}`)
	}
	return all
}

// of picks an operation's variables. Those under its name win over the shared ones.
func (all variables) of(op *ast.OperationDefinition) variables {
	var own variables
	if op.VariableDefinitions.ForName(op.Name) == nil {
		_ = json.Unmarshal(all[op.Name], &own) // anything but an object is another operation's variable
	}
	picked := variables{}
	for _, def := range op.VariableDefinitions {
		for _, source := range []variables{all, own} {
			if value, ok := source[def.Variable]; ok {
				picked[def.Variable] = value
			}
		}
	}
	return picked
}
