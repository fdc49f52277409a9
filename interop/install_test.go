//go:build interop

package interop

import (
	"debug/buildinfo"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/breakwater-graphql/breakwater/e2e/harness"
)

const (
	module         = "github.com/breakwater-graphql/breakwater"
	releaseVersion = "v0.9.99"
	hostPlatform   = runtime.GOOS + "/" + runtime.GOARCH
)

func TestInstallFromAnArchive(t *testing.T) {
	clone := t.TempDir()
	run(t, "git", "clone", "--quiet", taggedRepository(t), clone)
	buildWith(t, nil, "make", "-C", clone, "dist", "PLATFORMS="+hostPlatform)

	dist := filepath.Join(clone, "dist")
	name := fmt.Sprintf("breakwater_%s_%s_%s", releaseVersion, runtime.GOOS, runtime.GOARCH)
	if got, want := run(t, "sh", "-ec", `cd "$0"; shasum -c checksums.txt`, dist), name+".tar.gz: OK\n"; got != want {
		t.Errorf("shasum said %q, want %q", got, want)
	}
	run(t, "tar", "-xzf", filepath.Join(dist, name+".tar.gz"), "-C", dist)
	gateway := filepath.Join(dist, name, "gateway")
	checkInstalled(t, gateway, "assets/npm/")

	if readFile(t, filepath.Join(dist, name, "LICENSE")) != readFile(t, "../LICENSE") {
		t.Error("the archive has another LICENSE")
	}
	info, err := buildinfo.ReadFile(gateway)
	if err != nil {
		t.Fatal(err)
	}
	if !strings.Contains(info.String(), "CGO_ENABLED=0") {
		t.Errorf("the binary is not static:\n%s", info)
	}
	inside := []string{"The Go standard library", "@fontsource/fira-code"}
	for _, dependency := range info.Deps {
		inside = append(inside, dependency.Path+"@"+dependency.Version)
	}
	for path := range pins(t) {
		npmPackage, _, _ := strings.Cut(path, "@")
		inside = append(inside, npmPackage)
	}
	licenses := readFile(t, filepath.Join(dist, name, "THIRD_PARTY_LICENSES.txt"))
	for _, part := range inside {
		if !strings.Contains(licenses, "== "+part+": ") {
			t.Errorf("the archive has no license for %s", part)
		}
	}
}

func TestInstallWithGo(t *testing.T) {
	goEnv := func(name string) string { return strings.TrimSpace(run(t, "go", "env", name)) }
	root := t.TempDir()
	buildWith(t, []string{
		// The module comes from the local repository, and what it needs from the usual module cache.
		"GIT_ALLOW_PROTOCOL=file",
		"GIT_CONFIG_COUNT=1",
		"GIT_CONFIG_KEY_0=url.file://" + taggedRepository(t) + ".insteadOf",
		"GIT_CONFIG_VALUE_0=https://" + module,
		"GOPRIVATE=" + filepath.Dir(module),
		"GOPROXY=file://" + goEnv("GOMODCACHE") + "/cache/download," + goEnv("GOPROXY"),
		"GOSUMDB=off",
		// The made-up release must stay out of that cache.
		"GOMODCACHE=" + filepath.Join(root, "modules"),
		"GOBIN=" + root,
		// As in `make dist`, so that the two share compiled packages.
		"CGO_ENABLED=0",
		"GOFLAGS=-trimpath -modcacherw",
	}, "go", "install", module+"/cmd/gateway@latest")
	checkInstalled(t, filepath.Join(root, "gateway"), "https://cdn.jsdelivr.net/npm/")
}

// taggedRepository commits the work tree to a new repository, as a release.
func taggedRepository(t *testing.T) string {
	t.Helper()
	repository := t.TempDir()
	run(t, "sh", "-ec", `
		export GIT_CONFIG_GLOBAL=/dev/null GIT_DIR="$0"
		git init --quiet --bare
		git --work-tree=.. add --all
		git --work-tree=.. -c user.name=test -c user.email=test@example.com commit --quiet --message release
		git tag "$1"`, repository, releaseVersion)
	return repository
}

// buildWith runs a build, which with an empty cache takes longer than [run] allows.
func buildWith(t *testing.T, env []string, program string, args ...string) {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), program, args...)
	cmd.Env = append(os.Environ(), env...)
	if output, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v: %v\n%s", cmd, err, output)
	}
}

// checkInstalled uses a binary far from the source. Its page must load GraphiQL from the given prefix.
func checkInstalled(t *testing.T, gateway, libraries string) {
	t.Helper()
	if got := run(t, gateway, "version"); !strings.HasPrefix(got, "Breakwater gateway "+releaseVersion+", ") {
		t.Errorf("got %q, want the version %s", got, releaseVersion)
	}
	start := func(args ...string) *harness.Gateway {
		cmd := exec.Command(gateway, append(args, "--listen", "127.0.0.1:0")...)
		cmd.Dir = t.TempDir()
		cmd.Env = []string{"TMPDIR=" + cmd.Dir}
		return harness.Attach(harness.StartProcess(t, cmd))
	}

	demo := start("demo")
	demo.Query(t, `{ product(sku: "anchor") { name stock } }`).
		Want(`{"product": {"name": "Folding anchor", "stock": null}}`, `{"code": "STOCK_DOWN"}`)
	page := demo.Do(t, http.MethodGet, "/", nil, "").Body
	for path := range pins(t) {
		if !strings.Contains(page, `="`+libraries+path+`"`) {
			t.Errorf("the page does not load %s%s", libraries, path)
		}
	}
	demo.Stop()

	service := harness.NewREST(t)
	service.Handle("*", harness.JSON(`"hello"`))
	own := start("serve", "-c", harness.Project{
		Config: "upstreams: {greeter: {url: '" + service.URL + "'}}",
		Schema: `type Query { greeting: String @rest(upstream: "greeter", path: "/greeting") }`,
	}.Write(t))
	own.Query(t, "{ greeting }").Want(`{"greeting": "hello"}`)
	own.Stop()
}
