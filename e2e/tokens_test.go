package e2e_test

import (
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/base64"
	"encoding/pem"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/go-jose/go-jose/v4"

	"github.com/breakwater-graphql/breakwater/e2e/harness"
)

const (
	whoSchema = `type Query { me: String @read(Get, {note: "$claims.sub"}, select: "name") }`
	whoAmI    = `{ me }`
	isUser1   = `{"me":"user-1"}`
	nobody    = `{"me":null}`

	needsSignIn  = `{"code":"UNAUTHENTICATED","retryable":false}`
	forbidden    = `{"code":"PERMISSION_DENIED","retryable":false}`
	invalidToken = `{"code":"INVALID_TOKEN","category":"UNAUTHENTICATED","retryable":false}`
	keysAreDown  = `{"category":"UNAVAILABLE","retryable":true,"retryAfter":1}`
)

// startWithAuth adds config after that of the issuer.
func (s *service) startWithAuth(schema, config string, keys ...string) (*harness.Gateway, *harness.Issuer) {
	s.t.Helper()
	issuer, p := harness.NewIssuer(s.t), s.project(schema, keys...)
	p.Config += issuer.Config() + config
	return harness.Start(s.t, p), issuer
}

func startWho(t *testing.T, config string) (*service, *harness.Gateway, *harness.Issuer) {
	t.Helper()
	s := overREST(t)
	s.on("Get", harness.Func(echoNote))
	g, issuer := s.startWithAuth(whoSchema, config)
	return s, g, issuer
}

func queryByGET(t *testing.T, g *harness.Gateway, query string, headers ...string) *harness.Response {
	t.Helper()
	return g.Do(t, http.MethodGet, "/graphql?query="+url.QueryEscape(query), harness.Header(headers...), "")
}

func TestATokenSaysWhoTheClientIs(t *testing.T) {
	s, g, issuer := startWho(t, "")
	g.Query(t, whoAmI, issuer.Bearer(`{}`)...).Want(isUser1)
	g.Query(t, whoAmI, "Authorization", "bearer  "+issuer.Token(`{"aud":["other","shop"]}`)).Want(isUser1)
	answer := queryByGET(t, g, whoAmI, issuer.Bearer(fmt.Sprintf(`{"sub":"user-2","nbf":%d}`, time.Now().Unix()+5))...)
	answer.Want(`{"me":"user-2"}`)
	wantEqual(t, "Cache-Control", answer.Header.Get("Cache-Control"), "private, no-store")
	wantEqual(t, "the upstream's Authorization", s.TakeCalls(t, 3)[0].Header.Get("Authorization"), "")
	issuer.TakeCalls(t, 1)

	g.Query(t, whoAmI).Want(nobody, needsSignIn)
	g.Query(t, whoAmI, "Authorization", "Basic dTpw").Want(nobody, needsSignIn)
	s.TakeCalls(t, 0)
}

func TestABadTokenIsRefused(t *testing.T) {
	s, g, issuer := startWho(t, "")
	private, err := rsa.GenerateKey(rand.Reader, 2048)
	if err != nil {
		t.Fatal(err)
	}
	public, err := x509.MarshalPKIXPublicKey(&private.PublicKey)
	if err != nil {
		t.Fatal(err)
	}
	by := func(algorithm string, key any) string {
		return issuer.TokenBy(jose.JSONWebKey{Key: key, KeyID: "rsa", Algorithm: algorithm}, `{}`)
	}
	issuer.Publish(issuer.Key, jose.JSONWebKey{Key: private, KeyID: "rsa"})
	g.Query(t, whoAmI, "Authorization", "Bearer "+by("RS256", private)).Want(isUser1)
	s.TakeCalls(t, 1)

	good, other := strings.Split(issuer.Token(`{}`), "."), strings.Split(issuer.Token(`{"sub":"user-2"}`), ".")
	for name, token := range map[string]string{
		"another issuer":            issuer.Token(`{"iss":"https://login.example/"}`),
		"no issuer":                 issuer.Token(`{"iss":null}`),
		"another audience":          issuer.Token(`{"aud":["other"]}`),
		"no audience":               issuer.Token(`{"aud":null}`),
		"no expiry":                 issuer.Token(`{"exp":null}`),
		"an expiry in words":        issuer.Token(`{"exp":"never"}`),
		"not valid yet":             issuer.Token(fmt.Sprintf(`{"nbf":%d}`, time.Now().Unix()+600)),
		"an algorithm not listed":   by("PS256", private),
		"HS256 with the public key": by("HS256", pem.EncodeToMemory(&pem.Block{Type: "PUBLIC KEY", Bytes: public})),
		"none":                      base64.RawURLEncoding.EncodeToString([]byte(`{"alg":"none"}`)) + "." + good[1] + ".",
		"another's claims":          good[0] + "." + other[1] + "." + good[2],
		"another key with its id":   issuer.TokenBy(harness.NewKey(t, "key-1"), `{}`),
		"not a JWT":                 "opaque",
	} {
		t.Run(name, func(t *testing.T) {
			g.Query(t, whoAmI, "Authorization", "Bearer "+token).WantRefusal(http.StatusUnauthorized, invalidToken)
			answer := queryByGET(t, g, whoAmI, "Authorization", "Bearer "+token)
			answer.WantRefusal(http.StatusUnauthorized, invalidToken)
			wantEqual(t, "WWW-Authenticate", answer.Header.Get("WWW-Authenticate"), `Bearer error="invalid_token"`)
			wantLacks(t, g.Log(), token)
		})
	}
	s.TakeCalls(t, 0)
}

