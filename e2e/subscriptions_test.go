package e2e_test

import (
	"fmt"
	"net/http"
	"net/url"
	"testing"
	"time"

	"google.golang.org/genproto/googleapis/rpc/errdetails"
	"google.golang.org/grpc/codes"
	"google.golang.org/protobuf/types/known/durationpb"

	"github.com/breakwater-graphql/breakwater/e2e/harness"
)

const (
	trackerProto = `syntax = "proto3";
package port;
service Tracker { rpc Watch(Filter) returns (stream Ship); }
message Filter { string owner = 1; int32 length = 2; }
message Ship { string id = 1; string note = 2; }`

	trackerSchema = `type Query {
  ship: Ship @rest(upstream: "fleet", path: "/ship")
  ships: [Ship] @rest(upstream: "fleet", path: "/ships")
}
type Mutation { launch: Ship @rest(upstream: "fleet", method: POST, path: "/ship") }
type Subscription {
  moved(owner: ID, length: Float): Ship @grpc(upstream: "tracker", method: "port.Tracker/Watch")
}
type Ship {
  id: ID!
  note: String
  berth: String @rest(upstream: "berths", path: "/berth/{$parent.id}")
  home: String! @rest(upstream: "berths", path: "/home")
  dues: Int @rest(upstream: "berths", path: "/dues", query: {ids: "$keys"}, batch: {key: "$parent.id"})
}
`
	watchPath  = "/port.Tracker/Watch"
	watchMoves = `subscription { moved { id } }`
	asEvents   = "text/event-stream"
	berthsDown = `"code":"UNAVAILABLE","upstream":"berths","retryable":true`
)

// harbour is a gateway whose ships come from a gRPC stream or from REST, and join another service.
type harbour struct {
	*harness.Gateway
	tracker, fleet, berths *harness.Upstream
	feeds                  harness.Feeds
	project                harness.Project
}

// newHarbour takes top-level keys, and starts only the upstreams.
func newHarbour(t *testing.T, keys string) *harbour {
	t.Helper()
	h := &harbour{tracker: harness.NewGRPC(t, harness.Protos{"port.proto": trackerProto}), fleet: harness.NewREST(t), berths: harness.NewREST(t)}
	h.feeds = h.tracker.HandleFeeds(watchPath)
	h.fleet.Handle("/ship", harness.JSON(`{"id":"a"}`))
	h.fleet.Handle("/ships", harness.JSON(`[{"id":"a"},{"id":"b"}]`))
	h.berths.Handle("/berth/a", harness.JSON(`"north"`))
	h.berths.Handle("*", harness.Fail(codes.Unavailable, ""))
	h.project = harness.Project{
		Schema: trackerSchema,
		Files:  map[string]string{"port.proto": trackerProto},
		Config: fmt.Sprintf("policy: {timeout: 20s}\nupstreams: {tracker: {url: %q, protos: [port.proto]}, fleet: {url: %q}, berths: {url: %q}}\n%s",
			h.tracker.URL, h.fleet.URL, h.berths.URL, keys),
	}
	return h
}

func startHarbour(t *testing.T, keys string) *harbour {
	t.Helper()
	h := newHarbour(t, keys)
	h.Gateway = harness.Start(t, h.project)
	return h
}

// subscriber is the client of one operation, over either transport.
type subscriber interface {
	Next() *harness.Response
	Failure() *harness.Response
	WantComplete()
	HangUp()
}

type subscribeFunc func(t *testing.T, g *harness.Gateway, query string, headers ...string) subscriber

func overSocket(t *testing.T, g *harness.Gateway, query string, headers ...string) subscriber {
	t.Helper()
	return g.Socket(t, "{}", headers...).Start("1", query)
}

func overEvents(t *testing.T, g *harness.Gateway, query string, headers ...string) subscriber {
	t.Helper()
	return g.Stream(t, asEvents, query, headers...)
}

func eachTransport(t *testing.T, test func(*testing.T, subscribeFunc)) {
	t.Helper()
	t.Parallel()
	for name, subscribe := range map[string]subscribeFunc{"WebSocket": overSocket, "SSE": overEvents} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, subscribe)
		})
	}
}

// wantMove checks that an event gets through to a subscriber of watchMoves.
func wantMove(feed *harness.Feed, client subscriber) {
	feed.Send(harness.JSON(`{"id":"a"}`))
	client.Next().Want(`{"moved":{"id":"a"}}`)
}

func TestEventsJoinWithPartialSuccess(t *testing.T) {
	eachTransport(t, func(t *testing.T, subscribe subscribeFunc) {
		h := startHarbour(t, "")
		client := subscribe(t, h.Gateway, `subscription { at: moved(owner: "o-1") { id ... @defer { berth } } }`)
		feed := h.feeds.Next(t)
		wantJSONBody(t, feed.Call, `{"owner":"o-1"}`)
		wantEqual(t, "the stream's timeout", feed.Timeout, 0)

		h.berths.Handle("/berth/a", harness.JSON(`"north"`), harness.JSON(`"south"`))
		for _, id := range []string{"a", "b", "a"} {
			feed.Send(harness.JSON(`{"id":"` + id + `"}`))
		}
		feed.End()
		client.Next().Want(`{"at":{"id":"a","berth":"north"}}`)
		client.Next().Want(`{"at":{"id":"b","berth":null}}`, `{"path":["at","berth"],`+berthsDown+`}`)
		client.Next().Want(`{"at":{"id":"a","berth":"south"}}`)
		client.WantComplete()
	})
}

