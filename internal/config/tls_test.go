package config_test

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"testing"
)

func selfSigned(t *testing.T) (cert, key string) {
	t.Helper()
	public, private, err := ed25519.GenerateKey(nil)
	if err != nil {
		t.Fatal(err)
	}
	certDER, err := x509.CreateCertificate(rand.Reader, &x509.Certificate{}, &x509.Certificate{}, public, private)
	if err != nil {
		t.Fatal(err)
	}
	keyDER, err := x509.MarshalPKCS8PrivateKey(private)
	if err != nil {
		t.Fatal(err)
	}
	return string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certDER})),
		string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: keyDER}))
}

func TestTLS(t *testing.T) {
	cert, key := selfSigned(t)
	_, otherKey := selfSigned(t)
	files := []string{"cert.pem", cert, "key.pem", key, "other.pem", otherKey}
	with := func(keys string) string {
		return "schema: schema.graphql\nupstreams: {a: {url: 'https://a', tls: {" + keys + "}}}"
	}

	settings := mustLoad(t, with("ca: cert.pem, cert: cert.pem, key: key.pem, server_name: b"), files...).Upstreams["a"].TLSConfig()
	if settings.RootCAs == nil || len(settings.Certificates) != 1 || settings.ServerName != "b" {
		t.Errorf("TLSConfig() = %+v", settings)
	}

	for keys, want := range map[string]string{
		"ca: nope.pem":                              `no file "nope.pem"`,
		"ca: key.pem":                               "holds no certificate",
		"cert: cert.pem":                            "key: is required with cert",
		"key: key.pem":                              "cert: is required with key",
		"cert: cert.pem, key: other.pem":            "matching pair",
		"cert: cert.pem, key: '${SECRET}'":          `no file "${SECRET}"`,
		"cert: cert.pem, key: '-----BEGIN hunter2'": "holds PEM text",
	} {
		_, problems := load(t, with(keys), files...)
		wantProblem(t, keys, problems, want)
	}
}
