package e2e_test

import (
	"net/http"
	"strings"
	"syscall"
	"testing"

	"google.golang.org/grpc/codes"

	"github.com/breakwater-graphql/breakwater/e2e/harness"
)

const closeRestart = 1012

func allStacks(t *testing.T, admin *harness.Gateway) string {
	t.Helper()
	return admin.Do(t, http.MethodGet, "/debug/pprof/goroutine?debug=2", nil, "").Body
}

// flood sends large events until the gateway cancels the stream, and then closes ended.
func flood(feed *harness.Feed) (ended <-chan struct{}) {
	event, done := harness.JSON(`{"id":"a","note":"`+strings.Repeat("n", 1<<20)+`"}`), make(chan struct{})
	go func() {
		defer close(done)
		for range 100 {
			if !feed.Send(event) {
				return
			}
		}
	}()
	return done
}

// watchNotes makes each event larger than what the system buffers for a connection.
const watchNotes = `subscription { moved { a: note b: note c: note d: note e: note f: note g: note h: note i: note j: note k: note l: note } }`

func TestSlowReaderIsCutOffAlone(t *testing.T) {
	eachTransport(t, func(t *testing.T, subscribe subscribeFunc) {
		h := startHarbour(t, "limits: {write_timeout: 2s}")
		healthy, healthyFeed := subscribe(t, h.Gateway, watchMoves), h.feeds.Next(t)
		subscribe(t, h.Gateway, watchNotes)
		stalled := h.feeds.Next(t)
		ended := flood(stalled)
		wantMove(healthyFeed, healthy)
		h.Query(t, `{ ship { id } }`).Want(`{"ship":{"id":"a"}}`)
		stalled.AwaitCancel()
		<-ended
		wantMove(healthyFeed, healthy)
	})
}

func TestSlowReaderDoesNotHoldUpAShutdown(t *testing.T) {
	eachTransport(t, func(t *testing.T, subscribe subscribeFunc) {
		h := startHarbour(t, "admin: 127.0.0.1:0\nlimits: {write_timeout: 1h}\nshutdown: {drain_delay: 0s, timeout: 10s}")
		subscribe(t, h.Gateway, watchNotes)
		ended, admin := flood(h.feeds.Next(t)), h.Admin()
		h.Await("a write to block", func() bool {
			return strings.Contains(allStacks(t, admin), "waitWrite")
		})
		h.Terminate()
		<-ended
	})
}

func TestHangUpsLeaveNothingBehind(t *testing.T) {
	t.Parallel()
	h := startHarbour(t, "admin: 127.0.0.1:0\nlimits: {request_timeout: 1h}")
	admin := h.Admin()
	calls := make(chan harness.Call)
	h.berths.Handle("/berth/a", harness.Func(func(call harness.Call) harness.Reply {
		calls <- call
		<-call.Done
		return harness.Drop()
	}))
	hangUpInMidCall := func(hangUp func()) {
		call := <-calls
		hangUp()
		<-call.Done
	}
	for range 5 {
		for _, subscribe := range []subscribeFunc{overSocket, overEvents} {
			client, feed := subscribe(t, h.Gateway, watchMoves), h.feeds.Next(t)
			wantMove(feed, client)
			client.HangUp()
			feed.AwaitCancel()

			client, feed = subscribe(t, h.Gateway, `subscription { moved { berth } }`), h.feeds.Next(t)
			feed.Send(harness.JSON(`{"id":"a"}`))
			hangUpInMidCall(client.HangUp)
			feed.AwaitCancel()
		}
		hangUpInMidCall(h.Stream(t, partsByID, deferBerth).HangUp)
	}
	h.Await("the goroutines of operations to end", func() bool {
		stacks := allStacks(t, admin)
		for _, sign := range []string{"internal/engine", "breakwater/resolvers", "server.sockets", "server.(*socket", "sendEvents", "websocket", "newClientStream"} {
			if strings.Contains(stacks, sign) {
				return false
			}
		}
		return strings.Contains(admin.Do(t, http.MethodGet, "/metrics", nil, "").Body, "breakwater_requests_in_flight 0\n")
	})
	// Only the deferred queries are timed.
	wantContains(t, admin.Do(t, http.MethodGet, "/metrics", nil, "").Body, `breakwater_request_duration_seconds_count{route="/graphql"} 5`+"\n")
}

func TestShutdownAndReloadMakeClientsReconnect(t *testing.T) {
	t.Parallel()
	for _, signal := range []syscall.Signal{syscall.SIGTERM, syscall.SIGHUP} {
		t.Run(signal.String(), func(t *testing.T) {
			t.Parallel()
			h := startHarbour(t, "shutdown: {drain_delay: 0s}")
			release := make(chan struct{})
			h.fleet.Handle("/ship", harness.Func(func(harness.Call) harness.Reply {
				<-release
				return harness.JSON(`{"id":"a"}`)
			}))
			silent, _ := h.Upgrade(t)
			idle, busy := h.Socket(t, "{}"), h.Socket(t, "{}")
			busy.Start("1", watchMoves)
			events := h.Stream(t, asEvents, watchMoves)
			first, second := h.feeds.Next(t), h.feeds.Next(t)
			write := busy.Start("2", `mutation { launch { id } }`)
			h.Await("the write", func() bool { return len(h.fleet.Calls()) == 1 })

			h.Signal(signal)
			first.AwaitCancel()
			second.AwaitCancel()
			wantLacks(t, events.Rest(), "event:") // after `complete`, a client would stay away
			silent.WantClose(closeRestart)
			idle.WantClose(closeRestart)
			close(release)
			write.Next().Want(`{"launch":{"id":"a"}}`)
			write.WantComplete()
			busy.WantClose(closeRestart)
			if signal == syscall.SIGTERM {
				h.WantExit(0)
				return
			}
			client := overSocket(t, h.Gateway, watchMoves)
			wantMove(h.feeds.Next(t), client)
			client.HangUp()
		})
	}
}

