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

	build := exec.Command("go", "build", "-o", binary)
	if info, ok := debug.ReadBuildInfo(); ok && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		build.Args = append(build.Args, "-race")
	}
	build.Args = append(build.Args, mainPackage)
	if output, err := build.CombinedOutput(); err != nil {
		panic(fmt.Sprintf("building the gateway: %v\n%s", err, output))
	}
	m.Run()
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

func command(ctx context.Context, t testing.TB, env, args []string) *exec.Cmd {
	t.Helper()
	if binary == "" {
		t.Fatal("call harness.Main from TestMain")
	}
	if err := noteSources(); err != nil {
		t.Fatalf("listing the gateway's sources: %v", err)
	}
	cmd := exec.CommandContext(ctx, binary, args...)
	// Left alone, the race detector waits a second at exit.
	cmd.Env = append(append(os.Environ(), "GORACE=atexit_sleep_ms=0"), env...)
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
	cmd := command(ctx, t, nil, args)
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
