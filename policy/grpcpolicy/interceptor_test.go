package grpcpolicy_test

import (
	"strings"
	"testing"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/protobuf/types/known/emptypb"

	"github.com/breakwater-graphql/breakwater/e2e/harness"
	"github.com/breakwater-graphql/breakwater/errmap"
	"github.com/breakwater-graphql/breakwater/policy"
	"github.com/breakwater-graphql/breakwater/policy/grpcpolicy"
)

func TestAnUndeclaredMethodIsAWrite(t *testing.T) {
	for want, c := range map[errmap.Category]struct {
		handler harness.Handler
		timeout time.Duration
	}{
		errmap.Unavailable:      {harness.Fail(codes.Unavailable, "restarting"), time.Minute},
		errmap.DeadlineExceeded: {harness.Hang(), 100 * time.Millisecond},
	} {
		u := harness.NewGRPC(t, harness.Protos{"s.proto": `syntax = "proto3"; message M {} service S { rpc Put(M) returns (M); }`})
		u.Handle("/S/Put", c.handler)
		config := policy.Defaults()
		config.Timeout = c.timeout
		conn, err := grpc.NewClient(strings.TrimPrefix(u.URL, "grpc://"), grpc.WithTransportCredentials(insecure.NewCredentials()),
			grpc.WithUnaryInterceptor(grpcpolicy.Interceptor(grpcpolicy.Options{Errors: errmap.Upstream{Name: "u"}, Policy: config})))
		if err != nil {
			t.Fatal(err)
		}
		conn.Connect()
		harness.Await(t, "a connection", func() bool { return conn.GetState().String() == "READY" })
		got := errmap.From(conn.Invoke(t.Context(), "/S/Put", new(emptypb.Empty), new(emptypb.Empty)))
		conn.Close()
		if got == nil || got.Category != want || got.Retryable || !got.OutcomeUnknown || len(u.Calls()) > 1 {
			t.Errorf("got %#v after %d calls, want %v with an unknown outcome", got, len(u.Calls()), want)
		}
	}
}
