// Package console serves GraphiQL.
//
// The page's own script is the TypeScript in page/, which `make page` compiles
// into assets/page/. GraphiQL and React are the npm files listed in pins.txt.
// `make build` copies them into assets/npm/, and so into the binary; a binary
// built without them sends the browser to a CDN for the same bytes.
package console

import (
	"embed"
	"html/template"
	"io/fs"
	"net/http"
	"strings"
)

var (
	//go:embed assets
	embedded embed.FS
	//go:embed index.html
	indexHTML string
)

// labFolder is in the path of each file that only the development page loads.
const labFolder = "/lab/"

// Options configures the console.
type Options struct {
	// Query is the text that the editor opens on. It may be empty.
	Query string
	// Development adds the panel of upstreams and the waterfall, which need the API under /dev/.
	Development bool
	// NotFound answers every request that is not for the page or its files.
	NotFound http.Handler
}

// New returns a handler for the page, at /, and its files, under /assets/. The
// page uses relative URLs, `graphql` for the endpoint among them, so it works
// under any path prefix.
func New(opts Options) http.Handler {
	return newConsole(opts, embedded)
}

type console struct {
	Options
	files     fs.FS
	libraries libraries
	index     *template.Template
}

func newConsole(opts Options, files fs.FS) *console {
	return &console{
		Options:   opts,
		files:     files,
		libraries: locateLibraries(files),
		index:     template.Must(template.New("index").Parse(indexHTML)),
	}
}

func (c *console) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	name := strings.TrimPrefix(r.URL.Path, "/")
	switch {
	case r.Method != http.MethodGet && r.Method != http.MethodHead:
		c.NotFound.ServeHTTP(w, r)
	case name == "":
		c.servePage(w)
	case isFile(c.files, name) && (c.Development || !strings.Contains(name, labFolder)):
		c.serveFile(w, r, name)
	default:
		c.NotFound.ServeHTTP(w, r)
	}
}

func (c *console) servePage(w http.ResponseWriter) {
	header := w.Header()
	header.Set("Content-Type", "text/html; charset=utf-8")
	header.Set("Content-Security-Policy", c.contentSecurityPolicy())
	header.Set("Cache-Control", "no-cache")
	header.Set("Referrer-Policy", "same-origin")
	// It fails only when the browser has gone.
	_ = c.index.Execute(w, struct {
		Options
		Libraries libraries
	}{c.Options, c.libraries})
}

func (c *console) serveFile(w http.ResponseWriter, r *http.Request, name string) {
	caching := "no-cache"
	if strings.HasPrefix(name, bundledPrefix) {
		caching = "public, max-age=31536000, immutable" // The path holds the version.
	}
	w.Header().Set("Cache-Control", caching)
	w.Header().Set("X-Content-Type-Options", "nosniff")
	http.ServeFileFS(w, r, c.files, name) //nolint:gosec // Only embedded files are within reach.
}

// contentSecurityPolicy allows the CDN's files one by one, since anyone can
// publish there. GraphiQL's dialogs add inline styles, and its style sheet
// holds fonts and images as data URLs.
func (c *console) contentSecurityPolicy() string {
	return "default-src 'none'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; " +
		"connect-src 'self'; font-src data:; img-src data:; " +
		"script-src 'self'" + remoteSources(c.libraries.Scripts) + "; " +
		"style-src 'self' 'unsafe-inline'" + remoteSources(c.libraries.Styles)
}

func isFile(files fs.FS, name string) bool {
	info, err := fs.Stat(files, name)
	return err == nil && !info.IsDir()
}
