//go:build interop

package interop

import (
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/breakwater-graphql/breakwater/e2e/harness"
)

// serveShop returns the GraphQL URL of a gateway in front of services that can be killed.
func serveShop(t *testing.T) (string, map[string]*harness.ShopService) {
	t.Helper()
	services := harness.StartShop(t)
	return harness.StartFile(t, "../examples/shop/gateway.yaml", shopEnv(t, services)...).URL + "/graphql", services
}

func startDemo(t *testing.T) (origin string) {
	t.Helper()
	return "http://" + harness.StartProcess(t, harness.Command(t, "demo", "--listen", "127.0.0.1:0")).Address()
}

func TestTheGraphQLHTTPAuditPasses(t *testing.T) {
	url, _ := serveShop(t)
	run(t, "node", "clients/dist/audit.js", url)
}

func TestRealClients(t *testing.T) {
	for _, script := range []string{"apollo", "urql", "transports", "subscriptions"} {
		t.Run(script, func(t *testing.T) {
			run(t, "node", "clients/dist/"+script+".js", startDemo(t)+"/graphql")
		})
	}
}

func TestSubscribersAreToldWhenTheServiceDies(t *testing.T) {
	url, services := serveShop(t)
	clients := harness.StartProcess(t, exec.Command("node", "clients/dist/outage.js", url))
	clients.Await("the first events", func() bool { return strings.Contains(clients.Log(), "watching") })
	services["inventory"].Strike(harness.Killed)
	clients.WantExit(0)
}

// Each block names a file that tsc checks and these tests run.
func TestTheManualsTypeScriptIsFromRealFiles(t *testing.T) {
	blocks := regexp.MustCompile("(?ms)^```ts ?([^\n]*)\n(.*?)^```").FindAllStringSubmatch(readFile(t, "../docs/frontends.md"), -1)
	if len(blocks) == 0 {
		t.Fatal("found no TypeScript")
	}
	for _, block := range blocks {
		if !strings.Contains(readFile(t, "../"+block[1]), block[2]) {
			t.Errorf("%s does not hold:\n%s", block[1], block[2])
		}
	}
}
