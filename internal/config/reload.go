package config

import (
	"bytes"
	"crypto/tls"
	"reflect"
	"slices"

	"github.com/breakwater-graphql/breakwater/internal/problem"
)

// Files lists those that the config names, protos aside. Some may be missing.
func (c *Config) Files() []string {
	names := append([]string{c.TLS.Cert, c.TLS.Key, c.GraphiQL.Query, c.PersistedQueries.Manifest}, c.Schema...)
	if jwt := c.Auth.JWT; jwt != nil && jwt.HasKeysFile() {
		names = append(names, jwt.JWKS)
	}
	for _, u := range c.Upstreams {
		names = append(names, u.DescriptorSet, u.TLS.CA, u.TLS.Cert, u.TLS.Key)
	}
	for _, consumer := range c.Consumers {
		names = append(names, consumer.Operation)
	}
	return slices.DeleteFunc(names, func(name string) bool { return name == "" })
}

// SchemaGlobs returns the patterns under which a new file would join the schema.
func (c *Config) SchemaGlobs() []string { return c.schemaGlobs }

// KeepListeners undoes the changes that a listener cannot take while it runs.
// Each problem's message is the key.
func (c *Config) KeepListeners(running *Config) (undone problem.List) {
	for _, key := range []keyPath{
		keep(&c.Listen, running.Listen, "listen"),
		keep(&c.Admin, running.Admin, "admin"),
		keep(&c.Limits.HeaderSize, running.Limits.HeaderSize, "limits", "header_size"),
		keep(&c.Limits.HeaderTimeout, running.Limits.HeaderTimeout, "limits", "header_timeout"),
		keep(&c.Limits.IdleTimeout, running.Limits.IdleTimeout, "limits", "idle_timeout"),
	} {
		if key != nil {
			undone.Addf(c.Position(key...), "%s", key)
		}
	}
	if (c.tlsConfig == nil) != (running.tlsConfig == nil) { // a new certificate is fine
		c.TLS, c.tlsConfig = running.TLS, running.tlsConfig
		undone.Addf(c.Position("tls"), "tls")
	}
	return undone
}

// keep returns key if it had to change the setting.
func keep[T comparable](setting *T, running T, key ...string) keyPath {
	if *setting == running {
		return nil
	}
	*setting = running
	return key
}

// SameConnection reports whether a client that was made for one upstream will do
// for the other. Certificates count by content, not by path.
func (u *Upstream) SameConnection(other *Upstream) bool {
	return reflect.DeepEqual(u.URL, other.URL) && reflect.DeepEqual(u.Errors, other.Errors) && reflect.DeepEqual(u.Auth.SASL, other.Auth.SASL) &&
		u.Headers.Set["user-agent"] == other.Headers.Set["user-agent"] && sameTLS(u.tlsConfig, other.tlsConfig)
}

// SameAuth reports whether a token for one upstream will do for the other.
func (u *Upstream) SameAuth(other *Upstream) bool { return reflect.DeepEqual(u.Auth, other.Auth) }

func sameTLS(a, b *tls.Config) bool {
	if a == nil || b == nil {
		return a == b
	}
	return a.ServerName == b.ServerName && a.RootCAs.Equal(b.RootCAs) &&
		slices.EqualFunc(a.Certificates, b.Certificates, func(x, y tls.Certificate) bool {
			return slices.EqualFunc(x.Certificate, y.Certificate, bytes.Equal)
		})
}