func TestStreamsAreBoundedApartFromRequests(t *testing.T) {
	t.Parallel()
	h := startHarbour(t, "limits: {streams: 3, concurrency: 1}")
	socket := h.Socket(t, "{}")
	socket.Start("1", watchMoves)
	h.feeds.Next(t)
	events, feed := h.Stream(t, asEvents, watchMoves), h.feeds.Next(t)

	const full = `{"code":"UNAVAILABLE","retryable":true,"retryAfter":1}`
	socket.Start("2", watchMoves).Failure().WantRefusal(http.StatusOK, full)
	// The refusal may be heard before its place among the requests is free.
	h.Await("a query to be let in", func() bool { return h.Query(t, `{ ship { id } }`).Status == http.StatusOK })
	refusal := h.Query(t, watchMoves, "Accept", asEvents)
	refusal.WantRefusal(http.StatusServiceUnavailable, full)
	wantContains(t, refusal.Body, "limits.streams")
	_, status := h.Upgrade(t)
	wantEqual(t, "the upgrade's status", status, http.StatusServiceUnavailable)

	events.HangUp()
	feed.AwaitCancel()
	h.Await("room", func() bool { return h.Stream(t, asEvents, watchMoves).Status == http.StatusOK })
}

func TestSocketOperationsAreBoundedAndStopAlone(t *testing.T) {
	t.Parallel()
	h := startHarbour(t, "limits: {socket_operations: 2}")
	socket := h.Socket(t, "{}")
	kept, keptFeed := socket.Start("1", watchMoves), h.feeds.Next(t)
	for range 5 {
		socket.Start("2", watchMoves)
		feed := h.feeds.Next(t)
		socket.Start("3", watchMoves).Failure().WantRefusal(http.StatusOK, `{"code":"LIMIT_EXCEEDED"}`)
		socket.Send(`{"type":"complete","id":"2"}`)
		feed.AwaitCancel()
	}
	wantMove(keptFeed, kept)
}

func TestSocketProtocolFaults(t *testing.T) {
	t.Parallel()
	h := startHarbour(t, "limits: {body_size: 1KiB}")
	for message, code := range map[string]int{
		`{`:                             4400,
		`[]`:                            4400,
		`{"type":"start","id":"2"}`:     4400,
		`{"type":"subscribe"}`:          4400,
		`{"type":"connection_init"}`:    4429,
		`{"type":"subscribe","id":"1"}`: 4409,
		strings.Repeat(" ", 2000):       1009,
	} {
		socket := h.Socket(t, "null")
		socket.Start("1", watchMoves)
		feed := h.feeds.Next(t)
		socket.Send(`{"type":"ping"}`)
		socket.Receive("pong", "")
		socket.Send(message)
		socket.WantClose(code)
		feed.AwaitCancel()
	}
	early, _ := h.Upgrade(t)
	early.Start("1", watchMoves)
	early.WantClose(4401)

	silent, _ := startHarbour(t, "limits: {header_timeout: 1s}").Upgrade(t)
	silent.WantClose(4408)
}

func TestSocketsFromOtherSites(t *testing.T) {
	t.Parallel()
	h := startHarbour(t, `cors: {origins: ["https://shop.example", "*"]}`)
	for origin, want := range map[string]int{
		h.URL:                   http.StatusSwitchingProtocols,
		"https://shop.example":  http.StatusSwitchingProtocols,
		"https://other.example": http.StatusForbidden,
		"null":                  http.StatusForbidden,
	} {
		socket, status := h.Upgrade(t, "Origin", origin, "Cookie", "session=1")
		if wantEqual(t, "the status for "+origin, status, want); socket != nil {
			socket.HangUp()
		}
	}
	_, status := h.Upgrade(t, "Origin", "https://other.example", "X-User", "7")
	wantEqual(t, "the status when a proxy has taken the cookie", status, http.StatusForbidden)
	_, status = startHarbour(t, "").Upgrade(t, "Origin", "https://other.example")
	wantEqual(t, "the status with no cors.origins", status, http.StatusForbidden)
}

func TestRefusedStreamReplacesTheGatewaysToken(t *testing.T) {
	t.Parallel()
	h, issuer := newHarbour(t, ""), harness.NewREST(t)
	issuer.Handle("/token", token(1, 3600), token(2, 3600))
	h.project.Config = strings.Replace(h.project.Config, "protos:", `auth: {oauth2: {token_url: "`+issuer.URL+`/token", client_id: a, client_secret: open-sesame}}, protos:`, 1)
	g := harness.Start(t, h.project)
	client := overEvents(t, g, watchMoves)
	h.feeds.Next(t).Send(harness.Fail(codes.Unauthenticated, "revoked: access-token-1"))
	client.Failure().WantRefusal(http.StatusOK, `{"code":"UPSTREAM_AUTH_FAILED"}`)
	overEvents(t, g, watchMoves)
	wantEqual(t, "the credentials", h.feeds.Next(t).Header.Get("Authorization"), "Bearer access-token-2")
	g.Stop()
	wantContains(t, g.Log(), "revoked")
	wantLacks(t, g.Log(), "access-token-1")
}