func TestFailedStreamEndsWithTheFacts(t *testing.T) {
	eachTransport(t, func(t *testing.T, subscribe subscribeFunc) {
		h := startHarbour(t, "")
		for want, end := range map[string]harness.Reply{
			`"code":"RADAR_DOWN","retryable":true,"retryAfter":2,"message":"tracker is unavailable"`: harness.Fail(codes.Unavailable, "pq: at 10.0.0.1",
				&errdetails.ErrorInfo{Reason: "RADAR_DOWN"}, &errdetails.RetryInfo{RetryDelay: durationpb.New(2 * time.Second)}),
			`"code":"INVALID_ARGUMENT","retryable":false,"violations":[{"field":"owner","message":"is unknown"}]`: harness.Fail(codes.InvalidArgument, "no",
				&errdetails.BadRequest{FieldViolations: []*errdetails.BadRequest_FieldViolation{{Field: "owner", Description: "is unknown"}}}),
		} {
			client := subscribe(t, h.Gateway, watchMoves)
			feed := h.feeds.Next(t)
			wantMove(feed, client)
			feed.Send(end)
			failure := client.Failure()
			failure.WantRefusal(http.StatusOK, `{"path":["moved"],"upstream":"tracker",`+want+`}`)
			wantContains(t, feed.Header.Get("Traceparent"), failure.Errors[0].Text("traceId"))
		}
		h.Await("the cause", func() bool { return len(h.Logged("upstream call failed")) == 2 })

		const lost = `{"code":"UNAVAILABLE","upstream":"tracker","retryable":true}`
		client := subscribe(t, h.Gateway, watchMoves)
		h.feeds.Next(t)
		h.tracker.SetDown(true)
		client.Failure().WantRefusal(http.StatusOK, lost)
		subscribe(t, h.Gateway, watchMoves).Failure().WantRefusal(http.StatusOK, lost)
	})
}

func TestBadSubscriptionsOpenNoStream(t *testing.T) {
	eachTransport(t, func(t *testing.T, subscribe subscribeFunc) {
		h := startHarbour(t, "")
		for query, code := range map[string]string{
			`subscription { sunk }`:                            "GRAPHQL_VALIDATION_FAILED",
			`subscription { __typename }`:                      "GRAPHQL_VALIDATION_FAILED",
			`subscription { a: moved { id } b: moved { id } }`: "GRAPHQL_VALIDATION_FAILED",
			`subscription { moved @skip(if: true) { id } }`:    "GRAPHQL_VALIDATION_FAILED",
			`subscription { moved(length: 1.5) { id } }`:       "INVALID_ARGUMENT",
		} {
			subscribe(t, h.Gateway, query).Failure().WantRefusal(http.StatusOK, `{"category":"INVALID_ARGUMENT","code":"`+code+`"}`)
		}
		h.Query(t, watchMoves).WantRefusal(http.StatusOK, `{"code":"BAD_REQUEST"}`)
		h.tracker.TakeCalls(t, 0)
	})
}

func TestQueriesAndMutationsOverStreamingTransports(t *testing.T) {
	eachTransport(t, func(t *testing.T, subscribe subscribeFunc) {
		h := startHarbour(t, "")
		for _, query := range []string{`{ ship { ... @defer { berth } } }`, `mutation { ship: launch { berth } }`} {
			client := subscribe(t, h.Gateway, query)
			client.Next().Want(`{"ship":{"berth":"north"}}`)
			client.WantComplete()
		}
	})
}

func TestEventSourceSubscribesWithGET(t *testing.T) {
	t.Parallel()
	h := startHarbour(t, "")
	h.tracker.Handle(watchPath, harness.JSON(`{"id":"a"}`))
	answer := h.Do(t, http.MethodGet, "/graphql?query="+url.QueryEscape(watchMoves), harness.Header("Accept", asEvents), "")
	wantEqual(t, "the events", answer.Body, ":\n\nevent: next\ndata: {\"data\":{\"moved\":{\"id\":\"a\"}}}\n\nevent: complete\ndata:\n\n")
}

func TestEventsAreWholeForAClientThatAlsoTakesParts(t *testing.T) {
	t.Parallel()
	h := startHarbour(t, "")
	events := h.Stream(t, "application/json, text/event-stream, multipart/mixed", `subscription { moved { id ... @defer { berth } } }`)
	h.feeds.Next(t).Send(harness.JSON(`{"id":"a"}`))
	events.Next().Want(`{"moved":{"id":"a","berth":"north"}}`)
}

func TestFaultsStrikeSubscriptions(t *testing.T) {
	eachTransport(t, func(t *testing.T, subscribe subscribeFunc) {
		h := newHarbour(t, "")
		g := harness.StartDev(t, h.project)
		for fault, code := range map[string]string{"down": "UNAVAILABLE", "drop": "UNAVAILABLE", "malformed": "BAD_UPSTREAM_RESPONSE"} {
			subscribe(t, g, watchMoves, "X-Fault", "tracker="+fault).Failure().WantRefusal(http.StatusOK, `{"code":"`+code+`"}`)
		}
		client := subscribe(t, g, `subscription { moved { berth } }`, "X-Fault", "berths=down", "X-Inspect", "1")
		h.feeds.Next(t).Send(harness.JSON(`{"id":"a"}`))
		client.Next().Want(`{"moved":{"berth":null}}`, `{`+berthsDown+`}`)
	})
}
