// Package process runs servers for tests that signal or kill them.
package process

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"syscall"
	"testing"

	"github.com/breakwater-graphql/breakwater/e2e/harness"
)

// BuildGateway builds the gateway with flags for `go build`, and returns its path.
func BuildGateway(t testing.TB, flags ...string) string {
	t.Helper()
	binary := filepath.Join(t.TempDir(), "gateway")
	build := exec.CommandContext(t.Context(), "go", "build", "-o", binary)
	build.Args = append(append(build.Args, flags...), "github.com/breakwater-graphql/breakwater/cmd/gateway")
	if output, err := build.CombinedOutput(); err != nil {
		t.Fatalf("building the gateway: %v\n%s", err, output)
	}
	return binary
}

// Process is a running program. It is killed, at the latest, when its test ends.
type Process struct {
	t       testing.TB
	cmd     *exec.Cmd
	logFile string
	exited  chan struct{}
}

// Start starts cmd. Its output is logged if the test fails.
func Start(t testing.TB, cmd *exec.Cmd) *Process {
	t.Helper()
	p := &Process{t: t, cmd: cmd, logFile: filepath.Join(t.TempDir(), "log"), exited: make(chan struct{})}
	log, err := os.Create(p.logFile)
	if err != nil {
		t.Fatal(err)
	}
	defer log.Close()
	cmd.Stdout, cmd.Stderr = log, log
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	go func() {
		_ = cmd.Wait() // Terminate reads the outcome from ProcessState.
		close(p.exited)
	}()
	t.Cleanup(func() {
		p.Kill()
		if t.Failed() {
			t.Logf("the output of %v:\n%s", cmd, p.output())
		}
	})
	return p
}

// listening matches the gateway's line, in JSON or text, and that of Prometheus,
// which first logs the port 0 that it was given.
var listening = regexp.MustCompile(`(?i)listening.*address\W+(127\.0\.0\.1:[1-9]\d*)\W`)

// Address waits for the program to log the loopback address that it listens on.
func (p *Process) Address() string {
	p.t.Helper()
	var match []string
	p.Await("it to listen", func() bool {
		match = listening.FindStringSubmatch(p.output())
		return match != nil
	})
	return match[1]
}

// Await waits for done, and fails the test at once if the program exits first.
func (p *Process) Await(what string, done func() bool) {
	p.t.Helper()
	harness.Await(p.t, what, func() bool {
		if p.hasExited() {
			p.t.Fatalf("%v ended with %v while waiting for %s", p.cmd, p.cmd.ProcessState, what)
		}
		return done()
	})
}

// Kill sends SIGKILL, and waits for the program to go.
func (p *Process) Kill() {
	_ = p.cmd.Process.Kill() // It may have gone already.
	<-p.exited
}

// Terminate sends SIGTERM, and checks that the program exits cleanly.
func (p *Process) Terminate() {
	p.t.Helper()
	if err := p.cmd.Process.Signal(syscall.SIGTERM); err != nil {
		p.t.Fatal(err)
	}
	harness.Await(p.t, "a clean exit", p.hasExited)
	if !p.cmd.ProcessState.Success() {
		p.t.Errorf("%v ended with %v", p.cmd, p.cmd.ProcessState)
	}
}

func (p *Process) hasExited() bool {
	select {
	case <-p.exited:
		return true
	default:
		return false
	}
}

func (p *Process) output() string {
	content, err := os.ReadFile(p.logFile)
	if err != nil {
		p.t.Error(err)
	}
	return string(content)
}
