package engine

import (
	"fmt"
	"strings"

	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/gqlerror"
	"github.com/vektah/gqlparser/v2/parser"

	"github.com/breakwater-graphql/breakwater/errmap"
	"github.com/breakwater-graphql/breakwater/schema"
)

// maxRequestErrors is how many faults of one request are reported.
const maxRequestErrors = 20

// refusal is one reason why an operation is not executed.
type refusal struct {
	err       *errmap.Error
	locations []gqlerror.Location
}

func refuse(err *errmap.Error, at ...*ast.Position) []refusal {
	r := refusal{err: err}
	for _, position := range at {
		r.locations = append(r.locations, location(position))
	}
	return []refusal{r}
}

func location(at *ast.Position) gqlerror.Location {
	return gqlerror.Location{Line: at.Line, Column: at.Column}
}

// operation is a valid operation, which any number of requests may share.
type operation struct {
	doc       *ast.QueryDocument
	def       *ast.OperationDefinition
	root      *namedType
	fragments map[string]*ast.FragmentDefinition
	variables []inputDef
	// conditions are the variables that @skip, @include and @defer read. The operation
	// has one plan for each combination of them that is used.
	conditions []string
	// defers says that the document has a @defer.
	defers bool
	// size is how many selections the document has.
	size int
}

func (e *Engine) load(query, name string) (*operation, []refusal) {
	source := &ast.Source{Input: withUnixLines(query)}
	doc, err := parser.ParseQueryWithTokenLimit(source, e.limits.Tokens)
	if err != nil {
		return nil, e.parseFailure(schema.SyntaxError(source, err))
	}
	if at := loneSurrogate(source); at != nil {
		return nil, refuse(errmap.Invalid(errmap.CodeParseFailed, "a string has an escape for half of a surrogate pair"), at)
	}
	op := &operation{doc: doc, fragments: make(map[string]*ast.FragmentDefinition, len(doc.Fragments))}
	for _, fragment := range doc.Fragments {
		if len(fragment.VariableDefinition) > 0 { // an experiment of the parser's
			return nil, refuse(errmap.Invalid(errmap.CodeParseFailed, "a fragment cannot define variables"), fragment.Position)
		}
		op.fragments[fragment.Name] = fragment
	}
	if err := survey(op, e.limits); err != nil {
		return nil, refuse(err)
	}
	if refusals := e.validate(doc); refusals != nil {
		return nil, refusals
	}
	if op.def = doc.Operations.ForName(name); op.def == nil || name == "" && len(doc.Operations) > 1 {
		return nil, refuse(missingOperation(doc, name))
	}
	root := map[ast.Operation]*ast.Definition{
		ast.Query: e.schema.Public.Query, ast.Mutation: e.schema.Public.Mutation, ast.Subscription: e.schema.Public.Subscription,
	}[op.def.Operation]
	op.root = e.types.named[root.Name]
	for _, v := range op.def.VariableDefinitions {
		op.variables = append(op.variables, inputDef{v.Variable, e.types.ref(v.Type), v.DefaultValue})
	}
	return op, nil
}

func (e *Engine) parseFailure(located *gqlerror.Error) []refusal {
	// The parser gives its limits no error type of their own.
	switch {
	case strings.HasPrefix(located.Message, "exceeded token limit"):
		return refuse(Exceeded("tokens", e.limits.Tokens, "the document is too long"))
	case strings.HasPrefix(located.Message, "exceeded maximum nesting depth"):
		return refuse(Exceeded("depth", e.limits.Depth, "the document is nested too deeply"))
	}
	return []refusal{{errmap.Invalid(errmap.CodeParseFailed, located.Message), located.Locations}}
}

func missingOperation(doc *ast.QueryDocument, name string) *errmap.Error {
	switch {
	case len(doc.Operations) == 0:
		return errmap.Invalid(errmap.CodeValidationFailed, "the document has no operation")
	case name == "":
		return errmap.Invalid(errmap.CodeBadRequest, "the document has several operations, so operationName must name one")
	default:
		return errmap.Invalid(errmap.CodeBadRequest, fmt.Sprintf("the document has no operation named %q", name))
	}
}
