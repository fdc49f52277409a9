package console

import (
	_ "embed"
	"io/fs"
	"strings"
)

const (
	bundledPrefix = "assets/npm/"
	cdnPrefix     = "https://cdn.jsdelivr.net/npm/"
)

// pins has a line for each library file, in the order of loading:
// PACKAGE@VERSION/FILE, a space, and the file's subresource integrity hash.
//
//go:embed pins.txt
var pins string

type library struct {
	URL       string
	Integrity string
}

type libraries struct {
	Scripts []library
	Styles  []library
}

// locateLibraries prefers the copies in files to the CDN. Paths hold versions,
// so a copy left by a build of other pins is never used.
func locateLibraries(files fs.FS) libraries {
	var located libraries
	for line := range strings.Lines(pins) {
		path, integrity, _ := strings.Cut(strings.TrimSpace(line), " ")
		pinned := library{URL: cdnPrefix + path, Integrity: integrity}
		if isFile(files, bundledPrefix+path) {
			pinned.URL = bundledPrefix + path
		}
		if strings.HasSuffix(path, ".css") {
			located.Styles = append(located.Styles, pinned)
		} else {
			located.Scripts = append(located.Scripts, pinned)
		}
	}
	return located
}

// remoteSources lists the URLs that are on the CDN, each after a space.
func remoteSources(list []library) string {
	var sources strings.Builder
	for _, pinned := range list {
		if strings.HasPrefix(pinned.URL, cdnPrefix) {
			sources.WriteString(" " + pinned.URL)
		}
	}
	return sources.String()
}
