// Package auth tells who a client is, and how often it may ask.
package auth

import (
	"context"
	"errors"
	"log/slog"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/go-jose/go-jose/v4"
	josejson "github.com/go-jose/go-jose/v4/json"
	"github.com/go-jose/go-jose/v4/jwt"
	"github.com/maypok86/otter/v2"

	"github.com/breakwater-graphql/breakwater/errmap"
	"github.com/breakwater-graphql/breakwater/internal/identity"
	"github.com/breakwater-graphql/breakwater/internal/value"
)

// CodeInvalidToken and CodeTokenExpired are the codes of a token that is refused.
const (
	CodeInvalidToken = "INVALID_TOKEN"
	CodeTokenExpired = "TOKEN_EXPIRED"
)

const (
	// clockSkew is allowed to a token that is not yet valid, but not to an expired one.
	clockSkew     = 30 * time.Second
	verifiedBytes = 16 << 20
)

// JWTOptions say which tokens are accepted.
type JWTOptions struct {
	// Keys gets the JSON Web Key Set.
	Keys       func(context.Context) ([]byte, error)
	Issuer     string
	Audience   []string
	Algorithms []string
	// Header holds a token, after "Bearer " if it is Authorization.
	Header string
	// Cookie, if not empty, is read when the header has no token.
	Cookie string
	// Log is told when the keys cannot be renewed.
	Log *slog.Logger
}

// JWT verifies clients' tokens. It is safe for concurrent use.
type JWT struct {
	options    JWTOptions
	algorithms []jose.SignatureAlgorithm
	keys       *keySource
	// verified spares a client's every request a check of the signature.
	verified *otter.Cache[string, verifiedToken]
}

type verifiedToken struct {
	identity *identity.Identity
	by       *keySet
}

// NewJWT gets the keys when the first token arrives.
func NewJWT(options JWTOptions) *JWT {
	j := &JWT{options: options, keys: &keySource{get: options.Keys, log: options.Log}}
	for _, name := range options.Algorithms {
		j.algorithms = append(j.algorithms, jose.SignatureAlgorithm(name))
	}
	j.verified = otter.Must(&otter.Options[string, verifiedToken]{
		MaximumWeight: verifiedBytes,
		Weigher:       func(token string, _ verifiedToken) uint32 { return uint32(500 + 4*len(token)) },
		Executor:      func(upkeep func()) { upkeep() },
	})
	return j
}

// Authenticate returns nil and no error for a client that has no token.
//
// A bad token in the header is an error. One in the cookie is as good as none,
// since a browser goes on sending it, even with the request to sign in again.
func (j *JWT) Authenticate(ctx context.Context, header http.Header) (*identity.Identity, *errmap.Error) {
	token := header.Get(j.options.Header)
	if scheme, rest, _ := strings.Cut(token, " "); strings.EqualFold(scheme, "Bearer") {
		token = strings.TrimSpace(rest)
	} else if strings.EqualFold(j.options.Header, "Authorization") {
		token = ""
	}
	if token != "" {
		return j.verify(ctx, token)
	}
	cookies := (&http.Request{Header: header}).CookiesNamed(j.options.Cookie)
	if len(cookies) == 0 {
		return nil, nil
	}
	id, err := j.verify(ctx, cookies[0].Value)
	if err != nil && err.Category == errmap.Unauthenticated {
		return nil, nil
	}
	return id, err
}

func (j *JWT) verify(ctx context.Context, token string) (*identity.Identity, *errmap.Error) {
	known, found := j.verified.GetIfPresent(token)
	if !found || known.by != j.keys.current(ctx) {
		var err *errmap.Error
		if known, err = j.check(ctx, token); err != nil {
			return nil, err
		}
		j.verified.Set(token, known)
	}
	if !time.Now().Before(known.identity.Expires) {
		return nil, Expired()
	}
	return known.identity, nil
}

// Expired is the error for a token whose time is up.
func Expired() *errmap.Error { return refused(CodeTokenExpired, "has expired", nil) }

func refused(code, reason string, cause error) *errmap.Error {
	err := errmap.New(errmap.Unauthenticated, "the token "+reason)
	err.Code, err.Cause = code, cause
	return err
}

func (j *JWT) check(ctx context.Context, token string) (verifiedToken, *errmap.Error) {
	signed, err := jose.ParseSignedCompact(token, j.algorithms)
	if err != nil {
		return verifiedToken{}, refused(CodeInvalidToken, "is not a JWT signed with an accepted algorithm", nil)
	}
	set := j.keys.current(ctx)
	payload, isSigned := set.verify(signed)
	if !isSigned && !set.has(signed.Signatures[0].Protected.KeyID) { // its key may be a new one
		if set, err = j.keys.renewed(ctx); err != nil { // which must not sign anyone out
			unavailable := errmap.New(errmap.Unavailable, "the keys that verify tokens cannot be had just now")
			unavailable.RetryAfter, unavailable.Cause = fetchPause, err
			return verifiedToken{}, unavailable
		}
		payload, isSigned = set.verify(signed)
	}
	if !isSigned {
		return verifiedToken{}, refused(CodeInvalidToken, "is not signed by a known key", nil)
	}
	id, refusal := j.identify(payload)
	return verifiedToken{id, set}, refusal
}

func (j *JWT) identify(payload []byte) (*identity.Identity, *errmap.Error) {
	var standard jwt.Claims
	claims, err := value.NewDoc().AddJSON(string(payload))
	if err = errors.Join(err, josejson.Unmarshal(payload, &standard)); err != nil || standard.Expiry == nil {
		return nil, refused(CodeInvalidToken, "has malformed claims, or no expiry", nil)
	}
	switch err := standard.ValidateWithLeeway(jwt.Expected{Issuer: j.options.Issuer, AnyAudience: j.options.Audience}, clockSkew); {
	case errors.Is(err, jwt.ErrExpired):
		return nil, Expired()
	case errors.Is(err, jwt.ErrInvalidIssuer):
		return nil, refused(CodeInvalidToken, "is from another issuer", err)
	case errors.Is(err, jwt.ErrInvalidAudience):
		return nil, refused(CodeInvalidToken, "is for another audience", err)
	case err != nil:
		return nil, refused(CodeInvalidToken, "is not valid yet", err)
	}
	id := &identity.Identity{Claims: claims, Subject: standard.Subject, Expires: standard.Expiry.Time()}
	for _, scopes := range []value.Value{claims.Lookup("scope"), claims.Lookup("scp")} {
		for _, v := range append(slices.Collect(scopes.Items()), scopes) {
			id.Scopes = append(id.Scopes, strings.Fields(string(v.Text()))...)
		}
	}
	return id, nil
}
