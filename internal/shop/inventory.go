package shop

import (
	"context"
	"net"
	"time"

	"google.golang.org/protobuf/reflect/protoreflect"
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
	w := newWarehouse()
	return serveGRPC(ctx, listener, "inventory.proto", map[protoreflect.Name]rpc{
		"GetStock":   unary(w.getStock),
		"WatchStock": streaming(w.watchStock),
		"Reserve":    unary(w.reserve),
	})
}

// watchStock makes its sales up, and they count only within the stream.
func (w *warehouse) watchStock(ctx context.Context, request stockRequest, send func(stock) error) error {
	level, err := w.getStock(ctx, request)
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
