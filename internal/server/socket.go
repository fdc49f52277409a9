package server

import (
	"context"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/99designs/gqlgen/graphql"
	"github.com/coder/websocket"
	"golang.org/x/net/http/httpguts"

	"github.com/breakwater-graphql/breakwater/errmap"
	"github.com/breakwater-graphql/breakwater/internal/value"
)

const subprotocol = "graphql-transport-ws"

// The protocol's close codes. Clients connect again after closeForbidden, with a
// new token, and after the standard ones.
const (
	closeBadRequest     websocket.StatusCode = 4400
	closeNotInitialised websocket.StatusCode = 4401
	closeForbidden      websocket.StatusCode = 4403
	closeSubprotocol    websocket.StatusCode = 4406
	closeInitTimeout    websocket.StatusCode = 4408
	closeDuplicateID    websocket.StatusCode = 4409
	closeSecondInit     websocket.StatusCode = 4429
)

// sockets is the graphql-transport-ws protocol. gqlgen's transport has no write
// timeout or bound on operations, and its own errors lack the gateway's facts.
type sockets struct{ *Handler }

func (sockets) Supports(r *http.Request) bool {
	return r.Method == http.MethodGet && isUpgrade(r.Header)
}

func isUpgrade(header http.Header) bool {
	return len(header["Upgrade"]) > 0 && strings.EqualFold(header.Get("Upgrade"), "websocket")
}

// socket is one client's connection.
type socket struct {
	*Handler
	conn     *websocket.Conn
	executor graphql.GraphExecutor
	// request stands for each operation's own. Its context ends with the connection.
	request *http.Request
	// busy also counts the operations that have ended but wait to say so, so that a
	// client which sends and never reads is not read either.
	busy chan struct{}

	mu         sync.Mutex
	operations map[string]*socketOperation
	// closing says that no more operations start.
	closing bool
	running sync.WaitGroup
}

func (t sockets) Do(w http.ResponseWriter, r *http.Request, executor graphql.GraphExecutor) {
	leave, err := t.becomeStream(r.Context())
	if err != nil {
		refuse(w, r, http.StatusServiceUnavailable, err)
		return
	}
	defer leave()
	// preventCSRF has checked the origin, against the gateway's own list.
	conn, refused := websocket.Accept(w, r, &websocket.AcceptOptions{Subprotocols: []string{subprotocol}, InsecureSkipVerify: true})
	if refused != nil {
		return // Accept has answered
	}
	defer conn.CloseNow() //nolint:errcheck // it is closed already, or broken
	conn.SetReadLimit(int64(t.options.MaxBodySize))

	// Each operation has a trace of its own, so nothing is inherited from r.
	ctx, cancel := context.WithCancel(context.Background())
	s := &socket{Handler: t.Handler, conn: conn, executor: executor, request: r.Clone(ctx), operations: map[string]*socketOperation{}}
	s.busy = make(chan struct{}, t.options.Streams.PerSocket+1) // one more, to refuse
	s.request.Header.Del("Traceparent")
	var helpers sync.WaitGroup
	defer helpers.Wait()
	defer s.running.Wait()
	defer cancel()
	if !s.initialise(ctx) {
		return
	}
	helpers.Go(func() { every(ctx, keepAlive, func() { s.ping(ctx) }) })
	helpers.Go(s.closeInTime)
	for s.handle(s.read(ctx)) {
	}
}

func (s *socket) close(code websocket.StatusCode, reason string) bool {
	_ = s.conn.Close(code, reason) // the client may have gone
	return false
}

func (s *socket) closeForRestart() {
	s.close(websocket.StatusServiceRestart, "the gateway is restarting")
}

// read returns false when the connection has ended.
func (s *socket) read(ctx context.Context) (message value.Value, open bool) {
	_, text, err := s.conn.Read(ctx)
	if err != nil {
		return message, false
	}
	doc := value.NewDoc()
	if doc.Bytes = text; doc.ParseJSON() != nil {
		return message, s.close(closeBadRequest, "the message is not JSON")
	}
	return doc.Root, true
}