func TestATokenThatWasAcceptedExpires(t *testing.T) {
	_, g, issuer := startWho(t, "")
	const expired = `{"code":"TOKEN_EXPIRED","category":"UNAUTHENTICATED"}`
	for _, ago := range []int64{1, 3600} {
		g.Query(t, whoAmI, issuer.Bearer(fmt.Sprintf(`{"exp":%d}`, time.Now().Unix()-ago))...).WantRefusal(http.StatusUnauthorized, expired)
	}
	var brief []string
	harness.Await(t, "a brief token to be accepted", func() bool {
		brief = issuer.Bearer(fmt.Sprintf(`{"exp":%d}`, time.Now().Unix()+2))
		return g.Query(t, whoAmI, brief...).Status == http.StatusOK
	})
	harness.Await(t, "it to expire", func() bool { return g.Query(t, whoAmI, brief...).Status != http.StatusOK })
	g.Query(t, whoAmI, brief...).WantRefusal(http.StatusUnauthorized, expired)
}

func TestATokenInACookieOrAnotherHeader(t *testing.T) {
	_, g, issuer := startWho(t, "    cookie: session\n    header: x-token\n")
	cookie := "theme=dark; session=" + issuer.Token(`{}`)
	g.Query(t, whoAmI, "Cookie", cookie).Want(isUser1)
	queryByGET(t, g, whoAmI, "Cookie", cookie).Want(isUser1)
	g.Query(t, whoAmI, "Cookie", cookie, "X-Token", issuer.Token(`{"sub":"user-2"}`)).Want(`{"me":"user-2"}`)
	g.Query(t, whoAmI, "Cookie", cookie, "X-Token", "opaque").WantRefusal(http.StatusUnauthorized, invalidToken)
	g.Query(t, whoAmI, issuer.Bearer(`{}`)...).Want(nobody, needsSignIn)
	g.Query(t, whoAmI, "Cookie", "session="+issuer.Token(`{"exp":1}`)).Want(nobody, needsSignIn)
	queryByGET(t, g, whoAmI, "Cookie", cookie, "Sec-Fetch-Site", "cross-site").WantRefusal(http.StatusForbidden, `{"code":"BAD_REQUEST"}`)
}

func TestKeysRotate(t *testing.T) {
	t.Parallel()
	for name, id := range map[string]string{"with ids": "key-2", "without": ""} {
		t.Run(name, func(t *testing.T) {
			_, g, issuer := startWho(t, "")
			old := issuer.Bearer(`{}`)
			g.Query(t, whoAmI, old...).Want(isUser1)
			issuer.Key = harness.NewKey(t, id)
			g.Query(t, whoAmI, issuer.Bearer(`{}`)...).WantRefusal(http.StatusUnauthorized, invalidToken)
			issuer.Publish(issuer.Key)
			g.Query(t, whoAmI, issuer.Bearer(`{}`)...).Want(isUser1)
			g.Query(t, whoAmI, old...).WantRefusal(http.StatusUnauthorized, invalidToken)
		})
	}
}

func TestAnOutageOfTheKeyServerSignsNobodyOut(t *testing.T) {
	_, g, issuer := startWho(t, "    cookie: session\n")
	issuer.SetDown(true)
	answer := g.Query(t, whoAmI, issuer.Bearer(`{}`)...)
	answer.WantRefusal(http.StatusServiceUnavailable, keysAreDown)
	wantEqual(t, "Retry-After", answer.Header.Get("Retry-After"), "1")
	g.Query(t, whoAmI, "Cookie", "session="+issuer.Token(`{}`)).WantRefusal(http.StatusServiceUnavailable, keysAreDown)
	g.Query(t, `{ __typename }`).Want(`{"__typename":"Query"}`)
	g.AwaitLogged("cannot verify tokens")
	issuer.SetDown(false)
	g.Query(t, whoAmI, issuer.Bearer(`{}`)...).Want(isUser1)

	issuer.Handle("/jwks", harness.HTTP(http.StatusOK, "text/html", "<p>Back soon"))
	g.Query(t, whoAmI, "Authorization", "Bearer "+issuer.TokenBy(harness.NewKey(t, "key-2"), `{}`)).WantRefusal(http.StatusServiceUnavailable, keysAreDown)
	g.Signal(syscall.SIGHUP)
	g.AwaitLogged("reloaded")
	g.Query(t, whoAmI, issuer.Bearer(`{}`)...).Want(isUser1)
}

