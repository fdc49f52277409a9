package breakwater_test

import (
	"crypto/tls"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/breakwater-graphql/breakwater"
	"github.com/breakwater-graphql/breakwater/e2e/harness"
)

// project is a gateway in this process, so that the race detector sees it.
type project struct {
	*breakwater.Gateway
	t      *testing.T
	folder string
}

func load(t *testing.T, files harness.Project, options breakwater.Options) project {
	t.Helper()
	path := files.Write(t)
	options.Logger = slog.New(slog.DiscardHandler)
	g, err := breakwater.Load(t.Context(), path, options)
	must(t, err)
	t.Cleanup(func() { must(t, g.Close()) })
	return project{g, t, filepath.Dir(path)}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// save replaces a file as editors do, by renaming another over it.
func (p project) save(name, content string) {
	p.t.Helper()
	name = filepath.Join(p.folder, name)
	must(p.t, os.MkdirAll(filepath.Dir(name), 0o700))
	must(p.t, os.WriteFile(name+"~", []byte(content), 0o600))
	must(p.t, os.Rename(name+"~", name))
}

func (p project) reload(config string) {
	p.t.Helper()
	p.save("gateway.yaml", config+"\nschema: schema.graphql")
	must(p.t, p.Reload(p.t.Context()))
}

// serve returns the address.
func (p project) serve() string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(p.t, err)
	ended := make(chan error)
	go func() { ended <- p.Serve(p.t.Context(), listener) }()
	p.t.Cleanup(func() { must(p.t, <-ended) })
	return listener.Addr().String()
}

func (p project) do(method, path, body string) string {
	r, w := httptest.NewRequest(method, "http://localhost"+path, strings.NewReader(body)), httptest.NewRecorder()
	r.Header.Set("Content-Type", "application/json")
	p.ServeHTTP(w, r)
	return w.Body.String()
}

func (p project) query(text string) string {
	return p.do(http.MethodPost, "/graphql", fmt.Sprintf(`{"query": %q}`, text))
}

func (p project) await(query, part string) {
	p.t.Helper()
	harness.Await(p.t, query+" to give "+part, func() bool { return strings.Contains(p.query(query), part) })
}

func wantParts(t *testing.T, got string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(got, part) {
			t.Errorf("got %s, want it to hold %s", got, part)
		}
	}
}

const (
	itemProto  = `syntax = "proto3"; message Item { string id = 1; } service S { rpc Get(Item) returns (Item); }`
	itemSchema = `type Query { id: ID @grpc(upstream: "u", method: "S/Get", select: "id") }`
	nameSchema = `type Query { name: String @rest(upstream: "u", path: "/name") }`
)

func TestReloadFailsNoRequest(t *testing.T) {
	u := harness.NewGRPC(t, harness.Protos{"s.proto": itemProto})
	u.Handle("/S/Get", harness.JSON(`{"id": "1"}`))
	// Each user-agent needs a new connection.
	config := func(n int) string {
		return fmt.Sprintf("upstreams: {u: {url: %q, headers: {set: {user-agent: v%d}}}}", u.URL, n/2)
	}
	p := load(t, harness.Project{Config: config(0), Schema: itemSchema}, breakwater.Options{})
	var done atomic.Bool
	var clients sync.WaitGroup
	defer clients.Wait()
	defer done.Store(true)
	for range 4 {
		clients.Go(func() {
			for !done.Load() && !t.Failed() {
				wantParts(t, p.query("{ id }"), `{"data":{"id":"1"}}`)
			}
		})
	}
	for n := range 20 {
		p.reload(config(n))
	}
}

func TestReloadRetiresAConnectionAfterItsLastRequest(t *testing.T) {
	old, next := harness.NewGRPC(t, harness.Protos{"s.proto": itemProto}), harness.NewGRPC(t, harness.Protos{"s.proto": itemProto})
	arrived, release, answer := make(chan struct{}), make(chan struct{}), make(chan string)
	old.Handle("/S/Get", harness.Func(func(harness.Call) harness.Reply {
		close(arrived)
		<-release
		return harness.JSON(`{"id": "old"}`)
	}))
	next.Handle("/S/Get", harness.JSON(`{"id": "new"}`))
	const config = "upstreams: {u: {url: %q, policy: {timeout: 9s}}}"
	p := load(t, harness.Project{Config: fmt.Sprintf(config, old.URL), Schema: itemSchema}, breakwater.Options{})
	go func() { answer <- p.query("{ id }") }()
	<-arrived
	p.reload(fmt.Sprintf(config, old.URL))
	p.reload(fmt.Sprintf(config, next.URL))
	wantParts(t, p.query("{ id }"), `"new"`)
	close(release)
	wantParts(t, <-answer, `{"data":{"id":"old"}}`)
}

