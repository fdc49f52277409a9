package shop

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"google.golang.org/genproto/googleapis/rpc/errdetails"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/metadata"
	"google.golang.org/protobuf/types/known/durationpb"
)

// warehouse keeps what has been reserved of the sample stock. Each reservation
// uses some up, which bounds their number.
type warehouse struct {
	mu       sync.Mutex
	reserved map[string]int
	byKey    map[string]reservation
}

type reserveRequest struct {
	Lines []lineInput `json:"lines"`
}

type reservation struct {
	ID string `json:"id"`

	lines []lineInput
}

func newWarehouse() *warehouse {
	return &warehouse{reserved: map[string]int{}, byKey: map[string]reservation{}}
}

func (w *warehouse) getStock(_ context.Context, request stockRequest) (stock, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	remaining, err := w.remaining(request.SKU)
	return stock{SKU: request.SKU, Remaining: remaining}, err
}

func (w *warehouse) remaining(sku string) (int, error) {
	item, ok := sampleProducts[sku]
	switch {
	case !ok:
		return 0, richStatus(codes.NotFound, "PRODUCT_NOT_FOUND", "There is no such product.")
	case item.warehouseDown:
		// Real services put such internals in their messages. The gateway logs this one and hides it.
		return 0, richStatus(codes.Unavailable, "STOCK_DOWN", "dial warehouse-7.internal:5432: connection refused",
			&errdetails.RetryInfo{RetryDelay: durationpb.New(warehouseRetryDelay)})
	}
	return item.stock - w.reserved[sku], nil
}

// reserve takes all of the lines or none, and only once for each idempotency key.
func (w *warehouse) reserve(ctx context.Context, request reserveRequest) (reservation, error) {
	keys := metadata.ValueFromIncomingContext(ctx, "idempotency-key")
	if len(keys) != 1 {
		return reservation{}, richStatus(codes.InvalidArgument, "IDEMPOTENCY_KEY_MISSING", "A reservation needs an idempotency key.")
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	if earlier, ok := w.byKey[keys[0]]; ok {
		if !slices.Equal(earlier.lines, request.Lines) {
			return reservation{}, richStatus(codes.InvalidArgument, "IDEMPOTENCY_KEY_REUSED", "This idempotency key belongs to a different reservation.")
		}
		return earlier, nil
	}
	if err := w.check(request.Lines); err != nil {
		return reservation{}, err
	}
	for _, wanted := range request.Lines {
		w.reserved[wanted.SKU] += wanted.Quantity
	}
	made := reservation{ID: fmt.Sprintf("res-%d", len(w.byKey)+1), lines: request.Lines}
	w.byKey[keys[0]] = made
	return made, nil
}

func (w *warehouse) check(lines []lineInput) error {
	if len(lines) == 0 || slices.ContainsFunc(lines, func(l lineInput) bool { return l.Quantity < 1 }) {
		return richStatus(codes.InvalidArgument, "VALIDATION_FAILED", "A reservation needs lines, each with a quantity of at least 1.")
	}
	needed := map[string]int{}
	for _, wanted := range lines {
		remaining, err := w.remaining(wanted.SKU)
		if err != nil {
			return err
		}
		if needed[wanted.SKU] += wanted.Quantity; needed[wanted.SKU] > remaining {
			return richStatus(codes.FailedPrecondition, "STOCK_UNAVAILABLE", fmt.Sprintf("%s has %d in stock.", sampleProducts[wanted.SKU].Name, remaining))
		}
	}
	return nil
}
