package breakwater

import (
	"os"

	"github.com/vektah/gqlparser/v2/ast"

	"github.com/breakwater-graphql/breakwater/internal/config"
	"github.com/breakwater-graphql/breakwater/internal/problem"
	"github.com/breakwater-graphql/breakwater/schema"
)

// readFiles returns nil for whichever of the two is too broken to check further.
func readFiles(path string, options Options) (*config.Config, *schema.Schema, problem.List) {
	lookupEnv := options.LookupEnv
	if lookupEnv == nil {
		lookupEnv = os.LookupEnv
	}
	c, problems := config.Load(path, lookupEnv)
	if c == nil || len(c.Schema) == 0 {
		return c, nil, problems
	}
	var sources []*ast.Source
	for _, file := range c.Schema {
		text, err := os.ReadFile(file)
		if err != nil {
			problems.Addf(c.Position("schema"), "%v", err)
			return c, nil, problems
		}
		sources = append(sources, &ast.Source{Name: file, Input: string(text)})
	}
	s, found := schema.Load(sources...)
	return c, s, append(problems, found...)
}
