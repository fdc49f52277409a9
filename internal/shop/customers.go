package shop

import (
	"context"
	"net"
	"strings"

	"google.golang.org/genproto/googleapis/rpc/errdetails"
	"google.golang.org/grpc/codes"
	"google.golang.org/protobuf/reflect/protoreflect"
)

type customer struct {
	ID       string `json:"id"`
	Name     string `json:"name"`
	Tier     string `json:"tier"`
	JoinedAt string `json:"joinedAt"`
}

type customerRequest struct {
	ID string `json:"id"`
}

type customersRequest struct {
	IDs []string `json:"ids"`
}

type customersReply struct {
	Customers []customer `json:"customers"`
}

func serveCustomers(ctx context.Context, listener net.Listener) error {
	return serveGRPC(ctx, listener, "customers.proto", map[protoreflect.Name]rpc{
		"GetCustomer":       unary(getCustomer),
		"BatchGetCustomers": unary(batchGetCustomers),
	})
}

func getCustomer(_ context.Context, request customerRequest) (customer, error) {
	if !strings.HasPrefix(request.ID, "c-") {
		return customer{}, richStatus(codes.InvalidArgument, "MALFORMED_ID", "That is not a customer id.",
			&errdetails.BadRequest{FieldViolations: []*errdetails.BadRequest_FieldViolation{
				{Field: "id", Description: `must start with "c-"`},
			}})
	}
	found, ok := sampleCustomers[request.ID]
	if !ok {
		return customer{}, richStatus(codes.NotFound, "CUSTOMER_NOT_FOUND", "There is no such customer.")
	}
	return found, nil
}

func batchGetCustomers(_ context.Context, request customersRequest) (customersReply, error) {
	var reply customersReply
	for _, id := range request.IDs {
		if found, ok := sampleCustomers[id]; ok {
			reply.Customers = append(reply.Customers, found)
		}
	}
	return reply, nil
}
