package grpc

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"net/http"
	"net/http/httptest"
	"os"
	"testing"
	"time"

	grpcgo "google.golang.org/grpc"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/resolver"
	"google.golang.org/grpc/resolver/manual"
)

// TestMain names a proxy that refuses everything, so that a call to a named host
// fails if it goes there. The variables are read only once in a process.
func TestMain(m *testing.M) {
	proxy := httptest.NewServer(http.NotFoundHandler())
	defer proxy.Close()
	os.Setenv("HTTPS_PROXY", proxy.URL)
	os.Setenv("NO_PROXY", "none.invalid")
	m.Run()
}

func TestTarget(t *testing.T) {
	for want, options := range map[string]Options{
		"dns:///inventory:80":  {Address: "inventory"},
		"dns:///inventory:443": {Address: "inventory", TLS: new(tls.Config)},
		"dns:///unix:9001":     {Address: "unix:9001", TLS: new(tls.Config)},
		"dns:///%5B::1%5D:80":  {Address: "[::1]"},
	} {
		if got := options.target(); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestEveryAddressGetsCallsWhateverDNSAndProxyVariablesSay(t *testing.T) {
	dns := manual.NewBuilderWithScheme("dns")
	var state resolver.State
	for _, name := range []string{"first", "second"} {
		address := serve(t, func(context.Context, string) (string, error) { return name, nil })
		state.Addresses = append(state.Addresses, resolver.Address{Addr: address})
	}
	c := newCaller(t, Options{Address: "inventory"}, grpcgo.WithResolvers(dns))
	state.ServiceConfig = dns.CC().ParseServiceConfig(`{"loadBalancingConfig": [{"pick_first": {}}]}`)
	dns.UpdateState(state)

	answered := map[string]bool{}
	for start := time.Now(); len(answered) < 2; answered[c.mustSay("")] = true {
		if time.Since(start) > patience {
			t.Fatalf("only %v answered", answered)
		}
	}
}

func TestTLS(t *testing.T) {
	donor := httptest.NewTLSServer(nil) // It lends its certificate for 127.0.0.1.
	donor.Close()
	roots := x509.NewCertPool()
	roots.AddCert(donor.Certificate())
	address := serve(t, echo, grpcgo.Creds(credentials.NewTLS(&tls.Config{Certificates: donor.TLS.Certificates, ClientAuth: tls.RequireAnyClientCert})))

	newCaller(t, Options{Address: address, TLS: &tls.Config{RootCAs: roots, Certificates: donor.TLS.Certificates}}).mustSay("mutual")
	for _, config := range []*tls.Config{nil, {RootCAs: roots}, {RootCAs: x509.NewCertPool(), Certificates: donor.TLS.Certificates}} {
		newCaller(t, Options{Address: address, TLS: config}).wantFailure(t.Context(), neverSent)
	}
}

func TestWatchConnectionSeesEachReconnection(t *testing.T) {
	listener := newTap(t)
	client := connect(t, Options{Address: serveOn(t, listener, echoServer(echo))})
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	connections := 0
	client.WatchConnection(ctx, func() {
		if connections++; connections == 3 {
			cancel()
		}
		must(t, (<-listener.accepted).Close())
	})
	if connections != 3 {
		t.Errorf("saw %d connections", connections)
	}
}
