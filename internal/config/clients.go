package config

import (
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/net/http/httpguts"
)

// StatusPartial is what the GraphQL over HTTP draft suggests for data with errors.
const StatusPartial = 294

// CORS lets pages on other sites call the API.
type CORS struct {
	// Origins are like https://shop.example or https://*.shop.example. A lone *
	// allows every site, but none of their cookies.
	Origins []string `yaml:"origins"`
}

// PersistedQueries lets a request name its document instead of sending it.
type PersistedQueries struct {
	// Automatic lets a client register a document by sending it with its hash.
	Automatic bool `yaml:"automatic"`
	// Manifest is the path of the only documents that may be run, if any.
	Manifest string `yaml:"manifest"`
}

// ClientAuth says how clients prove who they are.
type ClientAuth struct {
	JWT *JWT `yaml:"jwt"`
}

// JWT says which tokens are accepted.
type JWT struct {
	// JWKS is the URL, or the path, of the keys that sign tokens.
	JWKS   string `yaml:"jwks"`
	Issuer string `yaml:"issuer"`
	// Audience lists the names of this API. A token must have one of them.
	Audience []string `yaml:"audience"`
	// Algorithms defaults to RS256 and ES256.
	Algorithms []string `yaml:"algorithms" choices:"RS256 RS384 RS512 PS256 PS384 PS512 ES256 ES384 ES512 EdDSA"`
	// Header holds the token. It defaults to authorization.
	Header string `yaml:"header"`
	// Cookie is read when the header has no token.
	Cookie string `yaml:"cookie"`
}

// HasKeysFile reports whether JWKS is a path rather than a URL.
func (j *JWT) HasKeysFile() bool { return !strings.Contains(j.JWKS, "://") }

// ClientRateLimit bounds the operations of each client.
type ClientRateLimit struct {
	// PerSecond is zero for no limit.
	PerSecond float64 `yaml:"per_second" zero:"ok"`
	// Burst is how many may come at once. It defaults to one second's worth.
	Burst int `yaml:"burst"`
	// ClientHeader is where a proxy in front writes the client's address.
	ClientHeader string `yaml:"client_header"`
}

func (c checker) checkClients() {
	if status := c.config.PartialStatus; status != http.StatusOK && status != StatusPartial {
		c.fault(keyPath{"partial_status"}, "must be 200 or 294")
	}
	for i, origin := range c.config.CORS.Origins {
		c.config.CORS.Origins[i] = c.origin(keyPath{"cors", "origins", strconv.Itoa(i)}, origin)
	}
	manifest := &c.config.PersistedQueries.Manifest
	*manifest = c.file(keyPath{"persisted_queries", "manifest"}, *manifest)
	if jwt := c.config.Auth.JWT; jwt != nil {
		c.checkJWT(keyPath{"auth", "jwt"}, jwt)
	}
	if limit := &c.config.RateLimit; limit.Burst == 0 {
		limit.Burst = max(int(limit.PerSecond), 1)
	} else if limit.PerSecond == 0 {
		c.fault(keyPath{"rate_limit"}, "has no effect without per_second")
	}
}

// origin returns text as a browser would send it.
func (c checker) origin(path keyPath, text string) string {
	if text == "*" {
		return text
	}
	parsed, err := url.Parse(strings.ToLower(strings.TrimSuffix(text, "/")))
	if err != nil || parsed.Scheme == "" || parsed.Host == "" || parsed.String() != parsed.Scheme+"://"+parsed.Host ||
		strings.Contains(strings.TrimPrefix(parsed.Host, "*."), "*") {
		c.fault(path, "%q is not an origin; write it like https://shop.example or https://*.shop.example, with no path", c.written(path))
		return text
	}
	usualPort := map[string]string{"http": ":80", "https": ":443"}[parsed.Scheme]
	return strings.TrimSuffix(parsed.String(), usualPort)
}

func (c checker) checkJWT(path keyPath, jwt *JWT) {
	require := func(key string, isGiven bool) {
		if !isGiven {
			c.fault(path.child(key), "is required, or tokens meant for something else would be accepted")
		}
	}
	require("jwks", jwt.JWKS != "")
	require("issuer", jwt.Issuer != "")
	require("audience", len(jwt.Audience) > 0 && !slices.Contains(jwt.Audience, ""))
	if jwt.HasKeysFile() {
		jwt.JWKS = c.file(path.child("jwks"), jwt.JWKS)
	} else if parsed, err := url.Parse(jwt.JWKS); err != nil || parsed.Host == "" || parsed.Scheme != "https" && parsed.Scheme != "http" {
		c.fault(path.child("jwks"), "must be a file, or a URL like https://login.example/.well-known/jwks.json")
	}
	if len(jwt.Algorithms) == 0 {
		jwt.Algorithms = []string{"RS256", "ES256"}
	}
	if jwt.Header == "" {
		jwt.Header = "authorization"
	} else if !httpguts.ValidHeaderFieldName(jwt.Header) {
		c.fault(path.child("header"), "is not the name of a header")
	}
}
