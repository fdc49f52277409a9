package harness

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"net"
	"testing"
	"time"
)

// Authority is a certificate authority that lasts for one test.
type Authority struct {
	// PEM is its certificate.
	PEM string

	root tls.Certificate
}

// NewAuthority makes an authority.
func NewAuthority(t testing.TB) *Authority {
	t.Helper()
	a := &Authority{}
	cert, key := a.sign(t, &x509.Certificate{
		Subject: pkix.Name{CommonName: "Test CA"}, IsCA: true, BasicConstraintsValid: true, KeyUsage: x509.KeyUsageCertSign,
	})
	a.PEM, a.root = cert, keyPair(t, cert, key)
	return a
}

// Issue returns a certificate and its key, in PEM, for a name or an IP address.
func (a *Authority) Issue(t testing.TB, host string) (cert, key string) {
	t.Helper()
	if ip := net.ParseIP(host); ip != nil {
		return a.sign(t, &x509.Certificate{IPAddresses: []net.IP{ip}})
	}
	return a.sign(t, &x509.Certificate{DNSNames: []string{host}})
}

// Server returns the settings of a server for host. Any client certificates
// that it asks for must come from the authority.
func (a *Authority) Server(t testing.TB, host string, clients tls.ClientAuthType) *tls.Config {
	t.Helper()
	roots := x509.NewCertPool()
	roots.AddCert(a.root.Leaf)
	cert, key := a.Issue(t, host)
	return &tls.Config{Certificates: []tls.Certificate{keyPair(t, cert, key)}, ClientAuth: clients, ClientCAs: roots}
}

func (a *Authority) sign(t testing.TB, template *x509.Certificate) (cert, key string) {
	t.Helper()
	private, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	must(t, err)
	template.NotBefore, template.NotAfter = time.Now().Add(-time.Hour), time.Now().Add(time.Hour)
	parent, signer := a.root.Leaf, a.root.PrivateKey
	if template.IsCA {
		parent, signer = template, private
	}
	certDER, err := x509.CreateCertificate(rand.Reader, template, parent, private.Public(), signer)
	must(t, err)
	keyDER, err := x509.MarshalPKCS8PrivateKey(private)
	must(t, err)
	return string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certDER})),
		string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: keyDER}))
}

func keyPair(t testing.TB, cert, key string) tls.Certificate {
	t.Helper()
	pair, err := tls.X509KeyPair([]byte(cert), []byte(key))
	must(t, err)
	return pair
}
