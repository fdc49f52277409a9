package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strconv"
	"strings"
	"time"
)

const gatewayCore, loadCore = "0", "1"

// launch says how to start a gateway.
type launch struct {
	// files are the contents of its working folder.
	files map[string]string
	env   []string
	// pinned keeps it on gatewayCore.
	pinned bool
	// admin is not the default, and has a cost: it turns metrics on.
	admin bool
}

// process is a running program, in a folder of its own.
type process struct {
	command *exec.Cmd
	folder  string
	startUp time.Duration
}

// start runs command, and returns once it is ready.
func (l launch) start(ctx context.Context, command []string, isReady func(log string) bool) (_ *process, err error) {
	const limit = 30 * time.Second
	p := &process{}
	if p.folder, err = os.MkdirTemp("", "breakwater-bench-"); err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			p.stop()
		}
	}()
	if err := writeFiles(p.folder, l.files); err != nil {
		return nil, err
	}
	log, err := os.Create(filepath.Join(p.folder, "log"))
	if err != nil {
		return nil, err
	}
	defer log.Close()
	if l.pinned {
		command = append([]string{"taskset", "-c", gatewayCore}, command...)
	}
	cmd := exec.CommandContext(ctx, command[0], command[1:]...) //nolint:gosec // The user names the binary.
	cmd.Dir, cmd.Stdout, cmd.Stderr = p.folder, log, log
	cmd.Env = append(cmd.Environ(), l.env...)
	began := time.Now()
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	for p.command = cmd; ; {
		text, err := os.ReadFile(log.Name())
		if p.startUp = time.Since(began); isReady(string(text)) {
			return p, nil
		}
		if p.startUp > limit || p.hasEnded() {
			return nil, fmt.Errorf("the gateway did not start:\n%s", text)
		}
		if err := errors.Join(err, sleepUntil(ctx, time.Now().Add(5*time.Millisecond))); err != nil {
			return nil, err
		}
	}
}

func writeFiles(folder string, files map[string]string) error {
	for name, content := range files {
		if err := os.WriteFile(filepath.Join(folder, name), []byte(content), 0o600); err != nil {
			return err
		}
	}
	return nil
}

func (p *process) stop() {
	if p.command != nil {
		_ = p.command.Process.Kill() // An interrupt may have ended it already.
		_ = p.command.Wait()         // It reports the kill.
	}
	os.RemoveAll(p.folder)
}

func (p *process) read(name string) ([]byte, error) {
	return os.ReadFile(fmt.Sprintf("/proc/%d/%s", p.command.Process.Pid, name))
}

// hasEnded relies on an ended process having no memory.
func (p *process) hasEnded() bool {
	_, err := p.peakMemory()
	return err != nil
}

var peakMemoryLine = regexp.MustCompile(`VmHWM:\s+(\d+) kB`)

// peakMemory is the most that the process has had resident, in MiB.
func (p *process) peakMemory() (int, error) {
	status, err := p.read("status")
	if err != nil {
		return 0, err
	}
	kib, err := findNumber(peakMemoryLine, status)
	return kib / 1024, err
}

// cpuTime is the user and system time of the process.
func (p *process) cpuTime() (time.Duration, error) {
	stat, err := p.read("stat")
	if err != nil {
		return 0, err
	}
	const user, system = 11, 12
	return sumTicks(string(stat)[strings.LastIndex(string(stat), ")")+1:], user, system)
}

// gatewayCoreTime is how long gatewayCore has been busy, with any process.
func gatewayCoreTime() (time.Duration, error) {
	stat, err := os.ReadFile("/proc/stat")
	if err != nil {
		return 0, err
	}
	const user, nice, system, irq, softIRQ, steal = 0, 1, 2, 5, 6, 7
	_, line, _ := strings.Cut(string(stat), "\ncpu"+gatewayCore+" ")
	return sumTicks(line, user, nice, system, irq, softIRQ, steal)
}

func sumTicks(line string, columns ...int) (sum time.Duration, _ error) {
	const clockTick = 10 * time.Millisecond // /proc counts in these, whatever the kernel's own rate.
	fields := strings.Fields(line)
	for _, column := range columns {
		ticks, err := strconv.Atoi(fields[column])
		if err != nil {
			return 0, err
		}
		sum += time.Duration(ticks) * clockTick
	}
	return sum, nil
}

// moveToLoadCore takes this process, and so the upstream and wrk, off the gateway's core.
func moveToLoadCore(ctx context.Context) error {
	runtime.GOMAXPROCS(1)
	return runTool(ctx, "taskset", "--all-tasks", "--cpu-list", "--pid", loadCore, strconv.Itoa(os.Getpid()))
}

func runTool(ctx context.Context, name string, args ...string) error {
	if output, err := exec.CommandContext(ctx, name, args...).CombinedOutput(); err != nil { //nolint:gosec // The callers name fixed tools.
		return fmt.Errorf("%s: %w\n%s", name, err, output)
	}
	return nil
}
