//go:build interop

package interop

import (
	"fmt"
	"net/http"
	"os/exec"
	"strings"
	"testing"

	"github.com/breakwater-graphql/breakwater/e2e/harness"
)

func TestThePanelBreaksAnUpstreamAndMendsIt(t *testing.T) {
	workPanel(t, "outage", "demo")
}

func TestThePanelShowsHundredsOfCallsAndTheirMarkupAsText(t *testing.T) {
	workPanel(t, "markup", "dev", "-c", markupProject(t))
}

func TestGraphiQLRunsDeferredFieldsAndSubscriptions(t *testing.T) {
	workPanel(t, "streams", "demo")
}

func TestAnOrderFromGraphiQLOutlastsAnOutage(t *testing.T) {
	workPanel(t, "orders", "demo")
}

func TestServeHasNoPanel(t *testing.T) {
	workPanel(t, "production", "serve", "-c", markupProject(t))
}

// markupProject has 300 items, each with a field whose call fails with HTML.
func markupProject(t *testing.T) string {
	t.Helper()
	items := make([]string, 300)
	for i := range items {
		items[i] = fmt.Sprintf(`{"id":%d}`, i)
	}
	store := harness.NewREST(t)
	store.Handle("/items", harness.JSON("["+strings.Join(items, ",")+"]"))
	store.Handle("/put", harness.JSON(`"done"`))
	store.Handle("*", harness.Problem(http.StatusInternalServerError, `{"detail":"<img src=x onerror=alert(1)>"}`))
	return harness.Project{
		Config: "upstreams: {store: {url: " + store.URL + "}}",
		Schema: `
			type Query { items: [Item] @rest(upstream: "store", path: "/items") }
			type Mutation { put: String @rest(upstream: "store", path: "/put", method: POST) }
			type Item { id: ID  broken: String @rest(upstream: "store", path: "/items/{$parent.id}") }`,
	}.Write(t)
}

// workPanel runs a scenario of panel.ts against a command of the gateway.
// `go test -artifacts` keeps its screenshots.
func workPanel(t *testing.T, scenario string, command ...string) {
	t.Helper()
	chromium, err := exec.LookPath("chromium")
	if err != nil {
		t.Fatal(err)
	}
	gateway := harness.StartProcess(t, harness.Command(t, append(command, "--listen", "127.0.0.1:0")...))
	run(t, "node", "dist/panel.js", chromium, scenario, "http://"+gateway.Address()+"/", t.ArtifactDir())
}
