//go:build interop

package interop

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/breakwater-graphql/breakwater/e2e/harness"
)

// nginxConfig leaves proxy_next_upstream alone, so nginx never repeats a POST
// that it has begun to send. One process, so that killing it leaves no worker.
const nginxConfig = `
daemon off;
master_process off;
pid nginx.pid;
events {}
http {
	access_log off;
	client_body_temp_path temp; proxy_temp_path temp; fastcgi_temp_path temp; uwsgi_temp_path temp; scgi_temp_path temp;
	upstream gateways {
		server %s max_fails=0;
		server %s max_fails=0;
		keepalive 16;
	}
	server {
		listen %s;
		location / {
			proxy_pass http://gateways;
			proxy_http_version 1.1;
			proxy_set_header Connection "";
			add_header Replica $upstream_addr;
		}
	}
}`

func TestRollingRestartBehindNginxLosesNoRequest(t *testing.T) {
	ledger := harness.NewREST(t)
	ledger.Handle("/entries", harness.JSON(`{}`))
	config := harness.Project{
		Config: "shutdown: {drain_delay: 500ms}\nupstreams: {ledger: {url: '" + ledger.URL + "'}}",
		Schema: `type Query { ping: Boolean @rest(upstream: "ledger", path: "/ping") }
			type Entry { id: ID }
			type Mutation { add: Entry @rest(upstream: "ledger", method: POST, path: "/entries") }`,
	}.Write(t)
	replicas := []*harness.Gateway{harness.StartFile(t, config), harness.StartFile(t, config)}
	addresses := []string{replicas[0].Address(), replicas[1].Address()}
	load := startWrites(t, startNginx(t, addresses))

	for range 2 {
		for i, address := range addresses {
			load.awaitAnswersFrom(address)
			replicas[i].Terminate()
			replicas[i] = harness.StartAt(t, address, config)
			load.awaitAnswersFrom(address)
		}
	}
	load.stop()
	sent := load.sent.Load()
	t.Logf("sent %d requests", sent)
	if calls := len(ledger.Calls()); int64(calls) != sent {
		t.Errorf("the upstream got %d writes for %d requests", calls, sent)
	}
}

func startNginx(t *testing.T, replicas []string) (url string) {
	t.Helper()
	folder, address := t.TempDir(), "127.0.0.1:"+freePorts(t, 1)[0]
	if err := os.WriteFile(filepath.Join(folder, "nginx.conf"), fmt.Appendf(nil, nginxConfig, replicas[0], replicas[1], address), 0o600); err != nil {
		t.Fatal(err)
	}
	nginx := harness.StartProcess(t, exec.Command("nginx", "-p", folder, "-c", "nginx.conf", "-e", "stderr"))
	nginx.Await("nginx to answer", func() bool {
		response, err := http.Get("http://" + address + "/readyz")
		return err == nil && response.Body.Close() == nil
	})
	return "http://" + address
}

// writes is a steady load of mutations, any failure of which fails the test.
type writes struct {
	t    *testing.T
	stop func()
	sent atomic.Int64

	mu       sync.Mutex
	answered map[string]int // by the replica's address
}

func startWrites(t *testing.T, url string) *writes {
	const clients, requestsEach = 16, 50_000
	w := &writes{t: t, answered: map[string]int{}}
	client := &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: clients}, Timeout: 30 * time.Second}
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	var running sync.WaitGroup
	for range clients {
		running.Go(func() {
			for i := 0; i < requestsEach && ctx.Err() == nil; i++ {
				if err := w.send(client, url); err != nil {
					t.Error(err)
					return
				}
			}
		})
	}
	w.stop = func() { cancel(); running.Wait() }
	t.Cleanup(w.stop)
	return w
}

func (w *writes) send(client *http.Client, url string) error {
	w.sent.Add(1)
	response, err := client.Post(url+"/graphql", "application/json", strings.NewReader(`{"query":"mutation { add { id } }"}`))
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if body, _ := io.ReadAll(response.Body); string(body) != `{"data":{"add":{"id":null}}}` {
		return fmt.Errorf("got HTTP %d %s", response.StatusCode, body)
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	w.answered[response.Header.Get("Replica")]++
	return nil
}

func (w *writes) awaitAnswersFrom(address string) {
	count := func() int {
		w.mu.Lock()
		defer w.mu.Unlock()
		return w.answered[address]
	}
	before := count()
	harness.Await(w.t, "answers from "+address, func() bool { return count() > before+200 })
}
