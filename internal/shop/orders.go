package shop

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"slices"
	"strconv"
)

const (
	defaultPageSize = 20
	maxPageSize     = 100
	maxBodyBytes    = 64 << 10
	maxKeyBytes     = 255
)

func serveOrders(ctx context.Context, listener net.Listener) error {
	api := ordersAPI{ledger: newLedger()}
	mux := http.NewServeMux()
	mux.Handle("GET /orders", route(http.StatusOK, api.list))
	mux.Handle("GET /orders/{id}", route(http.StatusOK, api.get))
	mux.Handle("GET /keys/{key}/order", route(http.StatusOK, api.getByKey))
	mux.Handle("POST /orders", route(http.StatusCreated, api.place))
	mux.Handle("GET /products/{sku}", route(http.StatusOK, getProduct))
	return serveREST(ctx, listener, mux)
}

type ordersAPI struct {
	ledger *ledger
}

func (api ordersAPI) list(r *http.Request) (any, *problem) {
	query := r.URL.Query()
	status := query.Get("status")
	if !slices.Contains([]string{"", statusPlaced, statusShipped, statusDelivered}, status) {
		return nil, invalid(fieldError{Field: "status", Detail: "is not a status"})
	}
	limit := defaultPageSize
	if query.Has("limit") {
		var err error
		if limit, err = strconv.Atoi(query.Get("limit")); err != nil || limit < 0 || limit > maxPageSize {
			return nil, invalid(fieldError{Field: "limit", Detail: fmt.Sprintf("must be from 0 to %d", maxPageSize)})
		}
	}
	return map[string][]*order{"items": api.ledger.list(status, limit)}, nil
}

func (api ordersAPI) get(r *http.Request) (any, *problem) {
	return orderOrProblem(api.ledger.get(r.PathValue("id")))
}

// getByKey finds the order that was placed with an idempotency key.
func (api ordersAPI) getByKey(r *http.Request) (any, *problem) {
	return orderOrProblem(api.ledger.getByKey(r.PathValue("key")))
}

func orderOrProblem(found *order, ok bool) (any, *problem) {
	if !ok {
		return nil, &problem{Status: http.StatusNotFound, Code: "ORDER_NOT_FOUND", Detail: "There is no such order."}
	}
	return found, nil
}

func (api ordersAPI) place(r *http.Request) (any, *problem) {
	key := r.Header.Get("Idempotency-Key")
	if len(key) > maxKeyBytes {
		return nil, &problem{Status: http.StatusBadRequest, Code: "IDEMPOTENCY_KEY_TOO_LONG",
			Detail: fmt.Sprintf("An idempotency key has at most %d bytes.", maxKeyBytes)}
	}
	var input orderInput
	if json.NewDecoder(io.LimitReader(r.Body, maxBodyBytes)).Decode(&input) != nil {
		return nil, &problem{Status: http.StatusBadRequest, Code: "MALFORMED_ORDER",
			Detail: fmt.Sprintf("The body must be an order in JSON, of at most %d bytes.", maxBodyBytes)}
	}
	if errors := input.validate(); len(errors) > 0 {
		return nil, invalid(errors...)
	}
	if failure := input.checkStock(); failure != nil {
		return nil, failure
	}
	placed := api.ledger.place(input, key)
	if !placed.input.equal(input) {
		return nil, &problem{Status: http.StatusUnprocessableEntity, Code: "IDEMPOTENCY_KEY_REUSED",
			Detail: "This idempotency key belongs to a different order."}
	}
	return placed, nil
}

func getProduct(r *http.Request) (any, *problem) {
	found, ok := sampleProducts[r.PathValue("sku")]
	if !ok {
		return nil, &problem{Status: http.StatusNotFound, Code: "PRODUCT_NOT_FOUND", Detail: "There is no such product."}
	}
	return found, nil
}
