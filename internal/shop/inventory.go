package shop

import (
	"context"
	"net"

	"google.golang.org/genproto/googleapis/rpc/errdetails"
	"google.golang.org/grpc/codes"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/known/durationpb"
)

type stockRequest struct {
	SKU string `json:"sku"`
}

type stock struct {
	SKU       string `json:"sku"`
	Remaining int    `json:"remaining"`
}

func serveInventory(ctx context.Context, listener net.Listener) error {
	return serveGRPC(ctx, listener, "inventory.proto", map[protoreflect.Name]rpc{"GetStock": unary(getStock)})
}

func getStock(request stockRequest) (stock, error) {
	item, ok := sampleProducts[request.SKU]
	switch {
	case !ok:
		return stock{}, richStatus(codes.NotFound, "PRODUCT_NOT_FOUND", "There is no such product.")
	case item.warehouseDown:
		// Real services put such internals in their messages. The gateway logs this one and hides it.
		return stock{}, richStatus(codes.Unavailable, "STOCK_DOWN", "dial warehouse-7.internal:5432: connection refused",
			&errdetails.RetryInfo{RetryDelay: durationpb.New(warehouseRetryDelay)})
	}
	return stock{SKU: item.SKU, Remaining: item.stock}, nil
}
