package grpcpolicy_test

import (
	"context"
	"fmt"
	"log"
	"net"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/health"
	"google.golang.org/grpc/health/grpc_health_v1"

	"github.com/breakwater-graphql/breakwater/errmap"
	"github.com/breakwater-graphql/breakwater/policy/grpcpolicy"
)

func Example() {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		log.Fatal(err)
	}
	conn, err := grpc.NewClient(listener.Addr().String(),
		grpc.WithTransportCredentials(insecure.NewCredentials()),
		grpc.WithDisableRetry(),
		grpc.WithUnaryInterceptor(grpcpolicy.Interceptor(grpcpolicy.Options{Errors: errmap.Upstream{Name: "warehouse"}})))
	if err != nil {
		log.Fatal(err)
	}
	defer conn.Close()
	service := grpc.NewServer()
	grpc_health_v1.RegisterHealthServer(service, health.NewServer())
	go service.Serve(listener) //nolint:errcheck // It fails only when stopped.
	defer service.Stop()

	_, err = grpc_health_v1.NewHealthClient(conn).Check(context.Background(), &grpc_health_v1.HealthCheckRequest{Service: "cranes"})
	failure := errmap.From(err)
	fmt.Println(failure.Code, "-", failure.Message)
	// Output: NOT_FOUND - warehouse did not find what was asked for
}
