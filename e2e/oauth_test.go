package e2e_test

import (
	"fmt"
	"testing"

	"google.golang.org/grpc/codes"

	"github.com/breakwater-graphql/breakwater/e2e/harness"
)

func token(n, seconds int) harness.Reply {
	return harness.JSON(fmt.Sprintf(`{"access_token":"access-token-%d","token_type":"bearer","expires_in":%d}`, n, seconds))
}

func startWithOAuth(s *service, schema string, tokens ...harness.Handler) (*harness.Gateway, *harness.Upstream) {
	issuer := harness.NewREST(s.t)
	issuer.Handle("/token", tokens...)
	return s.start(schema, oneAttempt, fmt.Sprintf(
		`auth: {oauth2: {token_url: "%s/token", client_id: gateway, client_secret: open-sesame, scopes: [read, write], params: {audience: store}}}`,
		issuer.URL)), issuer
}

func TestCallsShareAToken(t *testing.T) {
	overBoth(t, func(t *testing.T, s *service) {
		s.on("Get", harness.JSON(named("x")))
		g, issuer := startWithOAuth(s, `type Query { name(id: ID): String @read(Get, {id: "$args.id"}, select: "name") }`, token(1, 3600))
		for range 2 {
			g.Query(t, `{ a: name(id: 1) b: name(id: 2) c: name(id: 3) }`).Want(`{"a":"x","b":"x","c":"x"}`)
		}
		for _, call := range s.TakeCalls(t, 6) {
			wantEqual(t, "the credentials", call.Header.Get("Authorization"), "Bearer access-token-1")
		}
		grant := issuer.TakeCalls(t, 1)[0]
		wantEqual(t, "the grant", grant.Body, "audience=store&grant_type=client_credentials&scope=read+write")
		wantEqual(t, "the client", grant.Header.Get("Authorization"), "Basic Z2F0ZXdheTpvcGVuLXNlc2FtZQ==")
	})
}

func TestARefusedTokenIsReplacedOnce(t *testing.T) {
	overBoth(t, func(t *testing.T, s *service) {
		g, issuer := startWithOAuth(s, itemSchema, token(1, 3600), token(2, 3600))
		s.on("Put", harness.Fail(codes.Unauthenticated, "revoked"), harness.JSON(`{"id":"1"}`))
		g.Query(t, writeItem).Want(`{"put":{"id":"1"}}`)
		wantEqual(t, "the credentials", s.TakeCalls(t, 2)[1].Header.Get("Authorization"), "Bearer access-token-2")
		issuer.TakeCalls(t, 2)

		g, _ = startWithOAuth(s, itemSchema, token(3, 3600))
		s.on("Put", harness.Fail(codes.Unauthenticated, "bad token access-token-3"))
		g.Query(t, writeItem).Want(`{"put":null}`, `{"code":"UPSTREAM_AUTH_FAILED","outcomeUnknown":null}`)
		s.TakeCalls(t, 2)
		g.Terminate()
		wantContains(t, g.Log(), "bad token")
		wantLacks(t, g.Log(), "access-token-3")
	})
}

func TestATokenIsRenewedWhenItRunsOut(t *testing.T) {
	s := overREST(t)
	s.on("Get", harness.Func(func(call harness.Call) harness.Reply {
		return harness.JSON(fmt.Sprintf(`{"id":%q}`, call.Header.Get("Authorization")))
	}))
	g, issuer := startWithOAuth(s, itemSchema, token(1, 1), token(2, 3600))
	g.Query(t, readItem).Want(`{"item":{"id":"Bearer access-token-1"}}`)
	harness.Await(t, "the second token", func() bool {
		return string(g.Query(t, readItem).Data) == `{"item":{"id":"Bearer access-token-2"}}`
	})
	issuer.TakeCalls(t, 2)
}

func TestNoCallIsMadeWithoutAToken(t *testing.T) {
	s := overREST(t)
	for want, reply := range map[string]harness.Reply{
		`{"code":"UPSTREAM_AUTH_FAILED","retryable":false}`:             failure(401, `{"error":"invalid_client","error_description":"not open-sesame"}`),
		`{"code":"UNAVAILABLE","retryable":true,"outcomeUnknown":null}`: failure(503, `{}`),
		`{"code":"UPSTREAM_AUTH_FAILED"}`:                               harness.HTTP(307, "", "").With("Location", s.URL+"/elsewhere"),
	} {
		g, _ := startWithOAuth(s, itemSchema, reply)
		g.Query(t, writeItem).Want(`{"put":null}`, want)
		g.Terminate()
		wantLacks(t, g.Log(), "open-sesame")
	}
	s.TakeCalls(t, 0)
}
