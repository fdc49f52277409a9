package drill

import (
	"cmp"
	"path/filepath"
	"strings"

	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/validator"
	"github.com/vektah/gqlparser/v2/validator/rules"

	"github.com/breakwater-graphql/breakwater/internal/problem"
	"github.com/breakwater-graphql/breakwater/schema"
)

// operation is one query or mutation, with all that it takes to send it.
type operation struct {
	name      string
	schema    *schema.Schema
	def       *ast.OperationDefinition
	fragments ast.FragmentDefinitionList
	// query is the operation and the fragments that it uses, as they were written.
	query     string
	variables variables
}

func (op *operation) isMutation() bool { return op.def.Operation == ast.Mutation }

func (op *operation) at() problem.Position { return lineOf(op.def.Position) }

func lineOf(at *ast.Position) problem.Position {
	return problem.Position{File: at.Src.Name, Line: at.Line}
}

func (l *loader) operation(doc *document, def *ast.OperationDefinition, all variables) (op *operation, valid bool) {
	op = &operation{
		name:      cmp.Or(def.Name, filepath.Base(doc.file)),
		schema:    l.subject.Schema,
		def:       def,
		query:     doc.texts[def.Position],
		variables: all.of(def),
	}
	if !l.gatherFragments(op, doc, def.SelectionSet) {
		return op, false
	}
	// Literals are left to the gateway, which takes longer integers than this rule does.
	checks := rules.NewDefaultRules()
	checks.RemoveRule(rules.ValuesOfCorrectTypeRule.Name)
	errs := validator.ValidateWithRules(op.schema.Public, &ast.QueryDocument{Operations: ast.OperationList{def}, Fragments: op.fragments}, checks)
	for _, err := range errs {
		l.addGraphQLError(doc.file, err)
	}
	return op, len(errs) == 0
}

// gatherFragments adds those that set spreads, and reports whether it found all.
func (l *loader) gatherFragments(op *operation, doc *document, set ast.SelectionSet) bool {
	found := true
	for _, selection := range set {
		switch selection := selection.(type) {
		case *ast.Field:
			found = l.gatherFragments(op, doc, selection.SelectionSet) && found
		case *ast.InlineFragment:
			found = l.gatherFragments(op, doc, selection.SelectionSet) && found
		case *ast.FragmentSpread:
			found = l.gatherSpread(op, doc, selection) && found
		}
	}
	return found
}

func (l *loader) gatherSpread(op *operation, doc *document, spread *ast.FragmentSpread) bool {
	home := l.fragmentHome(doc, spread)
	if home == nil {
		return false
	}
	fragment := home.Fragments.ForName(spread.Name)
	text := home.texts[fragment.Position]
	// A second fragment of one name is added too, for the validator to report.
	if op.fragments.ForName(spread.Name) != nil && strings.Contains(op.query, text) {
		return true
	}
	op.fragments, op.query = append(op.fragments, fragment), op.query+"\n"+text
	return l.gatherFragments(op, home, fragment.SelectionSet)
}
