package config

import (
	"net/http"
	"net/url"
	"slices"

	"golang.org/x/oauth2/clientcredentials"

	"github.com/breakwater-graphql/breakwater/errmap"
	"github.com/breakwater-graphql/breakwater/upstreams/oauth"
)

// Auth is how the gateway proves itself to an upstream, beyond fixed headers.
type Auth struct {
	OAuth2 *OAuth2 `yaml:"oauth2"`
	SASL   *SASL   `yaml:"sasl"`
}

// OAuth2 is a client of the client credentials grant.
type OAuth2 struct {
	TokenURL     *url.URL `yaml:"token_url"`
	ClientID     string   `yaml:"client_id"`
	ClientSecret string   `yaml:"client_secret"`
	Scopes       []string `yaml:"scopes"`
	// Params are further fields of the request, such as audience.
	Params map[string]string `yaml:"params"`
}

// TokenSource returns a new source of the upstream's OAuth tokens, or nil if it needs none.
func (u *Upstream) TokenSource(classifier errmap.Upstream) *oauth.Source {
	client, params := u.Auth.OAuth2, url.Values{}
	if client == nil || client.TokenURL == nil {
		return nil
	}
	for name, text := range client.Params {
		params.Set(name, text)
	}
	// Tokens are rare enough to need no kept connection.
	transport := &http.Transport{DisableKeepAlives: true}
	if u.URL != nil && client.TokenURL.Hostname() == u.URL.Hostname() {
		transport.TLSClientConfig = u.TLSConfig()
	}
	return oauth.New(clientcredentials.Config{
		ClientID:       client.ClientID,
		ClientSecret:   client.ClientSecret,
		TokenURL:       client.TokenURL.String(),
		Scopes:         client.Scopes,
		EndpointParams: params,
	}, transport, classifier)
}

func (c checker) checkAuth(path keyPath, u *Upstream) {
	client := u.Auth.OAuth2
	if client == nil {
		return
	}
	if client.TokenURL == nil || client.TokenURL.Scheme != "https" && client.TokenURL.Scheme != "http" {
		c.fault(path.child("token_url"), "must be the URL of a token endpoint, like https://login.example/oauth/token")
	}
	if client.ClientID == "" {
		c.fault(path.child("client_id"), "is required")
	}
	if client.ClientSecret == "" {
		c.fault(path.child("client_secret"), "is required; take it from the environment, like ${CLIENT_SECRET}")
	}
	if _, isSet := u.Headers.Set["authorization"]; isSet || slices.Contains(u.Headers.Forward, "authorization") {
		c.fault(path, "sends the authorization header itself; remove that from headers")
	}
}
