package e2e_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/breakwater-graphql/breakwater/e2e/harness"
)

func TestReloadCommands(t *testing.T) {
	t.Parallel()
	for command, announce := range map[string]func(*harness.Process){
		"serve": func(p *harness.Process) { p.Signal(syscall.SIGHUP) },
		"dev":   func(*harness.Process) {},
	} {
		t.Run(command, func(t *testing.T) {
			t.Parallel()
			u := harness.NewREST(t)
			u.Handle("/name", harness.JSON(`"a"`))
			const schema = `type Query { %s: String @rest(upstream: %q, path: "/name") }`
			project := harness.Project{Config: "upstreams: {orders: {url: " + u.URL + "}}", Schema: fmt.Sprintf(schema, "name", "orders")}
			config := project.Write(t)
			g := harness.StartCommand(t, command, config)
			save := func(name, content, logged string) {
				before := len(g.Log())
				if err := os.WriteFile(filepath.Join(filepath.Dir(config), name), []byte(content), 0o600); err != nil {
					t.Fatal(err)
				}
				announce(g.Process)
				g.Await(logged, func() bool { return strings.Contains(g.Log()[before:], logged) })
			}

			save("schema.graphql", fmt.Sprintf(schema, "title", "order"), `did you mean \"orders\"?`)
			g.Query(t, "{ name }").Want(`{"name": "a"}`)
			save("schema.graphql", fmt.Sprintf(schema, "title", "orders"), "gateway.yaml")
			g.Query(t, "{ title }").Want(`{"title": "a"}`)
			save("gateway.yaml", project.Config+"\nschema: schema.graphql\nadmin: 127.0.0.1:0", "a change needs a restart")
			g.Query(t, "{ title }").Want(`{"title": "a"}`)
		})
	}
}
