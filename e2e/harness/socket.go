package harness

import (
	"context"
	"encoding/json"
	"fmt"
	"testing"

	"github.com/coder/websocket"
)

// Socket is a client of graphql-transport-ws.
type Socket struct {
	t    testing.TB
	conn *websocket.Conn
}

// Upgrade opens a WebSocket, and sends nothing. If that is refused, it returns nil
// and the status. Headers are given as name, value, name, value.
func (g *Gateway) Upgrade(t testing.TB, headers ...string) (*Socket, int) {
	t.Helper()
	conn, answer, err := websocket.Dial(t.Context(), g.URL+"/graphql", &websocket.DialOptions{ //nolint:bodyclose // Dial does
		HTTPClient: g.client, HTTPHeader: Header(headers...), Subprotocols: []string{"graphql-transport-ws"},
	})
	if answer == nil {
		t.Fatal(err)
	}
	if err != nil {
		return nil, answer.StatusCode
	}
	conn.SetReadLimit(-1)
	s := &Socket{t, conn}
	t.Cleanup(s.HangUp)
	return s, answer.StatusCode
}

// Socket opens a WebSocket, and has payload accepted in connection_init.
func (g *Gateway) Socket(t testing.TB, payload string, headers ...string) *Socket {
	t.Helper()
	s, status := g.Upgrade(t, headers...)
	if s == nil {
		t.Fatalf("the socket was refused with HTTP %d", status)
	}
	s.Send(`{"type":"connection_init","payload":` + payload + `}`)
	s.Receive("connection_ack", "")
	return s
}

// HangUp drops the connection.
func (s *Socket) HangUp() { _ = s.conn.CloseNow() } // It may be closed already.

// Send writes a message.
func (s *Socket) Send(message string) {
	s.t.Helper()
	must(s.t, s.conn.Write(s.t.Context(), websocket.MessageText, []byte(message)))
}

// Start sends an operation that is plain ASCII.
func (s *Socket) Start(id, query string) Operation {
	s.t.Helper()
	s.Send(fmt.Sprintf(`{"type":"subscribe","id":%q,"payload":{"query":%q}}`, id, query))
	return Operation{s, id}
}

// Receive checks the type and the id of the next message, and returns its payload.
func (s *Socket) Receive(kind, id string) string {
	s.t.Helper()
	text, err := s.read()
	must(s.t, err)
	message := decode[struct {
		Type, ID string
		Payload  json.RawMessage
	}](s.t, text)
	if message.Type != kind || message.ID != id {
		s.t.Fatalf("got %s, want the type %s and the id %q", text, kind, id)
	}
	return string(message.Payload)
}

// WantClose checks that the socket closes next, with this code.
func (s *Socket) WantClose(code int) {
	s.t.Helper()
	if text, err := s.read(); int(websocket.CloseStatus(err)) != code {
		s.t.Errorf("got %q and %v, want the close code %d", text, err, code)
	}
}

func (s *Socket) read() (string, error) {
	ctx, cancel := context.WithTimeout(s.t.Context(), patience)
	defer cancel()
	_, text, err := s.conn.Read(ctx)
	return string(text), err
}

// Operation is one on a socket. It reads like a [Stream] of events.
type Operation struct {
	*Socket
	id string
}

// Next reads a result.
func (o Operation) Next() *Response {
	o.t.Helper()
	return graphQLResponse(o.t, o.Receive("next", o.id))
}

// WantComplete checks that the operation ends with success.
func (o Operation) WantComplete() {
	o.t.Helper()
	o.Receive("complete", o.id)
}

// Failure reads the errors that end the operation.
func (o Operation) Failure() *Response {
	o.t.Helper()
	return graphQLResponse(o.t, `{"errors":`+o.Receive("error", o.id)+`}`)
}