func TestReloadKeepsWhatHasNotChanged(t *testing.T) {
	var opened, closed, tokens atomic.Int32
	u := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, `"a"`) }))
	u.Config.ConnState = func(_ net.Conn, state http.ConnState) {
		switch state {
		case http.StateNew:
			opened.Add(1)
		case http.StateClosed:
			closed.Add(1)
		default:
		}
	}
	u.Start()
	defer u.Close()
	login := harness.NewREST(t)
	login.Handle("/token", harness.Func(func(harness.Call) harness.Reply {
		tokens.Add(1)
		return harness.JSON(`{"access_token": "t"}`)
	}))
	config := func(url string) string {
		return fmt.Sprintf(`
policy: {stale: {max_age: 1h}, retry: {attempts: 1}, breaker: {requests: 1, calls: 1, after: 0s, delay: 1h}}
upstreams: {u: {url: %q, auth: {oauth2: {token_url: "%s/token", client_id: i, client_secret: s}}}}`, url, login.URL)
	}
	p := load(t, harness.Project{Config: config(u.URL), Schema: nameSchema}, breakwater.Options{Development: true})
	wantParts(t, p.query("{ name }"), `"a"`)
	p.reload(config(u.URL) + "\nlimits: {depth: 9}")
	wantParts(t, p.query("{ name }"), `"a"`)
	if opened.Load() != 1 || tokens.Load() != 1 {
		t.Errorf("used %d connections and %d tokens, want one of each", opened.Load(), tokens.Load())
	}

	p.do(http.MethodPut, "/dev/faults", "u=UNAVAILABLE, Query.name=UNAVAILABLE")
	harness.Await(t, "an open breaker", func() bool {
		p.query("{ name }")
		return strings.Contains(p.do(http.MethodGet, "/dev/upstreams", ""), `"open"`)
	})
	p.save("schema.graphql", strings.Replace(nameSchema, "name:", "title:", 1))
	p.reload(config(u.URL))
	wantParts(t, p.do(http.MethodGet, "/dev/upstreams", ""), `"breaker":"open"`, `"faults":["u=UNAVAILABLE"]`)
	wantParts(t, p.query("{ title }"), `"title":"a"`, "stale")

	p.reload(config(u.URL + "/v2"))
	wantParts(t, p.do(http.MethodGet, "/dev/upstreams", ""), `"breaker":"closed"`)
	wantParts(t, p.query("{ title }"), `"title":null`)
	harness.Await(t, "the old connection to close", func() bool { return closed.Load() == 1 })
}

func TestReloadOnSave(t *testing.T) {
	u := harness.NewGRPC(t, harness.Protos{"s.proto": itemProto}, harness.WithoutReflection())
	u.Handle("/S/Get", harness.JSON(`{"id": "1"}`))
	p := load(t, harness.Project{Files: map[string]string{
		"gateway.yaml":   fmt.Sprintf("schema: '*.graphql'\nupstreams: {u: {url: %q, protos: [s.proto]}}", u.URL),
		"schema.graphql": itemSchema,
		"s.proto":        `syntax = "proto3"; import "types/item.proto"; service S { rpc Get(Item) returns (Item); }`,

		"types/item.proto": `syntax = "proto3"; message Item { string id = 1; }`,
	}}, breakwater.Options{Watch: true})

	p.save("more.graphql", `extend type Query { again: ID @grpc(upstream: "u", method: "S/Get", select: "id") }`)
	p.await("{ again }", `"again":"1"`)
	p.save("types/item.proto", `syntax = "proto3"; message Item { string id = 2; }`)
	p.await("{ id }", `"id":""`)
	must(t, os.Remove(filepath.Join(p.folder, "more.graphql")))
	p.await("{ again }", "GRAPHQL_VALIDATION_FAILED")
}

func TestReloadLengthensTheTimeToAnswer(t *testing.T) {
	u := harness.NewREST(t)
	u.Handle("/name", harness.Hang())
	config := "upstreams: {u: {url: " + u.URL + ", policy: {timeout: 100ms}}}"
	p := load(t, harness.Project{Config: config + "\nlimits: {request_timeout: 1ms, body_timeout: 1ms, write_timeout: 1ms}", Schema: nameSchema}, breakwater.Options{})
	address := p.serve()
	p.reload(config)
	response, err := http.Post("http://"+address+"/graphql", "application/json", strings.NewReader(`{"query": "{ name }"}`))
	must(t, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	must(t, err)
	wantParts(t, string(body), "DEADLINE_EXCEEDED")
}

func TestReloadRenewsTheCertificate(t *testing.T) {
	authority := harness.NewAuthority(t)
	cert, key := authority.Issue(t, "first.test")
	p := load(t, harness.Project{
		Config: "tls: {cert: cert.pem, key: key.pem}\nupstreams: {u: {url: " + harness.NewREST(t).URL + "}}",
		Schema: nameSchema, Files: map[string]string{"cert.pem": cert, "key.pem": key},
	}, breakwater.Options{Watch: true})
	address := p.serve()

	cert, key = authority.Issue(t, "second.test")
	p.save("cert.pem", cert)
	p.save("key.pem", key)
	harness.Await(t, "the new certificate", func() bool {
		conn, err := tls.Dial("tcp", address, &tls.Config{InsecureSkipVerify: true})
		must(t, err)
		defer conn.Close()
		return conn.ConnectionState().PeerCertificates[0].DNSNames[0] == "second.test"
	})
}
