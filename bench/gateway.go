package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"time"
)

// gateway is a running gateway process.
type gateway struct {
	url, adminURL string
	client        *http.Client
	process       *exec.Cmd
	folder        string
}

// startGateway serves files, one of which is gateway.yaml, less its addresses.
func (b *bench) startGateway(ctx context.Context, files map[string]string, env ...string) (_ *gateway, err error) {
	g := &gateway{client: &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: maxInFlight}, Timeout: patience}}
	if g.folder, err = os.MkdirTemp("", "breakwater-bench-"); err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			g.stop()
		}
	}()
	for name, content := range files {
		if name == "gateway.yaml" {
			content += "\nlisten: " + anyLoopbackPort + "\nadmin: " + anyLoopbackPort
		}
		if err := os.WriteFile(filepath.Join(g.folder, name), []byte(content), 0o600); err != nil {
			return nil, err
		}
	}
	log, err := os.Create(filepath.Join(g.folder, "log"))
	if err != nil {
		return nil, err
	}
	defer log.Close()
	process := exec.CommandContext(ctx, b.binary, "serve", "-c", filepath.Join(g.folder, "gateway.yaml")) //nolint:gosec // The user names the binary.
	process.Env, process.Stderr = append(os.Environ(), env...), log
	if err := process.Start(); err != nil {
		return nil, err
	}
	g.process = process
	admin, address, err := awaitAddresses(ctx, log.Name())
	g.url, g.adminURL = "http://"+address+"/graphql", "http://"+admin
	return g, err
}

var listening = regexp.MustCompile(`(?s)"serving admin","address":"(.+?)".*"listening","address":"(.+?)"`)

func awaitAddresses(ctx context.Context, logFile string) (admin, public string, _ error) {
	for deadline := time.Now().Add(patience); ; {
		log, err := os.ReadFile(logFile)
		if match := listening.FindSubmatch(log); match != nil {
			return string(match[1]), string(match[2]), nil
		}
		if time.Now().After(deadline) {
			return "", "", fmt.Errorf("the gateway did not start:\n%s", log)
		}
		if err := errors.Join(err, sleepUntil(ctx, time.Now().Add(20*time.Millisecond))); err != nil {
			return "", "", err
		}
	}
}

func (g *gateway) stop() {
	g.client.CloseIdleConnections()
	if g.process != nil {
		_ = g.process.Process.Kill() // An interrupt may have ended it already.
		_ = g.process.Wait()         // It reports the kill.
	}
	os.RemoveAll(g.folder)
}

var (
	peakMemoryLine = regexp.MustCompile(`VmHWM:\s+(\d+) kB`)
	goroutinesLine = regexp.MustCompile(`(?m)^go_goroutines (\d+)`)
)

// peakMemory is the most that the process has had resident, in MiB.
func (g *gateway) peakMemory() (int, error) {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", g.process.Process.Pid))
	if err != nil {
		return 0, err
	}
	kib, err := findNumber(peakMemoryLine, status)
	return kib / 1024, err
}

func (g *gateway) goroutines() (int, error) {
	response, err := g.client.Get(g.adminURL + "/metrics")
	if err != nil {
		return 0, err
	}
	defer response.Body.Close()
	metrics, err := io.ReadAll(response.Body)
	if err != nil {
		return 0, err
	}
	return findNumber(goroutinesLine, metrics)
}

func findNumber(pattern *regexp.Regexp, text []byte) (int, error) {
	match := pattern.FindSubmatch(text)
	if match == nil {
		return 0, fmt.Errorf("found no line like %s", pattern)
	}
	return strconv.Atoi(string(match[1]))
}
