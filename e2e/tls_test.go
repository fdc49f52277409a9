package e2e_test

import (
	"crypto/tls"
	"testing"

	"github.com/breakwater-graphql/breakwater/e2e/harness"
)

func TestTLSToAnUpstream(t *testing.T) {
	t.Parallel()
	ca := harness.NewAuthority(t)
	cert, key := ca.Issue(t, "gateway.example")
	for name, c := range map[string]struct {
		host    string
		clients tls.ClientAuthType
		keys    string
		works   bool
	}{
		"own CA":                {"127.0.0.1", tls.NoClientCert, "ca: ca.pem", true},
		"unknown CA":            {"127.0.0.1", tls.NoClientCert, "", false},
		"server name":           {"store.example", tls.NoClientCert, "ca: ca.pem, server_name: store.example", true},
		"wrong name":            {"store.example", tls.NoClientCert, "ca: ca.pem", false},
		"mutual":                {"127.0.0.1", tls.RequireAndVerifyClientCert, "ca: ca.pem, cert: cert.pem, key: key.pem", true},
		"no client certificate": {"127.0.0.1", tls.RequireAndVerifyClientCert, "ca: ca.pem", false},
	} {
		for protocol, grpc := range map[string]bool{"REST": false, "gRPC": true} {
			t.Run(protocol+"/"+name, func(t *testing.T) {
				s := newService(t, grpc, harness.WithTLS(ca.Server(t, c.host, c.clients)))
				s.Handle("*", harness.JSON(`{"id":"1"}`))
				p := s.project(itemSchema, "tls: {"+c.keys+"}")
				p.Files["ca.pem"], p.Files["cert.pem"], p.Files["key.pem"] = ca.PEM, cert, key
				g := harness.Start(t, p)
				if c.works {
					g.Query(t, readItem).Want(`{"item":{"id":"1"}}`)
					return
				}
				g.Query(t, readItem).Want(`{"item":null}`, unavailable)
				// Under TLS 1.3 a client learns late that it was refused, perhaps after sending.
				if c.clients == tls.NoClientCert {
					g.Query(t, writeItem).Want(`{"put":null}`, unavailable)
				}
				s.TakeCalls(t, 0)
			})
		}
	}
}
