package shop

import (
	"context"
	"net"
	"time"

	"google.golang.org/genproto/googleapis/rpc/errdetails"
	"google.golang.org/grpc/codes"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/known/durationpb"
)

const saleInterval = time.Second

type stockRequest struct {
	SKU string `json:"sku"`
}

type stock struct {
	SKU       string `json:"sku"`
	Remaining int    `json:"remaining"`
}

func serveInventory(ctx context.Context, listener net.Listener) error {
	return serveGRPC(ctx, listener, "inventory.proto", map[protoreflect.Name]rpc{
		"GetStock":   unary(getStock),
		"WatchStock": streaming(watchStock),
	})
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

// watchStock makes its sales up, and they count only within the stream.
func watchStock(ctx context.Context, request stockRequest, send func(stock) error) error {
	level, err := getStock(request)
	if err != nil {
		return err
	}
	for ; ; level.Remaining-- {
		if err := send(level); err != nil || level.Remaining == 0 {
			return err
		}
		select {
		case <-time.After(saleInterval):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}
