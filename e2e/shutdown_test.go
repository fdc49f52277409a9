package e2e_test

import (
	"net"
	"net/http"
	"os"
	"syscall"
	"testing"

	"github.com/breakwater-graphql/breakwater/e2e/harness"
)

// heldGateway is a gateway whose upstream answers readItem only when told to.
type heldGateway struct {
	*harness.Gateway
	store   *service
	release chan struct{}
}

// startHeld takes top-level keys, and members for limits.
func startHeld(t *testing.T, keys, limits string, env ...string) heldGateway {
	t.Helper()
	h := heldGateway{store: overREST(t), release: make(chan struct{})}
	h.store.on("Put", harness.JSON(`{"id":"2"}`))
	h.store.on("Get", harness.Func(func(call harness.Call) harness.Reply {
		select {
		case <-h.release:
		case <-call.Done:
		}
		return harness.JSON(`{"id":"1"}`)
	}))
	p := h.store.project(itemSchema, "policy: {timeout: 1m}")
	p.Config += keys + "\nlimits: {request_timeout: 1m, " + limits + "}"
	h.Gateway = harness.Start(t, p, env...)
	return h
}

// hold returns a connection whose request has reached the upstream.
func (h heldGateway) hold(t *testing.T) *harness.Conn {
	t.Helper()
	before := len(h.store.Calls())
	conn := h.Dial(t)
	conn.Send(harness.RawPost(readItem))
	h.Await("the call", func() bool { return len(h.store.Calls()) > before })
	return conn
}

func (h heldGateway) awaitRefusal() {
	address := h.Address()
	h.Await("the listener to close", func() bool {
		conn, err := net.Dial("tcp", address)
		if err == nil {
			conn.Close()
		}
		return err != nil
	})
}

func TestSIGTERMReportsNotReadyAndKeepsServing(t *testing.T) {
	g := startHeld(t, "shutdown: {drain_delay: 1h}", "")
	wantEqual(t, "/readyz", g.Do(t, http.MethodGet, "/readyz", nil, "").Status, http.StatusOK)
	used := g.Dial(t)
	used.Send(harness.RawPost(writeItem))
	wantEqual(t, "Connection", used.Receive().Header.Get("Connection"), "")

	g.Signal(syscall.SIGTERM)
	g.AwaitLogged("draining")
	g.Do(t, http.MethodGet, "/readyz", nil, "").WantRefusal(http.StatusServiceUnavailable, `{"code":"UNAVAILABLE"}`)
	wantEqual(t, "/healthz", g.Do(t, http.MethodGet, "/healthz", nil, "").Status, http.StatusOK)
	for _, conn := range []*harness.Conn{used, g.Dial(t)} {
		conn.Send(harness.RawPost(writeItem))
		response := conn.Receive()
		response.Want(`{"put":{"id":"2"}}`)
		wantEqual(t, "Connection", response.Header.Get("Connection"), "close")
	}

	g.Signal(syscall.SIGTERM)
	g.WantExit(1)
	wantContains(t, g.Log(), "second signal")
}

func TestShutdownFinishesWhatIsInFlight(t *testing.T) {
	t.Parallel()
	for signal, delay := range map[os.Signal]string{syscall.SIGTERM: "50ms", os.Interrupt: "1h"} {
		t.Run(signal.String(), func(t *testing.T) {
			g := startHeld(t, "shutdown: {timeout: 1m, drain_delay: "+delay+"}", "idle_timeout: 1h, header_timeout: 1h")
			silent, idle := g.Dial(t), g.Dial(t)
			idle.Send(harness.RawPost(writeItem))
			idle.Receive()
			busy := g.hold(t)

			g.Signal(signal)
			idle.AwaitClose()
			silent.AwaitClose()
			g.awaitRefusal()
			close(g.release)
			busy.Receive().Want(`{"item":{"id":"1"}}`)
			g.WantExit(0)
		})
	}
}

func TestShutdownTimeoutExitsWithFailure(t *testing.T) {
	g := startHeld(t, "shutdown: {drain_delay: 0s, timeout: 300ms}", "")
	busy := g.hold(t)
	g.Signal(syscall.SIGTERM)
	g.WantExit(1)
	wantEqual(t, "bytes sent", busy.AwaitClose(), 0)
	wantContains(t, g.Log(), "shutdown.timeout (300ms)")
}

func TestSecondSignalStopsAtOnce(t *testing.T) {
	g := startHeld(t, "shutdown: {timeout: 1h}", "")
	g.hold(t)
	g.Signal(os.Interrupt)
	g.AwaitLogged("stopping")
	g.Signal(os.Interrupt)
	g.WantExit(1)
}
