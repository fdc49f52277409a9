package breakwater

import (
	"github.com/vektah/gqlparser/v2/ast"

	"github.com/breakwater-graphql/breakwater/internal/config"
	"github.com/breakwater-graphql/breakwater/internal/problem"
	"github.com/breakwater-graphql/breakwater/internal/textfile"
	"github.com/breakwater-graphql/breakwater/schema"
)

// files is what a user has written. The config or the schema is nil if it is too
// broken to check further.
type files struct {
	config *config.Config
	schema *schema.Schema
	// firstQuery is the operation that GraphiQL opens on.
	firstQuery string
	// operations has that of each consumer.
	operations map[string]string
}

func readFiles(path string, options Options) (f files, problems problem.List) {
	if f.config, problems = config.Load(path, options.LookupEnv); f.config == nil || len(f.config.Schema) == 0 {
		return f, problems
	}
	if file := f.config.GraphiQL.Query; file != "" && problems == nil {
		f.firstQuery, _ = textfile.Read(file, f.config.Position("graphiql", "query"), &problems)
	}
	f.operations = map[string]string{}
	for name, consumer := range f.config.Consumers {
		if problems == nil {
			f.operations[name], _ = textfile.Read(consumer.Operation, f.config.Position("consumers", name, "operation"), &problems)
		}
	}
	var sources []*ast.Source
	for _, file := range f.config.Schema {
		text, ok := textfile.Read(file, f.config.Position("schema"), &problems)
		if !ok {
			return f, problems
		}
		sources = append(sources, &ast.Source{Name: file, Input: text})
	}
	var found problem.List
	f.schema, found = schema.Load(schema.Options{Subgraph: f.config.Subgraph}, sources...)
	if f.schema != nil && f.schema.NeedsIdentity != nil && f.config.Auth.JWT == nil {
		problems.Addf(schema.Position(f.schema.NeedsIdentity), "this needs to know who the client is; add auth.jwt to the config")
	}
	return f, append(problems, found...)
}
