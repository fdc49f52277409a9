package harness

import (
	"io"
	"log"
	"maps"
	"net/http"
	"net/http/httptest"
	"testing"

	"google.golang.org/protobuf/encoding/protojson"
)

// NewREST starts an HTTP server.
func NewREST(t testing.TB, given ...Option) *Upstream {
	t.Helper()
	u, o := newUpstream(t, "http", given)
	server := &httptest.Server{
		Listener: u.listener,
		TLS:      o.tls,
		// Tests break handshakes on purpose.
		Config: &http.Server{Handler: http.HandlerFunc(u.serveHTTP), ErrorLog: log.New(io.Discard, "", 0)},
	}
	if o.tls != nil {
		server.StartTLS()
	} else {
		server.Start()
	}
	t.Cleanup(func() {
		u.SetDown(true)
		server.Close()
	})
	return u
}

func (u *Upstream) serveHTTP(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		panic(http.ErrAbortHandler)
	}
	header := r.Header.Clone()
	header.Set("Host", r.Host)
	reply := u.answer(r.Context(), r.URL.EscapedPath(), Call{Method: r.Method, Target: r.RequestURI, Header: header, Body: string(body)})
	if reply.drop {
		panic(http.ErrAbortHandler)
	}
	if reply.failure != nil {
		reply.Body = protojson.Format(reply.failure.Proto())
	}
	w.Header()["Content-Type"] = nil // Stops net/http from guessing one.
	maps.Copy(w.Header(), reply.Header)
	w.WriteHeader(reply.Status)
	_, _ = io.WriteString(w, reply.Body) // The gateway may hang up on a reply.
}
