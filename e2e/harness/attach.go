package harness

import "net/http"

// Attach returns a client of a gateway that was started by other means than
// [Start]. It shares no connection with any other.
func Attach(p *Process) *Gateway {
	p.t.Helper()
	return &Gateway{Process: p, URL: "http://" + p.Address(), client: &http.Client{Transport: &http.Transport{}, Timeout: patience}}
}

// HangUp closes the client's idle connections.
func (g *Gateway) HangUp() { g.client.CloseIdleConnections() }
