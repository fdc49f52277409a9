package harness

import (
	"fmt"
	"maps"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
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
	*Process
	// URL is the root of the server, with no trailing slash.
	URL string

	client *http.Client
}

// Start serves a project, with env (NAME=value) added to the environment.
func Start(t testing.TB, p Project, env ...string) *Gateway {
	t.Helper()
	return StartFile(t, p.Write(t), env...)
}

// StartFile serves a config that is already on disk.
func StartFile(t testing.TB, config string, env ...string) *Gateway {
	t.Helper()
	return StartAt(t, "127.0.0.1:0", config, env...)
}

// StartAt is [StartFile] at a given address.
func StartAt(t testing.TB, address, config string, env ...string) *Gateway {
	t.Helper()
	cmd := Command(t, "serve", "-c", config, "--listen", address)
	cmd.Env = append(cmd.Env, env...)
	return startGateway(t, cmd)
}

// StartDev runs a project under `gateway dev`, whose log is not JSON.
func StartDev(t testing.TB, p Project) *Gateway {
	t.Helper()
	return StartCommand(t, "dev", p.Write(t))
}

// StartCommand runs serve or dev on a config that is already on disk.
func StartCommand(t testing.TB, command, config string) *Gateway {
	t.Helper()
	return startGateway(t, Command(t, command, "-c", config, "--listen", "127.0.0.1:0"))
}

func startGateway(t testing.TB, cmd *exec.Cmd) *Gateway {
	t.Helper()
	g := &Gateway{Process: StartProcess(t, cmd), client: &http.Client{Transport: &http.Transport{}, Timeout: patience}}
	t.Cleanup(g.Stop)
	g.URL = "http://" + g.Address()
	return g
}

// Admin returns a view of the gateway whose requests go to its admin server.
func (g *Gateway) Admin() *Gateway {
	g.t.Helper()
	admin := *g
	admin.URL = fmt.Sprint("http://", g.AwaitLogged("serving admin")["address"])
	return &admin
}

// Stop interrupts the gateway and checks that it exits cleanly, unless the test
// has already seen to its end. Its log is then whole.
func (g *Gateway) Stop() {
	g.t.Helper()
	g.client.CloseIdleConnections()
	if !g.reaped {
		_ = g.cmd.Process.Signal(os.Interrupt) // If it has crashed, the exit code says so.
		g.WantExit(0)
	}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
