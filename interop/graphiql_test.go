//go:build interop

package interop

import (
	"crypto/sha512"
	"encoding/base64"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/breakwater-graphql/breakwater/e2e/harness"
)

const consoleFolder = "../internal/console/"

// pins maps each PACKAGE@VERSION/FILE that the console loads to its hash.
func pins(t *testing.T) map[string]string {
	t.Helper()
	hashes := map[string]string{}
	for line := range strings.Lines(readFile(t, consoleFolder+"pins.txt")) {
		path, hash, _ := strings.Cut(strings.TrimSpace(line), " ")
		hashes[path] = hash
	}
	if len(hashes) == 0 {
		t.Fatal("pins.txt is empty")
	}
	return hashes
}

func TestPinsMatchTheNPMPackages(t *testing.T) {
	for path, pinnedHash := range pins(t) {
		release, file, _ := strings.Cut(path, "/")
		name, _, _ := strings.Cut(release, "@")
		folder := "../node_modules/" + name + "/"
		var manifest struct{ Version string }
		if err := json.Unmarshal([]byte(readFile(t, folder+"package.json")), &manifest); err != nil {
			t.Fatal(err)
		}
		sum := sha512.Sum384([]byte(readFile(t, folder+file)))
		want := name + "@" + manifest.Version + "/" + file + " sha384-" + base64.StdEncoding.EncodeToString(sum[:])
		if got := path + " " + pinnedHash; got != want {
			t.Errorf("pins.txt has\n%s\nwant\n%s", got, want)
		}
	}
}

func TestGraphiQLRunsTheOpeningQueryWithNoNetwork(t *testing.T) {
	if foreign := runOpeningQuery(t, harness.Command(t)); len(foreign) > 0 {
		t.Errorf("the page asked for %q", foreign)
	}
}

func TestGraphiQLLoadsFromTheCDNWhenBuiltWithoutNode(t *testing.T) {
	// The overlay hides the files that make copied, as `go install` never has them.
	hidden := map[string]string{}
	var want []string
	for path := range pins(t) {
		hidden[consoleFolder+"assets/npm/"+path] = ""
		want = append(want, "https://cdn.jsdelivr.net/npm/"+path)
	}
	overlay, err := json.Marshal(map[string]any{"Replace": hidden})
	if err != nil {
		t.Fatal(err)
	}
	overlayFile := filepath.Join(t.TempDir(), "overlay.json")
	if err := os.WriteFile(overlayFile, overlay, 0o600); err != nil {
		t.Fatal(err)
	}

	foreign := runOpeningQuery(t, exec.Command(harness.Build(t, "-overlay", overlayFile)))
	slices.Sort(foreign)
	slices.Sort(want)
	if !slices.Equal(foreign, want) {
		t.Errorf("the page asked for %q, want %q", foreign, want)
	}
}

// runOpeningQuery drives the demo in Chromium, and returns the URLs that the
// page asked for outside the gateway. `go test -artifacts` keeps a screenshot.
func runOpeningQuery(t *testing.T, gateway *exec.Cmd) []string {
	t.Helper()
	chromium, err := exec.LookPath("chromium")
	if err != nil {
		t.Fatal(err)
	}
	gateway.Args = append(gateway.Args, "demo", "--listen", "127.0.0.1:0")
	demo := harness.StartProcess(t, gateway)
	defer demo.Terminate()
	output := run(t, "node", "dist/graphiql.js", chromium, "http://"+demo.Address()+"/", filepath.Join(t.ArtifactDir(), "graphiql.png"))

	var seen struct {
		Result                      string
		ForeignRequests, PageErrors []string
	}
	if err := json.Unmarshal([]byte(output), &seen); err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{`"name": "North Pier Ferries"`, `"stock": 140`, `"stock": null`, `"code": "STOCK_DOWN"`} {
		if !strings.Contains(seen.Result, want) {
			t.Errorf("the result pane lacks %s:\n%s", want, seen.Result)
		}
	}
	if len(seen.PageErrors) > 0 {
		t.Errorf("the page reported %q", seen.PageErrors)
	}
	return seen.ForeignRequests
}
