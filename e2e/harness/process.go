package harness

import (
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"
)

// Process is a running program. It is killed, at the latest, when its test ends.
type Process struct {
	t      testing.TB
	cmd    *exec.Cmd
	output lockedBuffer
	exited chan struct{}
	// reaped says that the test has asked how the program ended.
	reaped bool
}

// StartProcess starts cmd. Its output is logged if the test fails.
func StartProcess(t testing.TB, cmd *exec.Cmd) *Process {
	t.Helper()
	p := &Process{t: t, cmd: cmd, exited: make(chan struct{})}
	cmd.Stdout, cmd.Stderr = &p.output, &p.output
	cmd.WaitDelay = 5 * time.Second // for a child that keeps the output open
	must(t, cmd.Start())
	go func() {
		_ = cmd.Wait() // ProcessState has the outcome.
		close(p.exited)
	}()
	t.Cleanup(func() {
		p.Kill()
		if t.Failed() {
			t.Logf("the output of %v:\n%s", cmd, p.Log())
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
		match = listening.FindStringSubmatch(p.Log())
		return match != nil
	})
	return match[1]
}

// Await waits for done, and fails the test at once if the program exits first.
func (p *Process) Await(what string, done func() bool) {
	p.t.Helper()
	Await(p.t, what, func() bool {
		exited, isDone := p.hasExited(), done()
		if exited && !isDone {
			p.t.Fatalf("%v ended with %v while waiting for %s", p.cmd, p.cmd.ProcessState, what)
		}
		return isDone
	})
}

// Signal sends a signal, and does not wait.
func (p *Process) Signal(signal os.Signal) {
	p.t.Helper()
	must(p.t, p.cmd.Process.Signal(signal))
}

// Kill sends SIGKILL, and waits for the program to go.
func (p *Process) Kill() {
	_ = p.cmd.Process.Kill() // It may have gone already.
	<-p.exited
	p.reaped = true
}

// Terminate sends SIGTERM, and checks that the program exits cleanly.
func (p *Process) Terminate() {
	p.t.Helper()
	p.Signal(syscall.SIGTERM)
	p.WantExit(0)
}

// WantExit waits for the program to exit, and checks its exit code.
func (p *Process) WantExit(code int) {
	p.t.Helper()
	Await(p.t, "an exit", p.hasExited)
	p.reaped = true
	if p.cmd.ProcessState.ExitCode() != code {
		p.t.Errorf("%v ended with %v, want exit status %d", p.cmd, p.cmd.ProcessState, code)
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

// Log returns all that the program has written so far.
func (p *Process) Log() string { return p.output.String() }

// Logged returns the attributes of each JSON line so far that has the given message.
func (p *Process) Logged(message string) []map[string]any {
	var lines []map[string]any
	for line := range strings.Lines(p.Log()) {
		var attributes map[string]any
		if json.Unmarshal([]byte(line), &attributes) == nil && attributes["msg"] == message {
			lines = append(lines, attributes)
		}
	}
	return lines
}

// AwaitLogged returns the first line with the given message, once there is one.
func (p *Process) AwaitLogged(message string) map[string]any {
	p.t.Helper()
	p.Await("the line "+message, func() bool { return len(p.Logged(message)) > 0 })
	return p.Logged(message)[0]
}

type lockedBuffer struct {
	mu     sync.Mutex
	buffer bytes.Buffer
}

func (b *lockedBuffer) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.buffer.Write(p)
}

func (b *lockedBuffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.buffer.String()
}
