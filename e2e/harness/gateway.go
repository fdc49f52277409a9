package harness

import (
	"bytes"
	"context"
	"encoding/json"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
)

// Project is the files that a user writes.
type Project struct {
	// Config is gateway.yaml, less its schema key.
	Config string
	// Schema is schema.graphql.
	Schema string
	// Files are any others, by their relative paths.
	Files map[string]string
}

// Write saves the project in a new folder, and returns the path of its config.
func (p Project) Write(t testing.TB) string {
	t.Helper()
	folder := t.TempDir()
	files := map[string]string{"gateway.yaml": p.Config + "\nschema: schema.graphql\n", "schema.graphql": p.Schema}
	maps.Copy(files, p.Files)
	for name, content := range files {
		name = filepath.Join(folder, name)
		must(t, os.MkdirAll(filepath.Dir(name), 0o700))
		must(t, os.WriteFile(name, []byte(content), 0o600))
	}
	return filepath.Join(folder, "gateway.yaml")
}

// Gateway is a running gateway process.
type Gateway struct {
	// URL is the root of the server, with no trailing slash.
	URL string

	client *http.Client
	stderr lockedBuffer
	stop   func()
}

// Start serves a project, with env (NAME=value) added to the environment.
func Start(t testing.TB, p Project, env ...string) *Gateway {
	t.Helper()
	return StartFile(t, p.Write(t), env...)
}

// StartFile serves a config that is already on disk.
func StartFile(t testing.TB, config string, env ...string) *Gateway {
	t.Helper()
	g := &Gateway{client: &http.Client{Transport: &http.Transport{}, Timeout: patience}}
	ctx, interrupt := context.WithCancel(context.Background())
	cmd := command(ctx, t, env, []string{"serve", "-c", config, "--listen", "127.0.0.1:0"})
	cmd.Stderr = &g.stderr
	cmd.Cancel = func() error { return cmd.Process.Signal(os.Interrupt) }
	cmd.WaitDelay = patience
	must(t, cmd.Start())

	exited := make(chan struct{})
	go func() {
		_ = cmd.Wait() // ProcessState tells an interrupt that was obeyed from a crash.
		close(exited)
	}()
	g.stop = func() {
		g.client.CloseIdleConnections()
		interrupt()
		<-exited
	}
	t.Cleanup(func() {
		g.Stop()
		if !cmd.ProcessState.Success() {
			t.Errorf("the gateway ended with %v", cmd.ProcessState)
		}
		if t.Failed() {
			t.Logf("the gateway's log:\n%s", g.Log())
		}
	})

	Await(t, "the gateway to listen", func() bool {
		select {
		case <-exited:
			t.FailNow()
		default:
		}
		return len(g.Logged("listening")) > 0
	})
	address, _ := g.Logged("listening")[0]["address"].(string)
	g.URL = "http://" + address
	return g
}

// Stop interrupts the gateway and waits for it to exit, so that its log is whole.
func (g *Gateway) Stop() { g.stop() }

// Log returns all that the gateway has logged so far.
func (g *Gateway) Log() string { return g.stderr.String() }

// Logged returns the attributes of each line so far that has the given message.
func (g *Gateway) Logged(message string) []map[string]any {
	var lines []map[string]any
	for line := range strings.Lines(g.Log()) {
		var attributes map[string]any
		if json.Unmarshal([]byte(line), &attributes) == nil && attributes["msg"] == message {
			lines = append(lines, attributes)
		}
	}
	return lines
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

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
