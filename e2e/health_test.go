package e2e

import (
	"crypto/tls"
	"net"
	"net/http"
	"strings"
	"testing"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/health"
	"google.golang.org/grpc/health/grpc_health_v1"

	"github.com/breakwater-graphql/breakwater/e2e/harness"
)

func quietListener(t *testing.T) net.Listener {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { listener.Close() })
	return listener
}

func serveGRPCHealth(t *testing.T, options ...grpc.ServerOption) (address string) {
	t.Helper()
	listener, server, states := quietListener(t), grpc.NewServer(options...), health.NewServer()
	states.SetServingStatus("shop.Closed", grpc_health_v1.HealthCheckResponse_NOT_SERVING)
	grpc_health_v1.RegisterHealthServer(server, states)
	go func() { _ = server.Serve(listener) }() // It ends with Stop.
	t.Cleanup(server.Stop)
	return listener.Addr().String()
}

func TestHealthCommand(t *testing.T) {
	t.Parallel()
	security := harness.NewAuthority(t).Server(t, "gateway.test", tls.NoClientCert)
	plain, secure := harness.NewREST(t), harness.NewREST(t, harness.WithTLS(security.Clone()))
	plain.Handle("/up", harness.Reply{Status: http.StatusNoContent})
	plain.Handle("/down", harness.Reply{Status: http.StatusServiceUnavailable})
	plain.Handle("/moved", harness.Reply{Status: http.StatusFound, Header: harness.Header("Location", "/up")})
	secure.Handle("/up", harness.Reply{Status: http.StatusOK})
	rpc, secureRPC := serveGRPCHealth(t), serveGRPCHealth(t, grpc.Creds(credentials.NewTLS(security)))
	refusing, silent := harness.RefusingAddress(t), quietListener(t).Addr().String()

	for _, c := range []struct{ args, complaint string }{
		{plain.URL + "/up", ""},
		{plain.URL + "/down", "HTTP 503"},
		{plain.URL + "/moved", "HTTP 302"},
		{secure.URL + "/up", "certificate"},
		{secure.URL + "/up --insecure", ""},
		{"http://" + refusing, "refused"},
		{"http://" + silent + " --timeout 50ms", "deadline"},
		{"grpc://" + rpc, ""},
		{"grpc://" + rpc + "/shop.Closed", "NOT_SERVING"},
		{"grpc://" + rpc + "/shop.Absent", "unknown service"},
		{"grpcs://" + secureRPC, "certificate"},
		{"grpcs://" + secureRPC + " --insecure", ""},
		{"grpc://" + refusing, "refused"},
		{"grpc://" + silent + " --timeout 50ms", "Deadline"},
		{rpc, "give one URL"},
		{"ftp://" + rpc, "give one URL"},
		{"", "give one URL"},
	} {
		result := harness.Run(t, strings.Fields("health --timeout 20s "+c.args)...)
		if result.ExitCode != min(len(c.complaint), 1) || !strings.Contains(result.Stderr, c.complaint) {
			t.Errorf("health %s: got %+v, want the complaint %q", c.args, result, c.complaint)
		}
	}
}
