// Package shop is the services behind `gateway demo`: orders and reviews over
// REST, inventory and customers over gRPC, and a Kafka broker. They know nothing
// of the gateway and never call each other, so each can run and fail alone.
package shop

import (
	"context"
	"fmt"
	"net"
	"strings"
	"time"
)

// stopTimeout bounds the wait for calls in flight when a service stops.
const stopTimeout = 5 * time.Second

// Service is one of the shop's servers.
type Service struct {
	// Name is the upstream's name in the example's gateway.yaml.
	Name string
	// Scheme is that of the service's URL: http, grpc or kafka.
	Scheme string
	// Address is where the example's gateway.yaml looks for it by default.
	Address string

	serve func(context.Context, net.Listener) error
}

// Services lists the shop's servers.
func Services() []Service {
	return []Service{
		{Name: "orders", Scheme: "http", Address: "127.0.0.1:9001", serve: serveOrders},
		{Name: "reviews", Scheme: "http", Address: "127.0.0.1:9002", serve: serveReviews},
		{Name: "inventory", Scheme: "grpc", Address: "127.0.0.1:9003", serve: serveInventory},
		{Name: "customers", Scheme: "grpc", Address: "127.0.0.1:9004", serve: serveCustomers},
		{Name: "events", Scheme: "kafka", Address: "127.0.0.1:9005", serve: serveBroker},
	}
}

// Reference is how the example's gateway.yaml gives the service's URL.
func (s Service) Reference() string {
	return "${" + strings.ToUpper(s.Name) + "_URL:-" + s.Scheme + "://" + s.Address + "}"
}

// Serve answers on listener, starting from the sample data, until ctx ends.
// Then it finishes the calls in flight and closes listener.
func (s Service) Serve(ctx context.Context, listener net.Listener) error {
	defer listener.Close()
	if err := s.serve(ctx, listener); err != nil {
		return fmt.Errorf("%s service: %w", s.Name, err)
	}
	return nil
}
