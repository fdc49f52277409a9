// Command gqlgen is an ordinary code-generated gqlgen server that has the
// gateway's error contract and policies.
package main

//go:generate go tool gqlgen generate

import (
	"log"
	"log/slog"
	"net/http"
	"time"

	"github.com/99designs/gqlgen/graphql/handler"
	"github.com/99designs/gqlgen/graphql/handler/transport"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/health/grpc_health_v1"

	"github.com/breakwater-graphql/breakwater/errmap"
	"github.com/breakwater-graphql/breakwater/errmap/gqlerrors"
	"github.com/breakwater-graphql/breakwater/examples/gqlgen/graph"
	"github.com/breakwater-graphql/breakwater/policy/grpcpolicy"
	"github.com/breakwater-graphql/breakwater/policy/httppolicy"
)

func dialWarehouse(address string) (*grpc.ClientConn, error) {
	return grpc.NewClient(address,
		grpc.WithTransportCredentials(insecure.NewCredentials()),
		grpc.WithDisableRetry(),
		grpc.WithUnaryInterceptor(grpcpolicy.Interceptor(grpcpolicy.Options{
			Errors: errmap.Upstream{Name: "warehouse"},
			Reads:  func(method string) bool { return method == grpc_health_v1.Health_Check_FullMethodName },
		})))
}

func newHandler(ordersURL string, warehouse *grpc.ClientConn, log *slog.Logger) http.Handler {
	server := handler.New(graph.NewExecutableSchema(graph.Config{Resolvers: &resolver{
		ordersURL: ordersURL,
		orders:    &http.Client{Transport: httppolicy.New(httppolicy.Options{Errors: errmap.Upstream{Name: "orders"}})},
		warehouse: grpc_health_v1.NewHealthClient(warehouse),
	}}))
	server.AddTransport(transport.POST{})
	server.SetErrorPresenter(gqlerrors.Presenter(log))
	server.SetRecoverFunc(gqlerrors.Recover)
	return gqlerrors.Trace(server)
}

func main() {
	warehouse, err := dialWarehouse("127.0.0.1:9003")
	if err != nil {
		log.Fatal(err)
	}
	server := http.Server{
		Addr:              "127.0.0.1:4000",
		Handler:           newHandler("http://127.0.0.1:9001", warehouse, slog.Default()),
		ReadHeaderTimeout: 10 * time.Second,
	}
	log.Fatal(server.ListenAndServe())
}
