package harness

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"maps"
	"testing"
	"time"

	"github.com/go-jose/go-jose/v4"
)

// Issuer signs tokens, and serves its public keys at /jwks.
type Issuer struct {
	*Upstream
	// Key signs the next token.
	Key jose.JSONWebKey
}

// NewIssuer starts one that has published its key.
func NewIssuer(t testing.TB) *Issuer {
	t.Helper()
	i := &Issuer{NewREST(t), NewKey(t, "key-1")}
	i.Publish(i.Key)
	return i
}

// NewKey returns a private key for ES256.
func NewKey(t testing.TB, id string) jose.JSONWebKey {
	t.Helper()
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	must(t, err)
	return jose.JSONWebKey{Key: key, KeyID: id, Algorithm: "ES256"}
}

// Publish serves the public halves of keys, in place of any others, and returns them.
func (i *Issuer) Publish(keys ...jose.JSONWebKey) string {
	var set jose.JSONWebKeySet
	for _, key := range keys {
		set.Keys = append(set.Keys, key.Public())
	}
	text, err := json.Marshal(set)
	must(i.t, err)
	i.Handle("/jwks", JSON(string(text)))
	return string(text)
}

// Config is the auth of a gateway that trusts the issuer. It ends inside auth.jwt,
// so that lines indented by four spaces add to that.
func (i *Issuer) Config() string {
	return fmt.Sprintf("auth:\n  jwt:\n    jwks: %s/jwks\n    issuer: https://login.example\n    audience: shop\n", i.URL)
}

// Token is good for an hour, unless claims, which is a JSON object, says otherwise.
func (i *Issuer) Token(claims string) string { return i.TokenBy(i.Key, claims) }

// TokenBy is [Issuer.Token] with another key.
func (i *Issuer) TokenBy(key jose.JSONWebKey, claims string) string {
	all := map[string]any{"iss": "https://login.example", "aud": "shop", "sub": "user-1", "exp": time.Now().Add(time.Hour).Unix()}
	maps.Copy(all, decode[map[string]any](i.t, claims))
	payload, err := json.Marshal(all)
	must(i.t, err)
	signer, err := jose.NewSigner(jose.SigningKey{Algorithm: jose.SignatureAlgorithm(key.Algorithm), Key: key}, nil)
	must(i.t, err)
	signed, err := signer.Sign(payload)
	must(i.t, err)
	token, err := signed.CompactSerialize()
	must(i.t, err)
	return token
}

// Bearer is the name and the value of a header with a [Issuer.Token].
func (i *Issuer) Bearer(claims string) []string {
	return []string{"Authorization", "Bearer " + i.Token(claims)}
}
