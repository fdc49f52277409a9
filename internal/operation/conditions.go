package operation

import (
	"slices"

	"github.com/vektah/gqlparser/v2/ast"

	"github.com/breakwater-graphql/breakwater/internal/problem"
	"github.com/breakwater-graphql/breakwater/schema"
)

// ApplyConditions drops the fields that @skip and @include leave out. It returns
// the variables that they read but that have no value; what those guard is kept.
func (op *Operation) ApplyConditions(problems *problem.List) (undecided []string) {
	op.skipped = map[ast.Selection]bool{}
	decide := func(selection ast.Selection, directives ast.DirectiveList) {
		for _, d := range slices.Concat(directives.ForNames("skip"), directives.ForNames("include")) {
			condition := d.Arguments.ForName("if").Value
			switch text, known := op.Text(condition); {
			case !known:
				undecided = append(undecided, text)
			case text != "true" && text != "false":
				problems.Addf(schema.Position(condition.Position), "@%s reads %s, which is %s; make it true or false", d.Name, condition, text)
			case (text == "true") == (d.Name == "skip"):
				op.skipped[selection] = true
			}
		}
	}
	eachSelection(op.Def.SelectionSet, decide)
	for _, fragment := range op.fragments {
		eachSelection(fragment.SelectionSet, decide)
	}
	slices.Sort(undecided)
	return slices.Compact(undecided)
}

// eachSelection does not follow spreads.
func eachSelection(set ast.SelectionSet, visit func(ast.Selection, ast.DirectiveList)) {
	for _, selection := range set {
		switch selection := selection.(type) {
		case *ast.Field:
			visit(selection, selection.Directives)
			eachSelection(selection.SelectionSet, visit)
		case *ast.InlineFragment:
			visit(selection, selection.Directives)
			eachSelection(selection.SelectionSet, visit)
		case *ast.FragmentSpread:
			visit(selection, selection.Directives)
		}
	}
}
