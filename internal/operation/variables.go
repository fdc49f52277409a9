package operation

import (
	"bytes"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/vektah/gqlparser/v2/ast"

	"github.com/breakwater-graphql/breakwater/internal/problem"
	"github.com/breakwater-graphql/breakwater/internal/textfile"
)

// Variables stay raw, so that numbers keep their digits.
type Variables map[string]json.RawMessage

// VariablesFile names the file that holds the variables of a file of operations.
func VariablesFile(operations string) string {
	return strings.TrimSuffix(operations, filepath.Ext(operations)) + ".json"
}

// VariablesBeside reads a document's [VariablesFile], if there is one.
func (r *Reader) VariablesBeside(doc *Document) Variables {
	file := VariablesFile(doc.file)
	if _, err := os.Stat(file); errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return r.Variables(file, problem.Position{File: file})
}

// Variables reads a JSON file.
func (r *Reader) Variables(file string, namedAt problem.Position) Variables {
	text, ok := textfile.Read(file, namedAt, r.Problems)
	if !ok || strings.TrimSpace(text) == "" {
		return nil
	}
	var all Variables
	err := json.Unmarshal([]byte(text), &all)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		r.Problems.Addf(problem.Position{File: file, Line: 1 + strings.Count(text[:syntax.Offset], "\n")}, "not valid JSON: %v", err)
	} else if err != nil {
		r.Problems.Addf(problem.Position{File: file, Line: 1}, `variables are a JSON object, such as {"id": "7"}`)
	}
	return all
}

// of picks an operation's variables. Those under its name win over the shared ones.
func (all Variables) of(op *ast.OperationDefinition) Variables {
	var own Variables
	if op.VariableDefinitions.ForName(op.Name) == nil {
		_ = json.Unmarshal(all[op.Name], &own) // anything but an object is another operation's variable
	}
	picked := Variables{}
	for _, def := range op.VariableDefinitions {
		for _, source := range []Variables{all, own} {
			if value, ok := source[def.Variable]; ok {
				picked[def.Variable] = value
			}
		}
	}
	return picked
}

// Text writes an argument with its variables filled in. One that has no value
// stays as $name, and then known is false.
func (op *Operation) Text(v *ast.Value) (text string, known bool) {
	switch v.Kind {
	case ast.Variable:
		var given bytes.Buffer
		if json.Compact(&given, op.Variables[v.Raw]) == nil {
			return given.String(), true
		}
		if fallback := op.Def.VariableDefinitions.ForName(v.Raw).DefaultValue; fallback != nil {
			return op.Text(fallback)
		}
		return v.String(), false
	case ast.ListValue, ast.ObjectValue:
		known = true
		parts := make([]string, len(v.Children))
		for i, child := range v.Children {
			part, isKnown := op.Text(child.Value)
			parts[i], known = strings.TrimPrefix(child.Name+": "+part, ": "), known && isKnown
		}
		if text = strings.Join(parts, ", "); v.Kind == ast.ListValue {
			return "[" + text + "]", known
		}
		return "{" + text + "}", known
	default:
		return v.String(), true
	}
}
