// Package explain describes the calls that operations make, and what the failure
// of each upstream would null. It reads only the schema and the operations.
package explain

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/breakwater-graphql/breakwater/internal/operation"
	"github.com/breakwater-graphql/breakwater/internal/problem"
	"github.com/breakwater-graphql/breakwater/schema"
)

// Options narrow what is explained. The zero value is ready to use.
type Options struct {
	// Operation, if set, names the only one to explain.
	Operation string
	// Variables, if set, is a JSON file to use in place of those beside the files.
	Variables string
}

// maxFields stops fragments that multiply each other from filling the memory.
const maxFields = 100_000

// Files explains the operations in files. Its error lists every problem, with
// its file and line.
func Files(s *schema.Schema, files []string, options Options) (string, error) {
	var problems problem.List
	ops := read(&operation.Reader{Schema: s, Problems: &problems}, files, options.Variables)
	if problems != nil {
		return "", problems
	}
	var names, texts []string
	for _, op := range ops {
		if names = append(names, op.Name); options.Operation == "" || options.Operation == op.Name {
			texts = append(texts, explain(op, &problems))
		}
	}
	switch {
	case problems != nil:
		return "", problems
	case ops == nil:
		return "", errors.New("these files hold no operation")
	case texts == nil:
		return "", fmt.Errorf("there is no operation %q; %s", options.Operation, problem.Suggest(options.Operation, names))
	}
	return strings.Join(texts, "\n"), nil
}

func read(reader *operation.Reader, files []string, variablesFile string) (ops []*operation.Operation) {
	var variables operation.Variables
	if variablesFile != "" {
		variables = reader.Variables(variablesFile, problem.Position{File: variablesFile})
	}
	for _, doc := range reader.Documents(files) {
		if variablesFile == "" {
			variables = reader.VariablesBeside(doc)
		}
		ops = append(ops, reader.Operations(doc, variables)...)
	}
	return ops
}

func explain(op *operation.Operation, problems *problem.List) string {
	undecided, fields := op.ApplyConditions(problems), 0
	op.Root().Walk(operation.Visits{}, func(*operation.Field) bool {
		fields++
		return fields <= maxFields
	})
	if fields > maxFields {
		problems.Addf(op.At(), "%s has over %d fields once its fragments are spread out; select fewer", op.Name, maxFields)
		return ""
	}

	var out strings.Builder
	fmt.Fprintf(&out, "%s %s (%s)\n", op.Def.Operation, op.Name, op.At())
	if upstreams := op.Upstreams(); upstreams == nil {
		out.WriteString("It makes no call.\n")
	} else {
		writeTree(&out, op)
		out.WriteString("\n")
		for _, upstream := range slices.Sorted(slices.Values(upstreams)) {
			writeNulls(&out, op, upstream)
		}
	}
	if op.IsSubscription() {
		out.WriteString("\nThe first call is a stream, and its failure ends the subscription. Any others are made for each event.\n")
	}
	if undecided != nil {
		fmt.Fprintf(&out, "\nWith no value for %s, fields that @skip or @include may leave out are shown.\n", strings.Join(undecided, ", "))
	}
	return out.String()
}
