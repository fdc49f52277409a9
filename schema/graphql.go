package schema

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/vektah/gqlparser/v2/ast"

	"github.com/breakwater-graphql/breakwater/internal/value"
)

// GraphQL is what is particular to @graphql.
type GraphQL struct {
	// Field is a root field of the upstream.
	Field string
	// Args is the arguments as written, and Arguments as they are sent.
	Args      Template
	Arguments []Argument
	// Max is the most parents in one request.
	Max int
}

var graphQLName = regexp.MustCompile(`^[_A-Za-z]\w*$`)

func (l *loader) graphQL(b *Binding, args arguments) *GraphQL {
	g := &GraphQL{Field: cmp.Or(args.text("field"), b.Field.Name), Args: l.template(args.values["args"]), Max: args.positive("max", defaultBatchSize)}
	if g.Args == nil {
		g.Args = &Reference{At: args.at, Source: Args}
	}
	if b.IsEntity {
		args.require("field", "args")
	} else if !graphQLName.MatchString(g.Field) {
		l.addf(args.position("field"), "field is the name of one root field; to go on from there, use select")
	}
	if batch := b.Batch; batch != nil {
		last := b.Select[max(len(b.Select)-1, 0):].String()
		switch {
		case batch.ItemKey == nil || batch.Errors != nil || args.has("max"):
			l.addf(args.position("batch"), "a GraphQL batch needs itemKey, has its max inside it, and takes its errors from the response")
		case batch.Next == nil && (last == "nodes" || last == "edges"):
			l.addf(args.position("batch"), `a connection comes in pages; add next: "pageInfo.endCursor" and more: "pageInfo.hasNextPage"`)
		}
	}
	return g
}

func (l *loader) compileRemote(owner *ast.Definition, args arguments) {
	args.require("name")
	if l.schema.remote[owner.Name] = args.text("name"); args.has("name") && !graphQLName.MatchString(args.text("name")) {
		l.addf(args.position("name"), "name is that of a GraphQL type, such as Order")
	}
}

// RemoteName returns the name that GraphQL upstreams know a type by.
func (s *Schema) RemoteName(name string) string { return cmp.Or(s.remote[name], name) }

// RemoteType spells a type for GraphQL upstreams.
func (s *Schema) RemoteType(t *ast.Type) string {
	return strings.Replace(t.String(), t.Name(), s.RemoteName(t.Name()), 1)
}

// Selecting returns the selection that reaches the end of path, and there goes on
// with tail: arguments, a selection in braces, or nothing.
func Selecting(path value.Path, tail string) string {
	for i, step := range slices.Backward(path) {
		if !step.InList() {
			if tail = step.Name.String() + tail; i > 0 {
				tail = "{" + tail + "}"
			}
		}
	}
	return tail
}
