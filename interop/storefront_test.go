//go:build interop

package interop

import (
	"io"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"strings"
	"testing"
)

// `go test -artifacts` keeps the screenshots.
func TestTheStorefrontRidesOutFailures(t *testing.T) {
	const built = "../examples/storefront/dist"
	chromium, err := exec.LookPath("chromium")
	if err != nil {
		t.Fatal(err)
	}
	gateway := startDemo(t)
	index := strings.Replace(readFile(t, built+"/index.html"), "http://127.0.0.1:4000", gateway, 1)
	mux := http.NewServeMux()
	mux.Handle("/", http.FileServer(http.Dir(built)))
	mux.HandleFunc("/{$}", func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, index) })
	site := httptest.NewServer(mux)
	defer site.Close()

	run(t, "node", "dist/storefront.js", chromium, site.URL, gateway, t.ArtifactDir())
}
