package main

import (
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"google.golang.org/genproto/googleapis/rpc/errdetails"
	"google.golang.org/grpc/codes"

	"github.com/breakwater-graphql/breakwater/e2e/harness"
)

const (
	check = "/grpc.health.v1.Health/Check"
	order = `{"id": "o1", "quantity": 2}`
)

func start(t *testing.T) (client *harness.Gateway, orders, warehouse *harness.Upstream) {
	t.Helper()
	orders = harness.NewREST(t)
	warehouse = harness.NewGRPC(t, harness.Protos{"health.proto": `syntax = "proto3"; package grpc.health.v1;
		message Request {} message Reply { int32 status = 1; } service Health { rpc Check(Request) returns (Reply); }`})
	conn, err := dialWarehouse(strings.TrimPrefix(warehouse.URL, "grpc://"))
	if err != nil {
		t.Fatal(err)
	}
	server := httptest.NewServer(newHandler(orders.URL, conn, slog.New(slog.DiscardHandler)))
	t.Cleanup(func() {
		server.Close()
		conn.Close()
	})
	return harness.ClientOf(server), orders, warehouse
}

func TestReadsAreRetriedWithinOneTrace(t *testing.T) {
	client, orders, warehouse := start(t)
	orders.Handle("/order", harness.Drop(), harness.HTTP(http.StatusServiceUnavailable, "text/html", "<h1>down</h1>"), harness.JSON(order))
	warehouse.Handle(check, harness.Fail(codes.Unavailable, "restarting"), harness.JSON(`{"status": 1}`))
	const trace = "4bf92f3577b34da6a3ce929d0e0e4736"
	client.Query(t, `{ order(id: "o1") { quantity warehouseOpen } }`, "traceparent", "00-"+trace+"-00f067aa0ba902b7-01").
		Want(`{"order": {"quantity": 2, "warehouseOpen": true}}`)
	for _, call := range append(orders.TakeCalls(t, 3), warehouse.TakeCalls(t, 2)...) {
		if got := call.Header.Get("Traceparent"); !strings.Contains(got, trace) {
			t.Errorf("a call has traceparent %q", got)
		}
	}
}

func TestUpstreamFailures(t *testing.T) {
	client, orders, warehouse := start(t)
	orders.Handle("/order", harness.Problem(http.StatusNotFound, `{"code": "NO_ORDER", "detail": "no such order"}`), harness.JSON("<html>"), harness.JSON(order))
	warehouse.Handle(check, harness.Fail(codes.Unavailable, "dial 10.0.0.7", &errdetails.ErrorInfo{Reason: "STOCKTAKING"}))
	const query = `{ order(id: "o1") { id warehouseOpen } }`
	client.Query(t, query).Want(`{"order": null}`, `{"path": ["order"], "code": "NO_ORDER", "message": "no such order", "upstream": "orders"}`)
	client.Query(t, query).Want(`{"order": null}`, `{"path": ["order"], "code": "INTERNAL", "message": "the gateway had an internal error"}`)
	client.Query(t, query).Want(`{"order": {"id": "o1", "warehouseOpen": null}}`,
		`{"path": ["order", "warehouseOpen"], "code": "STOCKTAKING", "message": "warehouse is unavailable", "retryable": true}`)
}

func TestNothingInvitesASecondOrder(t *testing.T) {
	client, orders, warehouse := start(t)
	orders.Handle("/orders", harness.Drop(), harness.JSON(order))
	warehouse.SetDown(true)
	const mutation = "mutation { placeOrder(quantity: 2) { id warehouseOpen } }"
	client.Query(t, mutation).Want(`{"placeOrder": null}`, `{"path": ["placeOrder"], "retryable": false, "outcomeUnknown": true}`)
	orders.TakeCalls(t, 1)
	client.Query(t, mutation).Want(`{"placeOrder": {"id": "o1", "warehouseOpen": null}}`,
		`{"path": ["placeOrder", "warehouseOpen"], "code": "UNAVAILABLE", "retryable": false, "applied": true}`)
}

func TestBadRequestsAndPanics(t *testing.T) {
	server := httptest.NewServer(newHandler("", nil, slog.New(slog.DiscardHandler)))
	defer server.Close()
	for query, want := range map[string]string{
		"{": `"code":"GRAPHQL_PARSE_FAILED"`,
		"mutation { placeOrder(quantity: 99999999999999999999) { id } }": `"category":"INVALID_ARGUMENT"`,
		"{ nope }": `"code":"GRAPHQL_VALIDATION_FAILED"`,
	} {
		if got := harness.ClientOf(server).Query(t, query).Body; !strings.Contains(got, want) {
			t.Errorf("%s gave %s", query, got)
		}
	}

	orders := harness.NewREST(t)
	orders.Handle("/order", harness.JSON(order))
	noWarehouse := httptest.NewServer(newHandler(orders.URL, nil, slog.New(slog.DiscardHandler)))
	defer noWarehouse.Close()
	harness.ClientOf(noWarehouse).Query(t, `{ order(id: "o1") { id warehouseOpen } }`).Want(`{"order": {"id": "o1", "warehouseOpen": null}}`,
		`{"path": ["order", "warehouseOpen"], "code": "INTERNAL", "message": "the gateway had an internal error"}`)
}
