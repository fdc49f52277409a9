// Package operation reads a team's files of operations and variables, and works
// out from the schema what each field depends on and where its null would go.
package operation

import (
	"cmp"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/validator"
	"github.com/vektah/gqlparser/v2/validator/rules"

	"github.com/breakwater-graphql/breakwater/internal/problem"
	"github.com/breakwater-graphql/breakwater/schema"
)

// Operation is one query, mutation or subscription, with all that it takes to send it.
type Operation struct {
	// Name is that of the file, if the operation has none.
	Name   string
	Schema *schema.Schema
	Def    *ast.OperationDefinition
	// Query is the operation and the fragments that it uses, as they were written.
	Query     string
	Variables Variables

	fragments ast.FragmentDefinitionList
	skipped   map[ast.Selection]bool
}

// IsMutation reports whether the operation is a mutation.
func (op *Operation) IsMutation() bool { return op.Def.Operation == ast.Mutation }

// IsSubscription reports whether the operation is a subscription.
func (op *Operation) IsSubscription() bool { return op.Def.Operation == ast.Subscription }

// At returns the line on which the operation begins.
func (op *Operation) At() problem.Position { return LineOf(op.Def.Position) }

// LineOf returns a position without its column.
func LineOf(at *ast.Position) problem.Position {
	return problem.Position{File: at.Src.Name, Line: at.Line}
}

// longInteger marks a literal that the validator refuses and the gateway may take.
var longInteger = regexp.MustCompile(`\d{19}`)

// Operation returns one of a document's operations, or nil after a problem. Call
// it once every file that may hold its fragments has been read.
func (r *Reader) Operation(doc *Document, def *ast.OperationDefinition, all Variables) *Operation {
	op := &Operation{
		Name:      cmp.Or(def.Name, filepath.Base(doc.file)),
		Schema:    r.Schema,
		Def:       def,
		Query:     doc.texts[def.Position],
		Variables: all.of(def),
	}
	if !r.gatherFragments(op, doc, def.SelectionSet) {
		return nil
	}
	whole, valid := &ast.QueryDocument{Operations: ast.OperationList{def}, Fragments: op.fragments}, op
	for _, err := range validator.ValidateWithRules(op.Schema.Public, whole, rules.NewDefaultRules()) {
		if !strings.HasPrefix(err.Rule, rules.ValuesOfCorrectTypeRule.Name) || !longInteger.MatchString(err.Message) {
			r.addGraphQLError(doc.file, err)
			valid = nil
		}
	}
	return valid
}

// gatherFragments adds those that set spreads, and reports whether it found all.
func (r *Reader) gatherFragments(op *Operation, doc *Document, set ast.SelectionSet) bool {
	found := true
	eachSelection(set, func(selection ast.Selection, _ ast.DirectiveList) {
		if spread, ok := selection.(*ast.FragmentSpread); ok {
			found = r.gatherSpread(op, doc, spread) && found
		}
	})
	return found
}

func (r *Reader) gatherSpread(op *Operation, doc *Document, spread *ast.FragmentSpread) bool {
	home := r.fragmentHome(doc, spread)
	if home == nil {
		return false
	}
	fragment := home.Fragments.ForName(spread.Name)
	text := home.texts[fragment.Position]
	// A second fragment of one name is added too, for the validator to report.
	if op.fragments.ForName(spread.Name) != nil && strings.Contains(op.Query, text) {
		return true
	}
	op.fragments, op.Query = append(op.fragments, fragment), op.Query+"\n"+text
	return r.gatherFragments(op, home, fragment.SelectionSet)
}