// write cuts off a client that does not read.
func (s *socket) write(message []byte) {
	ctx, cancel := context.WithTimeout(context.Background(), s.options.Streams.WriteTimeout)
	defer cancel()
	defer context.AfterFunc(s.options.Streams.Life, func() { time.AfterFunc(lastWrite, cancel) })()
	if s.conn.Write(ctx, websocket.MessageText, message) != nil {
		_ = s.conn.CloseNow()
	}
}

func (s *socket) ping(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, s.options.Streams.WriteTimeout)
	defer cancel()
	if s.conn.Ping(ctx) != nil {
		_ = s.conn.CloseNow()
	}
}

func messageType(message value.Value) string { return string(message.Lookup("type").Text()) }

func (s *socket) initialise(ctx context.Context) bool {
	if s.conn.Subprotocol() != subprotocol {
		return s.close(closeSubprotocol, "use the subprotocol "+subprotocol)
	}
	defer time.AfterFunc(s.options.Streams.InitTimeout, func() { s.close(closeInitTimeout, "connection_init did not come in time") }).Stop()
	defer context.AfterFunc(s.options.Streams.Life, s.closeForRestart)()
	message, open := s.read(ctx)
	for open && (messageType(message) == "ping" || messageType(message) == "pong") && s.handle(message, open) {
		message, open = s.read(ctx)
	}
	switch {
	case !open:
		return false
	case messageType(message) == "subscribe":
		return s.close(closeNotInitialised, "send connection_init first")
	case messageType(message) != "connection_init":
		return s.close(closeBadRequest, "send connection_init first")
	}
	s.takeCredentials(message.Lookup("payload"))
	ctx, err := s.authenticate(ctx, s.request.Header)
	switch {
	case err == nil:
		s.request = s.request.WithContext(ctx)
		s.write([]byte(`{"type":"connection_ack"}`))
		return true
	case err.Category == errmap.Unauthenticated:
		return s.close(closeForbidden, err.Message)
	}
	return s.close(websocket.StatusTryAgainLater, err.Message)
}

// takeCredentials reads a token from connection_init, since a browser cannot set
// a socket's headers. It takes no other header: a proxy may vouch for those.
func (s *socket) takeCredentials(payload value.Value) {
	for _, members := range []value.Value{payload, payload.Lookup("headers")} {
		for key, member := range members.Members() {
			name, text := string(key), string(member.Text())
			isCredential := strings.EqualFold(name, "Authorization") || strings.EqualFold(name, s.options.Streams.TokenHeader)
			if isCredential && s.request.Header.Get(name) == "" && httpguts.ValidHeaderFieldValue(text) {
				s.request.Header.Set(name, text)
			}
		}
	}
}

// closeInTime ends the socket with its token, or with the handler. Subscriptions
// stop, and other operations are answered first.
func (s *socket) closeInTime() {
	ctx, cancel := s.lasting(s.request.Context())
	defer cancel()
	if <-ctx.Done(); s.request.Context().Err() != nil {
		return
	}
	s.mu.Lock()
	s.closing = true
	s.mu.Unlock()
	s.running.Wait()
	if err := expiry(ctx); err != nil {
		s.close(closeForbidden, err.Message)
	} else {
		s.closeForRestart()
	}
}

// handle returns false when the connection has ended.
func (s *socket) handle(message value.Value, open bool) bool {
	id := message.Lookup("id")
	switch kind := messageType(message); {
	case !open:
		return false
	case kind == "ping":
		s.write([]byte(`{"type":"pong"}`))
	case kind == "pong":
	case kind == "connection_init":
		return s.close(closeSecondInit, "connection_init came twice")
	case kind != "subscribe" && kind != "complete" || id.Kind() != value.String || len(id.Text()) == 0:
		return s.close(closeBadRequest, "the message has an unknown type, or no id")
	case kind == "complete":
		s.forget(string(id.Text()), nil)
	case !s.start(string(id.Text()), message.Lookup("payload")):
		return s.close(closeDuplicateID, "an operation with that id is running")
	}
	return true
}
