package e2e_test

import (
	"strings"
	"testing"

	"google.golang.org/grpc/codes"

	"github.com/breakwater-graphql/breakwater/e2e/harness"
)

func TestOnlyListedCookiesAreForwarded(t *testing.T) {
	overBoth(t, func(t *testing.T, s *service) {
		s.on("Get", harness.JSON(`{"id":"1"}`))
		g := s.start(itemSchema, "cookies: {forward: [sid, lang]}", "headers: {set: {x-api-key: own-key}}")
		g.Query(t, readItem, "Cookie", `ads=1; sid="s%3A1=="; xsid=2`, "Cookie", "lang=nb").Want(`{"item":{"id":"1"}}`)
		wantEqual(t, "the cookies", s.TakeCalls(t, 1)[0].Header.Get("Cookie"), `sid="s%3A1=="; lang=nb`)

		// Whose credentials failed depends on whether the client sent any.
		s.on("Get", harness.Fail(codes.Unauthenticated, "no session session-secret"))
		g.Query(t, readItem, "Cookie", "ads=1").Want(`{"item":null}`, `{"code":"UPSTREAM_AUTH_FAILED"}`)
		wantEqual(t, "cookies sent", len(s.TakeCalls(t, 1)[0].Header.Values("Cookie")), 0)
		g.Query(t, readItem, "Cookie", "sid=session-secret").Want(`{"item":null}`, `{"code":"UNAUTHENTICATED"}`)
	})
}

func TestACookieAsAReference(t *testing.T) {
	overBoth(t, func(t *testing.T, s *service) {
		s.on("Get", harness.Func(echoNote), harness.Fail(codes.Internal, "lost session-secret"))
		g := s.start(`type Query { name: String @read(Get, {note: "$cookies.connect.sid"}, select: "name") }`, oneAttempt)
		g.Query(t, `{ name }`, "Cookie", "a=1; connect.sid=s1").Want(named("s1"))
		g.Query(t, `{ name }`, "Cookie", "a=1").Want(`{"name":null}`, `{"category":"INVALID_ARGUMENT"}`)
		wantEqual(t, "cookies sent", s.TakeCalls(t, 1)[0].Header.Get("Cookie"), "")

		g.Query(t, `{ name }`, "Cookie", "connect.sid=session-secret").Want(`{"name":null}`, `{"category":"INTERNAL"}`)
		g.Terminate()
		wantContains(t, g.Log(), "lost")
		wantLacks(t, g.Log(), "session-secret")
	})
}

func TestListedHeadersAreReturned(t *testing.T) {
	overBoth(t, func(t *testing.T, s *service) {
		const expired = "sid=; Expires=Thu, 01 Jan 1970 00:00:00 GMT"
		returned := func(answer *harness.Response) string { return strings.Join(answer.Header.Values("Set-Cookie"), "|") }
		g := s.start(itemSchema, "headers: {return: [Set-Cookie]}")

		s.on("Get", harness.JSON(`{"id":"1"}`).With("Set-Cookie", "b=2").With("Set-Cookie", "a=1").With("X-Private", "1"))
		answer := g.Query(t, readItem)
		wantEqual(t, "the cookies", returned(answer), "a=1|b=2")
		wantEqual(t, "another header", answer.Header.Get("X-Private"), "")
		wantContains(t, answer.Header.Get("Cache-Control"), "no-store")

		s.on("Get", harness.Fail(codes.Unauthenticated, "expired").With("Set-Cookie", expired))
		wantEqual(t, "the cookies of a failure", returned(g.Query(t, readItem)), expired)

		set := func(cookie string) harness.Reply { return harness.JSON(`{}`).With("Set-Cookie", cookie) }
		s.on("Put", set(expired), set("sid=1"), set(expired), harness.JSON(`{}`))
		wantEqual(t, "the cookies, in order", returned(g.Query(t, `mutation { a: put { id } b: put { id } c: put { id } }`)), "sid=1|"+expired)
		wantEqual(t, "the next request's cookies", returned(g.Query(t, writeItem)), "")
	})
}
