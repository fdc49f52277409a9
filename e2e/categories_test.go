package e2e_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"google.golang.org/genproto/googleapis/rpc/code"
	"google.golang.org/genproto/googleapis/rpc/errdetails"
	"google.golang.org/grpc/codes"
	"google.golang.org/protobuf/types/known/durationpb"

	"github.com/breakwater-graphql/breakwater/e2e/harness"
)

func retryIn(delay time.Duration) *errdetails.RetryInfo {
	return &errdetails.RetryInfo{RetryDelay: durationpb.New(delay)}
}

func TestTheWholeShapeOfAnError(t *testing.T) {
	overBoth(t, func(t *testing.T, s *service) {
		s.on("Get", harness.JSON(`{"id":"o-1"}`))
		s.on("Other", harness.Fail(codes.Unavailable, "pool exhausted",
			&errdetails.ErrorInfo{Reason: "STOCK_DOWN", Domain: "shop"}, retryIn(2*time.Second)))
		g := s.start(`
			type Query { order: Order @read(Get) }
			type Order { id: ID!  stock: Int @read(Other, {id: "$parent.id"}, select: "number") }`)

		r := g.Query(t, `{ order { id stock } }`, "traceparent", "00-4bf92f3577b34da6a3ce929d0e0e4736-00f067aa0ba902b7-01")
		wantJSON(t, "the response", r.Body, `{
			"data": {"order": {"id": "o-1", "stock": null}},
			"errors": [{
				"message": "store is unavailable", "path": ["order", "stock"], "locations": [{"line": 1, "column": 14}],
				"extensions": {
					"code": "STOCK_DOWN", "category": "UNAVAILABLE", "upstream": "store", "domain": "shop",
					"retryable": true, "retryAfter": 2, "traceId": "4bf92f3577b34da6a3ce929d0e0e4736"
				}
			}]
		}`)
	})
}

func TestHTTPStatusesBecomeCategories(t *testing.T) {
	s := overREST(t)
	g := s.start(itemSchema, oneAttempt)
	for _, row := range []struct {
		category  string
		retryable bool
		statuses  []int
	}{
		{"INVALID_ARGUMENT", false, []int{400, 413, 418, 422}},
		{"UNAUTHENTICATED", false, []int{401}},
		{"PERMISSION_DENIED", false, []int{403}},
		{"NOT_FOUND", false, []int{404, 410}},
		{"FAILED_PRECONDITION", false, []int{402, 409, 412, 428}},
		{"RESOURCE_EXHAUSTED", true, []int{429}},
		{"UNIMPLEMENTED", false, []int{405, 501}},
		{"UNAVAILABLE", true, []int{502, 503}},
		{"DEADLINE_EXCEEDED", true, []int{408, 504}},
		{"INTERNAL", true, []int{500, 507}},
		{"INTERNAL", false, []int{301, 304, 307}},
	} {
		for _, status := range row.statuses {
			t.Run(fmt.Sprint(status), func(t *testing.T) {
				s.on("Get", harness.HTTP(status, "application/json", `{"id":"not data"}`))
				g.Query(t, readItem).Want(`{"item":null}`, fmt.Sprintf(
					`{"path":["item"],"code":%[1]q,"category":%[1]q,"retryable":%[2]v,"upstream":"store"}`, row.category, row.retryable))
			})
		}
	}
}

// Over REST the status travels as grpc-gateway's JSON, whose code wins.
func TestGRPCCodesAreCategories(t *testing.T) {
	overBoth(t, func(t *testing.T, s *service) {
		g := s.start(itemSchema, oneAttempt)
		for c := codes.Canceled; c <= codes.Unauthenticated; c++ {
			retryable := c == codes.Unavailable || c == codes.Aborted || c == codes.ResourceExhausted || c == codes.DeadlineExceeded
			s.on("Get", harness.Fail(c, "no"))
			g.Query(t, readItem).Want(`{"item":null}`, fmt.Sprintf(
				`{"code":%[1]q,"category":%[1]q,"retryable":%[2]v,"upstream":"store"}`, code.Code(c), retryable))
		}
	})
}

func TestTheEnvelopeOfGoogleAPIs(t *testing.T) {
	s := overREST(t)
	s.on("Get", harness.HTTP(409, "application/json", `{"error":{"code":409,"status":"ALREADY_EXISTS","message":"The name is taken",
		"details":[{"@type":"type.googleapis.com/google.rpc.ErrorInfo","reason":"NAME_TAKEN"}]}}`))
	s.start(itemSchema).Query(t, readItem).Want(`{"item":null}`,
		`{"category":"ALREADY_EXISTS","code":"NAME_TAKEN","message":"The name is taken"}`)
}

func TestOnlyAMachineCodeIsPassed(t *testing.T) {
	overBoth(t, func(t *testing.T, s *service) {
		g := s.start(itemSchema)
		longest := strings.Repeat("A", 63)
		for given, want := range map[string]string{
			"order.not-found_2": "order.not-found_2", longest: longest,
			longest + "A": "NOT_FOUND", "404": "NOT_FOUND", "not found": "NOT_FOUND",
		} {
			reply := harness.Problem(404, fmt.Sprintf(`{"code":%q}`, given))
			if s.grpc {
				reply = harness.Fail(codes.NotFound, "", &errdetails.ErrorInfo{Reason: given})
			}
			s.on("Get", reply)
			g.Query(t, readItem).Want(`{"item":null}`, fmt.Sprintf(`{"code":%q,"category":"NOT_FOUND"}`, want))
		}
	})
}

func TestOnlyListedMetadataIsPassed(t *testing.T) {
	overBoth(t, func(t *testing.T, s *service) {
		reply := harness.Problem(409, `{"sku":"a-1","shard":"7"}`)
		if s.grpc {
			reply = harness.Fail(codes.FailedPrecondition, "", &errdetails.ErrorInfo{Metadata: map[string]string{"sku": "a-1", "shard": "7"}})
		}
		s.on("Get", reply)
		s.start(itemSchema).Query(t, readItem).Want(`{"item":null}`, `{"metadata":null}`)
		s.start(itemSchema, "errors: {metadata: [sku, absent]}").Query(t, readItem).Want(`{"item":null}`, `{"metadata":{"sku":"a-1"}}`)
	})
}

func TestAnEmpty401IsNotAJSONValue(t *testing.T) {
	s := overREST(t)
	s.on("Get", harness.HTTP(401, "", ""))
	s.start(`scalar JSON  type Query { raw: JSON @read(Get) }`).Query(t, `{ raw }`).Want(`{"raw":null}`, `{"code":"UNAUTHENTICATED"}`)
}

func TestWhoseCredentialsWereRefused(t *testing.T) {
	overBoth(t, func(t *testing.T, s *service) {
		const (
			theGateways = `{"category":"INTERNAL","code":"UPSTREAM_AUTH_FAILED","retryable":false,"upstream":"store"}`
			theClients  = `{"code":"UNAUTHENTICATED"}`
		)
		s.on("Get", harness.Fail(codes.Unauthenticated, "bad key"))

		g := s.start(itemSchema, "headers: {set: {x-api-key: k}, forward: [authorization]}")
		g.Query(t, readItem).Want(`{"item":null}`, theGateways)
		g.Query(t, readItem, "Authorization", "Bearer old").Want(`{"item":null}`, theClients)

		g = s.start(itemSchema, "headers: {forward: [authorization]}")
		g.Query(t, readItem).Want(`{"item":null}`, theClients)
	})
}
