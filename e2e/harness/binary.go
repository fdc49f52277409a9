// Package harness drives the built gateway as its users do: through its command
// line and its sockets, against real servers on loopback.
//
// A test package calls [Main] from TestMain. A test scripts upstreams with
// [NewREST] and [NewGRPC], serves a [Project] with [Start], and checks answers
// with [Response.Want]. Everything stops when the test ends.
package harness

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
)

const (
	mainPackage = "github.com/breakwater-graphql/breakwater/cmd/gateway"
	// patience bounds every wait. It is only ever used up by a failing test.
	patience = 30 * time.Second
)

// binary is the path of the gateway. TestMain has no other way to hand it to tests.
var binary string

// Main builds the gateway, with the race detector if the tests have it, and
// runs the tests. Call it from TestMain.
func Main(m *testing.M) {
	folder, err := os.MkdirTemp("", "breakwater-test-")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(folder)
	binary = filepath.Join(folder, "gateway")

	var flags []string
	if info, ok := debug.ReadBuildInfo(); ok && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		flags = []string{"-race"}
	}
	if err := build(binary, flags); err != nil {
		panic(err)
	}
	m.Run()
}

// Build builds another gateway, with flags for `go build`, and returns its path.
func Build(t testing.TB, flags ...string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "gateway")
	must(t, build(path, flags))
	return path
}

func build(path string, flags []string) error {
	output, err := exec.Command("go", slices.Concat([]string{"build", "-o", path}, flags, []string{mainPackage})...).CombinedOutput()
	if err != nil {
		return fmt.Errorf("building the gateway: %w\n%s", err, output)
	}
	return nil
}

// noteSources makes go test's cache depend on the gateway's sources, which the
// tests do not import. The cache watches what a running test opens.
var noteSources = sync.OnceValue(func() error {
	folders, err := exec.Command("go", "list", "-deps", "-f", "{{if and .Module .Module.Main}}{{.Dir}}{{end}}", mainPackage).Output()
	if err != nil {
		return err
	}
	for folder := range strings.Lines(string(folders)) {
		if _, err := os.ReadDir(strings.TrimSpace(folder)); err != nil {
			return err
		}
	}
	return nil
})

// Command returns a command of the gateway, for [StartProcess].
func Command(t testing.TB, args ...string) *exec.Cmd {
	t.Helper()
	return command(context.Background(), t, args)
}

func command(ctx context.Context, t testing.TB, args []string) *exec.Cmd {
	t.Helper()
	if binary == "" {
		t.Fatal("call harness.Main from TestMain")
	}
	if err := noteSources(); err != nil {
		t.Fatalf("listing the gateway's sources: %v", err)
	}
	cmd := exec.CommandContext(ctx, binary, args...)
	// A test's spans must not go to the developer's own collector.
	cmd.Env = slices.DeleteFunc(os.Environ(), func(entry string) bool { return strings.HasPrefix(entry, "OTEL_") })
	// Left alone, the race detector waits a second at exit.
	cmd.Env = append(cmd.Env, "GORACE=atexit_sleep_ms=0")
	return cmd
}

// Result is what a finished command left behind.
type Result struct {
	Stdout, Stderr string
	ExitCode       int
}

// Run runs a command of the gateway to its end.
func Run(t testing.TB, args ...string) Result {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	var stdout, stderr bytes.Buffer
	cmd := command(ctx, t, args)
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if err := cmd.Run(); cmd.ProcessState == nil || ctx.Err() != nil {
		t.Fatalf("gateway %q: %v\n%s", args, err, &stderr)
	}
	return Result{stdout.String(), stderr.String(), cmd.ProcessState.ExitCode()}
}

// Await returns once done does, and fails the test if that takes too long.
func Await(t testing.TB, what string, done func() bool) {
	t.Helper()
	ticker := time.NewTicker(10 * time.Millisecond)
	defer ticker.Stop()
	for deadline := time.Now().Add(patience); !done(); <-ticker.C {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting for %s", what)
		}
	}
}
