package e2e_test

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/breakwater-graphql/breakwater/e2e/harness"
)

const (
	guardedSubscriptions = `
extend type Subscription {
  mine: Ship @grpc(upstream: "tracker", method: "port.Tracker/Watch", request: {owner: "$claims.sub"})
  all: Ship @requiresScopes(scopes: [["radar"]]) @grpc(upstream: "tracker", method: "port.Tracker/Watch")
}
extend type Ship {
  fees: Int @requiresScopes(scopes: [["money"]]) @rest(upstream: "berths", path: "/fees")
  bill: Int @rest(upstream: "berths", path: "/bills/{$claims.sub}")
}`
	watchMine      = `subscription { moved: mine { id } }`
	closeForbidden = 4403
)

// guardedHarbour is a harbour that accepts its issuer's tokens.
type guardedHarbour struct {
	*harbour
	issuer *harness.Issuer
}

func startGuardedHarbour(t *testing.T, keys string) guardedHarbour {
	t.Helper()
	issuer := harness.NewIssuer(t)
	h := newHarbour(t, issuer.Config()+"    cookie: session\n"+keys)
	h.project.Schema += guardedSubscriptions
	h.Gateway = harness.Start(t, h.project)
	return guardedHarbour{h, issuer}
}

func (h guardedHarbour) sign(subject, scope string, life time.Duration) string {
	return h.issuer.Token(fmt.Sprintf(`{"sub":%q,"scope":%q,"exp":%d}`, subject, scope, time.Now().Add(life).Unix()))
}

func TestSubscriptionsReadClaimsFromAHeaderOrACookie(t *testing.T) {
	eachTransport(t, func(t *testing.T, subscribe subscribeFunc) {
		h := startGuardedHarbour(t, "")
		h.berths.Handle("/bills/user-1", harness.JSON(`7`))
		token := h.sign("user-1", "", time.Hour)
		for name, value := range map[string]string{"Authorization": "Bearer " + token, "Cookie": "session=" + token} {
			client := subscribe(t, h.Gateway, `subscription { mine { bill fees } }`, name, value)
			feed := h.feeds.Next(t)
			wantJSONBody(t, feed.Call, `{"owner":"user-1"}`)
			for range 2 {
				feed.Send(harness.JSON(`{"id":"a"}`))
				client.Next().Want(`{"mine":{"bill":7,"fees":null}}`, `{"path":["mine","fees"],"code":"PERMISSION_DENIED"}`)
				h.berths.TakeCalls(t, 1)
			}
			client.HangUp()
		}
	})
}

func TestDeniedSubscriptionsOpenNoStream(t *testing.T) {
	eachTransport(t, func(t *testing.T, subscribe subscribeFunc) {
		h := startGuardedHarbour(t, "")
		const watchAll = `subscription { moved: all { id } }`
		nobody := "Bearer " + h.sign("", "money", time.Hour)
		for _, query := range []string{watchMine, watchAll} {
			subscribe(t, h.Gateway, query).Failure().WantRefusal(http.StatusOK, `{"code":"UNAUTHENTICATED","path":["moved"]}`)
			subscribe(t, h.Gateway, query, "Authorization", nobody).Failure().WantRefusal(http.StatusOK, `{"code":"PERMISSION_DENIED"}`)
		}
		h.tracker.TakeCalls(t, 0)
		client := subscribe(t, h.Gateway, watchAll, "Authorization", "Bearer "+h.sign("user-1", "radar", time.Hour))
		wantMove(h.feeds.Next(t), client)
	})
}

func TestDeferredFieldsAreGuarded(t *testing.T) {
	t.Parallel()
	h := startGuardedHarbour(t, "")
	parts := h.Stream(t, partsByPath, `{ ship { id ... @defer { fees bill } } }`)
	parts.Part()
	const denied = `{"code":"UNAUTHENTICATED"}`
	parts.WantPart(`{"incremental":[{"data":{"fees":null,"bill":null},"path":["ship"]}],"hasNext":false}`, denied, denied)
	h.berths.TakeCalls(t, 0)
}

func TestTokenInConnectionInit(t *testing.T) {
	t.Parallel()
	h := startGuardedHarbour(t, "")
	token, other := h.sign("user-1", "", time.Hour), h.sign("user-2", "", time.Hour)
	for _, payload := range []string{`{"Authorization":"Bearer %s"}`, `{"authorization":"Bearer %s"}`, `{"headers":{"Authorization":"Bearer %s"}}`} {
		socket := h.Socket(t, fmt.Sprintf(payload, token), "Cookie", "session="+other)
		socket.Start("1", watchMine)
		wantJSONBody(t, h.feeds.Next(t).Call, `{"owner":"user-1"}`)
		socket.HangUp()
	}
	for _, bad := range []string{"nonsense", h.sign("user-1", "", -time.Hour)} {
		socket, _ := h.Upgrade(t)
		socket.Send(`{"type":"connection_init","payload":{"Authorization":"Bearer ` + bad + `"}}`)
		socket.WantClose(closeForbidden)
		_, status := h.Upgrade(t, "Authorization", "Bearer "+bad)
		wantEqual(t, "the upgrade's status", status, http.StatusUnauthorized)
		h.Query(t, watchMine, "Accept", asEvents, "Authorization", "Bearer "+bad).WantRefusal(http.StatusUnauthorized, `{"category":"UNAUTHENTICATED"}`)
	}
}

func TestStreamsEndWithTheirTokens(t *testing.T) {
	t.Parallel()
	h := startGuardedHarbour(t, "")
	token := h.sign("user-1", "", 5*time.Second)
	byInit, byCookie := h.Socket(t, `{"Authorization":"Bearer `+token+`"}`), h.Socket(t, "{}", "Cookie", "session="+token)
	byInit.Start("1", watchMine)
	events := h.Stream(t, asEvents, watchMine, "Authorization", "Bearer "+token)
	first, second := h.feeds.Next(t), h.feeds.Next(t)
	wantEqual(t, "the streams' timeouts", first.Timeout+second.Timeout, 0)

	events.Failure().WantRefusal(http.StatusOK, `{"code":"TOKEN_EXPIRED","category":"UNAUTHENTICATED"}`)
	byInit.WantClose(closeForbidden)
	byCookie.WantClose(closeForbidden)
	first.AwaitCancel()
	second.AwaitCancel()
	wantLacks(t, h.Log(), "upstream call failed")
}

func TestRateLimitCountsOperationsOnEveryTransport(t *testing.T) {
	t.Parallel()
	h := startGuardedHarbour(t, "rate_limit: {per_second: 0.001, burst: 2}")
	const limited = `{"code":"RATE_LIMITED","retryable":true}`
	token := "Bearer " + h.sign("user-1", "", time.Hour)
	socket := h.Socket(t, `{"Authorization":"`+token+`"}`)
	client, feed := socket.Start("1", watchMine), h.feeds.Next(t)
	h.Stream(t, asEvents, watchMine, "Authorization", token)
	h.feeds.Next(t)

	socket.Start("2", `{ ship { id } }`).Failure().WantRefusal(http.StatusOK, limited)
	h.Query(t, watchMine, "Accept", asEvents, "Authorization", token).WantRefusal(http.StatusTooManyRequests, limited)
	wantMove(feed, client)
	h.Query(t, `{ ship { id } }`, "Authorization", "Bearer "+h.sign("user-2", "", time.Hour)).Want(`{"ship":{"id":"a"}}`)
}