func TestKeysInAFile(t *testing.T) {
	s := overREST(t)
	s.on("Get", harness.Func(echoNote))
	issuer, p := harness.NewIssuer(t), s.project(whoSchema)
	p.Config += "auth: {jwt: {jwks: keys.json, issuer: 'https://login.example', audience: [shop]}}"
	p.Files["keys.json"] = issuer.Publish(issuer.Key)
	harness.Start(t, p).Query(t, whoAmI, issuer.Bearer(`{}`)...).Want(isUser1)
}

func TestEachClientHasItsOwnRate(t *testing.T) {
	s, g, issuer := startWho(t, "rate_limit: {per_second: 0.01, burst: 2, client_header: x-forwarded-for}")
	from := func(addresses string) []string { return []string{"X-Forwarded-For", addresses} }
	for _, client := range [][3][]string{ // each is one client, in three guises
		{issuer.Bearer(`{}`), issuer.Bearer(`{"jti":"2"}`), append(from("192.0.2.9"), issuer.Bearer(`{}`)...)},
		{issuer.Bearer(`{"sub":"user-2"}`), issuer.Bearer(`{"sub":"user-2"}`), issuer.Bearer(`{"sub":"user-2"}`)},
		{from("192.0.2.1"), from("192.0.2.1:4711"), from("192.0.2.7, 192.0.2.1")},
		{from("2001:db8::1"), from("2001:db8::2"), from("[2001:db8::3]:4711")},
		{nil, nil, nil},
	} {
		wantEqual(t, "the first status", g.Query(t, whoAmI, client[0]...).Status, http.StatusOK)
		wantEqual(t, "the second status", queryByGET(t, g, whoAmI, client[1]...).Status, http.StatusOK)
		answer := g.Query(t, whoAmI, client[2]...)
		answer.WantRefusal(http.StatusTooManyRequests, `{"code":"RATE_LIMITED","category":"RESOURCE_EXHAUSTED","retryable":true}`)
		if len(answer.Errors) != 1 || answer.Errors[0]["retryAfter"] == nil || answer.Header.Get("Retry-After") == "" {
			t.Errorf("got %v %s\nwant a delay in both", answer.Header, answer.Body)
		}
	}
	s.TakeCalls(t, 4)
	wantEqual(t, "a probe's status", g.Do(t, http.MethodGet, "/readyz", nil, "").Status, http.StatusOK)
}

func TestMistakesInAuthAreNamed(t *testing.T) {
	s := overREST(t)
	const jwt = "auth: {jwt: {jwks: 'https://login.example/jwks', issuer: i, audience: a}}"
	for _, c := range []struct{ config, schema, want string }{
		{"", whoSchema, "add auth.jwt"},
		{"", itemSchema + " extend type Item @authenticated", "add auth.jwt"},
		{jwt, itemSchema + ` extend type Item @requiresScopes(scopes: ["a", "b"])`, "a list of lists"},
		{jwt, itemSchema + ` extend type Item @requiresScopes(scopes: [[]])`, "a list of lists"},
		{jwt, itemSchema + ` extend type Item @requiresScopes`, "a list of lists"},
		{jwt, itemSchema + ` extend type Item @requiresScopes(scopes: [["a b"]])`, "a space"},
		{jwt, itemSchema + ` input In { a: ID @authenticated }`, "not inputs"},
		{jwt, itemSchema + ` extend type Item { a(b: ID @authenticated): ID }`, "authenticated"},
		{jwt, itemSchema + ` enum E { A @authenticated }`, "authenticated"},
		{"auth: {jwt: {jwks: 'https://login.example/jwks', issuer: i}}", itemSchema, "audience"},
		{"auth: {jwt: {jwks: 'https://', issuer: i, audience: a}}", itemSchema, "must be a file, or a URL"},
		{"auth: {jwt: {jwks: store.proto, issuer: i, audience: a}}", itemSchema, "not JSON"},
		{"auth: {jwt: {jwks: 'https://login.example/jwks', issuer: i, audience: a, algorithms: [HS256]}}", itemSchema, "HS256"},
		{"rate_limit: {burst: 5}", itemSchema, "without per_second"},
		{"cors: {origins: ['https://shop.example/app']}", itemSchema, "is not an origin"},
		{"persisted_queries: {manifest: store.proto}", itemSchema, "must be JSON"},
		{"partial_status: 207", itemSchema, "200 or 294"},
	} {
		p := s.project(c.schema)
		p.Config += c.config
		result := harness.Run(t, "check", "-c", p.Write(t))
		wantEqual(t, "the exit code for "+c.want, result.ExitCode, 1)
		wantContains(t, result.Stderr, c.want)
	}
}
