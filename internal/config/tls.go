package config

import (
	"crypto/tls"
	"crypto/x509"
	"os"
)

// TLS says how to verify an upstream, and how to prove the gateway to it.
type TLS struct {
	// CA is a PEM file of the roots to trust, in place of the system's.
	CA string `yaml:"ca"`
	// Cert and Key are the PEM files for mutual TLS.
	Cert string `yaml:"cert"`
	Key  string `yaml:"key"`
	// ServerName is the name to verify, if it is not the host of the URL.
	ServerName string `yaml:"server_name"`
}

// TLSConfig returns the settings for connections to the upstream, which the
// caller may change. It returns nil if the scheme is a plain one.
func (u *Upstream) TLSConfig() *tls.Config { return u.tlsConfig.Clone() }

func (c checker) loadTLS(path keyPath, u *Upstream) {
	if u.hasScheme("grpc", "http") || u.hasScheme("kafka") && !c.has(path) {
		if u.TLS != (TLS{}) {
			c.fault(path, "has no effect on a %[1]s:// url; change that to %[1]ss://, or remove tls", u.URL.Scheme)
		}
		return
	}
	u.tlsConfig = &tls.Config{MinVersion: tls.VersionTLS12, ServerName: u.TLS.ServerName}

	if roots, ok := c.read(path.child("ca"), &u.TLS.CA); ok {
		u.tlsConfig.RootCAs = x509.NewCertPool()
		if !u.tlsConfig.RootCAs.AppendCertsFromPEM(roots) {
			c.fault(path.child("ca"), `the file holds no certificate; it must be PEM, with a "BEGIN CERTIFICATE" line`)
		}
	}

	u.tlsConfig.Certificates = c.loadKeyPair(path, &u.TLS.Cert, &u.TLS.Key)
}

// KeyPair names the PEM files of a certificate and its private key.
type KeyPair struct {
	Cert string `yaml:"cert"`
	Key  string `yaml:"key"`
}

// TLSConfig returns the settings of the listener, or nil for plain HTTP.
func (c *Config) TLSConfig() *tls.Config { return c.tlsConfig.Clone() }

func (c checker) loadServerTLS() {
	path, files := keyPath{"tls"}, &c.config.TLS
	if c.has(path) && *files == (KeyPair{}) {
		c.fault(path, "names no certificate; add cert and key, or remove tls to serve plain HTTP")
	}
	if pair := c.loadKeyPair(path, &files.Cert, &files.Key); pair != nil {
		c.config.tlsConfig = &tls.Config{MinVersion: tls.VersionTLS12, Certificates: pair}
	}
}

// loadKeyPair resolves the two optional paths, and returns one certificate or none.
func (c checker) loadKeyPair(path keyPath, certFile, keyFile *string) []tls.Certificate {
	cert, hasCert := c.read(path.child("cert"), certFile)
	key, hasKey := c.read(path.child("key"), keyFile)
	switch {
	case *certFile != "" && *keyFile == "":
		c.fault(path.child("key"), "is required with cert; add the path of the private key")
	case *certFile == "" && *keyFile != "":
		c.fault(path.child("cert"), "is required with key; add the path of the certificate")
	case hasCert && hasKey:
		pair, err := tls.X509KeyPair(cert, key)
		if err == nil {
			return []tls.Certificate{pair}
		}
		c.fault(path.child("cert"), "%v; cert and key must be a matching pair of PEM files, not encrypted", err)
	}
	return nil
}

// read resolves the optional path in name, and returns what the file holds.
func (c checker) read(path keyPath, name *string) ([]byte, bool) {
	if *name = c.file(path, *name); !isFile(*name) {
		return nil, false
	}
	content, err := os.ReadFile(*name)
	if err != nil {
		c.fault(path, "cannot read the file: %v; check its permissions", withoutPath(err))
	}
	return content, err == nil
}
