package main

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"google.golang.org/grpc/health/grpc_health_v1"

	"github.com/breakwater-graphql/breakwater/examples/gqlgen/graph"
)

// resolver just returns its clients' errors, which are already classified.
type resolver struct {
	ordersURL string
	orders    *http.Client
	warehouse grpc_health_v1.HealthClient
}

type (
	queries   struct{ *resolver }
	mutations struct{ *resolver }
	orders    struct{ *resolver }
)

func (r *resolver) Query() graph.QueryResolver       { return queries{r} }
func (r *resolver) Mutation() graph.MutationResolver { return mutations{r} }
func (r *resolver) Order() graph.OrderResolver       { return orders{r} }

func (r queries) Order(ctx context.Context, id string) (*graph.Order, error) {
	return r.callOrders(ctx, http.MethodGet, "/order?id="+url.QueryEscape(id), "")
}

func (r mutations) PlaceOrder(ctx context.Context, quantity int) (*graph.Order, error) {
	return r.callOrders(ctx, http.MethodPost, "/orders", fmt.Sprintf(`{"quantity": %d}`, quantity))
}

func (r orders) WarehouseOpen(ctx context.Context, _ *graph.Order) (*bool, error) {
	reply, err := r.warehouse.Check(ctx, &grpc_health_v1.HealthCheckRequest{})
	if err != nil {
		return nil, err
	}
	return new(reply.GetStatus() == grpc_health_v1.HealthCheckResponse_SERVING), nil
}

func (r *resolver) callOrders(ctx context.Context, method, target, body string) (*graph.Order, error) {
	request, err := http.NewRequestWithContext(ctx, method, r.ordersURL+target, strings.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", "application/json")
	response, err := r.orders.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	var order graph.Order
	if err := json.NewDecoder(response.Body).Decode(&order); err != nil {
		return nil, fmt.Errorf("decode the order: %w", err)
	}
	return &order, nil
}
