//go:build interop

package interop

import (
	"testing"

	"github.com/breakwater-graphql/breakwater/e2e/harness"
)

func TestGraphQLJSBuildsTheSchemaFromIntrospection(t *testing.T) {
	project := harness.Project{
		Config: "upstreams: {library: {url: '" + harness.NewREST(t).URL + "'}}",
		Schema: readFile(t, "testdata/library.graphql"),
	}
	printed := harness.Run(t, "schema", "-c", project.Write(t))
	if printed.ExitCode != 0 {
		t.Fatalf("gateway schema: %s", printed.Stderr)
	}
	run(t, "node", "dist/introspection.js", harness.Start(t, project).URL+"/graphql", project.Schema, printed.Stdout)
}
