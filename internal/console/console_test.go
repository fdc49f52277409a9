package console

import (
	"html"
	"io"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"testing"
	"testing/fstest"
)

func fetch(t *testing.T, handler http.Handler, method, path string) (status int, header http.Header, body string) {
	t.Helper()
	server := httptest.NewServer(handler)
	defer server.Close()
	request, err := http.NewRequestWithContext(t.Context(), method, server.URL+path, nil)
	if err != nil {
		t.Fatal(err)
	}
	response, err := server.Client().Do(request)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	data, err := io.ReadAll(response.Body)
	if err != nil {
		t.Fatal(err)
	}
	return response.StatusCode, response.Header, string(data)
}

func TestRoutes(t *testing.T) {
	const elsewhere = http.StatusTeapot
	handler := New(Options{NotFound: http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(elsewhere)
	})})
	for _, test := range []struct {
		method, path string
		status       int
		contentType  string
	}{
		{"GET", "/", 200, "text/html"},
		{"HEAD", "/?query=x", 200, "text/html"},
		{"GET", "/assets/page/main.js", 200, "text/javascript"},
		{"GET", "/assets/console.css", 200, "text/css"},
		{"POST", "/", elsewhere, ""},
		{"GET", "/index.html", elsewhere, ""},
		{"GET", "/assets", elsewhere, ""},
		{"GET", "/assets/page/", elsewhere, ""},
		{"GET", "/assets/missing.js", elsewhere, ""},
		{"GET", "/assets/../pins.txt", elsewhere, ""},
	} {
		status, header, _ := fetch(t, handler, test.method, test.path)
		if got := header.Get("Content-Type"); status != test.status || !strings.HasPrefix(got, test.contentType) {
			t.Errorf("%s %s: got %d %q, want %d %q", test.method, test.path, status, got, test.status, test.contentType)
		}
	}
}

func TestOpeningQueryStaysText(t *testing.T) {
	const query = "# \"><script>alert('é')</script> &amp; {{.}}\n{ a }"
	_, _, page := fetch(t, New(Options{Query: query}), "GET", "/")
	match := regexp.MustCompile(`data-query="([^"<>]*)">`).FindStringSubmatch(page)
	if match == nil || html.UnescapeString(match[1]) != query {
		t.Errorf("the page does not hold the query as text:\n%s", page)
	}
}

func TestLibrariesComeFromTheBinaryOrElseTheCDN(t *testing.T) {
	bundled := fstest.MapFS{}
	hashes := map[string]string{}
	for line := range strings.Lines(pins) {
		pin := strings.Fields(line)
		bundled[bundledPrefix+pin[0]] = &fstest.MapFile{}
		hashes[pin[0]] = pin[1]
	}
	for prefix, files := range map[string]fstest.MapFS{bundledPrefix: bundled, cdnPrefix: {}} {
		_, header, page := fetch(t, newConsole(Options{}, files), "GET", "/")
		policy := header.Get("Content-Security-Policy")
		for path, hash := range hashes {
			if want := `="` + prefix + path + `" integrity="` + hash + `"`; !strings.Contains(html.UnescapeString(page), want) {
				t.Errorf("the page lacks %s", want)
			}
			if strings.Contains(policy, cdnPrefix+path) != (prefix == cdnPrefix) {
				t.Errorf("with %s%s, the policy is %s", prefix, path, policy)
			}
		}
	}
}

func TestTheLabIsServedOnlyInDevelopment(t *testing.T) {
	for development, want := range map[bool]int{true: http.StatusOK, false: http.StatusNotFound} {
		handler := New(Options{Development: development, NotFound: http.NotFoundHandler()})
		if _, _, page := fetch(t, handler, "GET", "/"); strings.Contains(page, labFolder) != development {
			t.Errorf("with Development %v, the page is\n%s", development, page)
		}
		for _, path := range []string{"/assets/page/lab/main.js", "/assets/lab/panel.css"} {
			if status, _, _ := fetch(t, handler, "GET", path); status != want {
				t.Errorf("with Development %v, %s got %d, want %d", development, path, status, want)
			}
		}
	}
}
