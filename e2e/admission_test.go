package e2e_test

import (
	"crypto/tls"
	"crypto/x509"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/breakwater-graphql/breakwater/e2e/harness"
)

func TestRequestsPastTheConcurrencyAreShed(t *testing.T) {
	g := startHeld(t, withAdmin, "concurrency: 2")
	held := []*harness.Conn{g.hold(t), g.hold(t)}

	// That this is not a parse error shows that it was never parsed.
	shed := g.Query(t, "{{{")
	shed.WantRefusal(http.StatusServiceUnavailable, `{"code":"UNAVAILABLE","retryable":true,"retryAfter":1,"upstream":null}`)
	wantEqual(t, "Retry-After", shed.Header.Get("Retry-After"), "1")
	for _, probe := range []string{"/healthz", "/readyz"} {
		wantEqual(t, probe, g.Do(t, http.MethodGet, probe, nil, "").Status, http.StatusOK)
	}
	awaitMetrics(t, g.Gateway, "breakwater_requests_shed_total 1", "breakwater_requests_in_flight 2",
		`breakwater_upstream_calls_in_flight{operation="GET /Get",upstream="store"} 2`)

	close(g.release)
	for _, conn := range held {
		conn.Receive().Want(`{"item":{"id":"1"}}`)
	}
	awaitMetrics(t, g.Gateway, "breakwater_requests_in_flight 0")
	g.Query(t, readItem).Want(`{"item":{"id":"1"}}`)
}

func TestSlowHeadersAreCutOff(t *testing.T) {
	conn := startHeld(t, "", "header_timeout: 100ms").Dial(t)
	conn.Send("POST /graphql HTTP/1.1\r\nHost: gateway\r\n")
	conn.AwaitClose()
}

func TestIdleConnectionsAreClosed(t *testing.T) {
	conn := startHeld(t, "", "idle_timeout: 100ms, header_timeout: 1h").Dial(t)
	conn.Send(harness.RawPost(writeItem))
	conn.Receive().Want(`{"put":{"id":"2"}}`)
	conn.AwaitClose()
}

func TestSlowBodyIsRefusedButASlowUpstreamIsNot(t *testing.T) {
	g := startHeld(t, "", "body_timeout: 1s")
	patient := g.hold(t)

	slow, misplaced := g.Dial(t), g.Dial(t)
	partial := strings.TrimSuffix(harness.RawPost(readItem), "}")
	slow.Send(partial)
	misplaced.Send(strings.Replace(partial, "/graphql", "/other", 1))
	response := slow.Receive()
	response.WantRefusal(http.StatusRequestTimeout, refused("LIMIT_EXCEEDED"))
	wantContains(t, response.Body, "limits.body_timeout is 1s")
	slow.AwaitClose()
	misplaced.AwaitClose()

	close(g.release)
	patient.Receive().Want(`{"item":{"id":"1"}}`)
}

func TestClientThatDoesNotReadIsDropped(t *testing.T) {
	s := overREST(t)
	const size = 1 << 20
	s.on("Get", harness.JSON(`{"id":"`+strings.Repeat("x", size)+`"}`))
	p := s.project(itemSchema)
	p.Config += withAdmin + "limits: {body_timeout: 500ms, request_timeout: 3s, write_timeout: 100ms}"
	g := harness.Start(t, p)

	const copies = 24 // more than sockets buffer
	conn := g.Dial(t)
	conn.Send(harness.RawPost("{ item { " + repeated(copies, "a#: id") + " } }"))
	awaitMetrics(t, g, `breakwater_request_duration_seconds_count{route="/graphql"} 1`)
	if got := conn.AwaitClose(); got >= copies*size {
		t.Errorf("got all %d bytes", got)
	}
}

func TestListenerServesTLS(t *testing.T) {
	s := overREST(t)
	s.on("Get", harness.JSON(`{"id":"1"}`))
	ca := harness.NewAuthority(t)
	p := s.project(itemSchema)
	p.Files["cert.pem"], p.Files["key.pem"] = ca.Issue(t, "127.0.0.1")
	p.Config += "tls: {cert: cert.pem, key: key.pem}"
	g := harness.Start(t, p)

	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM([]byte(ca.PEM))
	for _, major := range []int{1, 2} {
		client := http.Client{Transport: &http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots}, ForceAttemptHTTP2: major == 2}}
		response, err := client.Post("https://"+g.Address()+"/graphql", "application/json", strings.NewReader(`{"query":"{ item { id } }"}`))
		if err != nil {
			t.Fatal(err)
		}
		body, _ := io.ReadAll(response.Body)
		response.Body.Close()
		wantJSON(t, "response", string(body), `{"data":{"item":{"id":"1"}}}`)
		wantEqual(t, "HTTP version", response.ProtoMajor, major)
	}
	wantEqual(t, "plain HTTP", g.Do(t, http.MethodGet, "/healthz", nil, "").Status, http.StatusBadRequest)
}

func TestListenerTLSNeedsBothFiles(t *testing.T) {
	s := overREST(t)
	for keys, want := range map[string]string{"{}": "tls: names no certificate", "{cert: schema.graphql}": "tls.key: is required"} {
		p := s.project(itemSchema)
		p.Config += "tls: " + keys
		wantContains(t, wantExit(t, 1, "check", "-c", p.Write(t)), want)
	}
}
