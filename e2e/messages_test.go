package e2e_test

import (
	"fmt"
	"strings"
	"testing"

	"google.golang.org/genproto/googleapis/rpc/errdetails"
	"google.golang.org/grpc/codes"

	"github.com/breakwater-graphql/breakwater/e2e/harness"
)

func badRequest(field, description string) *errdetails.BadRequest {
	return &errdetails.BadRequest{FieldViolations: []*errdetails.BadRequest_FieldViolation{{Field: field, Description: description}}}
}

// rejection is a caller fault, written for callers in the protocol's own way.
func (s *service) rejection(message, field, description string) harness.Reply {
	if s.grpc {
		return harness.Fail(codes.InvalidArgument, message, badRequest(field, description))
	}
	return harness.Problem(422, fmt.Sprintf(`{"detail":%q,"errors":[{"field":%q,"message":%q}]}`, message, field, description))
}

func TestInternalsReachOnlyTheLog(t *testing.T) {
	overBoth(t, func(t *testing.T, s *service) {
		g := s.start(itemSchema)
		internals := []string{
			"see http://billing.example/debug", "no route to 10.1.2.3", "replica db-2:5432 is lagging", "Orders.java:88",
			"SELECT total FROM orders", "pq: duplicate key", "com.shop.OrderService", "<h1>Oops</h1>",
		}
		for _, text := range internals {
			s.on("Get", s.rejection(text, "size", text))
			g.Query(t, readItem).Want(`{"item":null}`, `{"message":"store rejected the request as invalid",
				"violations":[{"field":"size","message":"store rejected this value"}]}`)
		}
		g.Stop()
		lines := g.Logged("upstream call failed")
		if len(lines) != len(internals) {
			t.Fatalf("%d log lines, want %d", len(lines), len(internals))
		}
		wantContains(t, fmt.Sprint(lines), internals...)
	})
}

func TestWhichTextsAClientSees(t *testing.T) {
	overBoth(t, func(t *testing.T, s *service) {
		safe := s.start(itemSchema, oneAttempt)
		trust := s.start(itemSchema, oneAttempt, "errors: {messages: trust}")
		hide := s.start(itemSchema, oneAttempt, "errors: {messages: hide}")

		const text = "Select a size from the list"
		for name, c := range map[string]struct {
			reply       harness.Reply
			safe, trust bool
		}{
			"for callers":         {s.rejection(text, "size", text), true, true},
			"ErrorInfo":           {harness.Fail(codes.NotFound, text, &errdetails.ErrorInfo{Reason: "GONE"}), true, true},
			"PreconditionFailure": {harness.Fail(codes.FailedPrecondition, text, &errdetails.PreconditionFailure{}), true, true},
			"LocalizedMessage":    {harness.Fail(codes.NotFound, "", &errdetails.LocalizedMessage{Message: text}), true, true},
			"bare":                {harness.Fail(codes.AlreadyExists, text), false, true},
			"with a URL":          {s.rejection(text+" at https://shop.example", "size", "is wrong"), false, true},
			"a server fault":      {harness.Fail(codes.Internal, text, &errdetails.ErrorInfo{Reason: "BUG"}), false, false},
			"DebugInfo":           {harness.Fail(codes.NotFound, "", &errdetails.ErrorInfo{}, &errdetails.DebugInfo{Detail: text}), false, false},
		} {
			t.Run(name, func(t *testing.T) {
				s.on("Get", c.reply)
				wantEqual(t, "shown by default", strings.Contains(safe.Query(t, readItem).Body, text), c.safe)
				wantEqual(t, "shown under trust", strings.Contains(trust.Query(t, readItem).Body, text), c.trust)
				r := hide.Query(t, readItem)
				r.Want(`{"item":null}`, `{"violations":null}`)
				wantLacks(t, r.Body, text)
			})
		}
	})
}

func TestProblemDetailsAsTheyCome(t *testing.T) {
	s := overREST(t)
	g := s.start(itemSchema, oneAttempt)
	const own = "store did not find what was asked for"
	for _, c := range []struct {
		reply harness.Reply
		want  string
	}{
		{harness.Problem(404, `{"title":"Not here","detail":"No such order"}`), "No such order"},
		{harness.Problem(404, `{"title":"Not here"}`), "Not here"},
		{harness.HTTP(404, "Application/Problem+JSON; charset=utf-8", `{"title":"Not here"}`), "Not here"},
		{gzipped(t, harness.Problem(404, `{"title":"Not here"}`)), "Not here"},
		{harness.Problem(404, `Not here`), own},
		{harness.HTTP(404, "application/json", `{"detail":"Not here"}`), own},
		{harness.HTTP(404, "text/html", `<html>Not here</html>`), own},
	} {
		s.on("Get", c.reply)
		g.Query(t, readItem).Want(`{"item":null}`, fmt.Sprintf(`{"code":"NOT_FOUND","message":%q}`, c.want))
	}
}

func TestTextsHaveALimit(t *testing.T) {
	overBoth(t, func(t *testing.T, s *service) {
		long := strings.Repeat("long ", 400)
		s.on("Get", s.rejection(long, long, long))
		r := s.start(itemSchema).Query(t, readItem)
		r.Want(`{"item":null}`, `{"code":"INVALID_ARGUMENT"}`)
		wantContains(t, r.Body, "long long")
		wantLacks(t, r.Body, long[:600])
	})
}

const orderSchema = `
type Query { item: Item @read(Get) }
type Mutation { place(order: OrderInput!, code: ID): Item @write(Put, {input: "$args.order", id: "$args.code", note: "fixed"}) }
input OrderInput { lines: [LineInput!]! }
input LineInput { unitCount: Int! }
type Item { id: ID }`

const placeOrder = `mutation { place(order: {lines: [{unitCount: 1}, {unitCount: 99}]}, code: "c") { id } }`

func TestViolationsNameTheArgument(t *testing.T) {
	overBoth(t, func(t *testing.T, s *service) {
		g := s.start(orderSchema)
		for upstreams, want := range map[string]string{
			"input.lines[1].unit_count": "order.lines[1].unitCount",
			"input.lines[1].unitCount":  "order.lines[1].unitCount",
			"id":                        "code",
			"note":                      "note",
			"warehouse_id":              "warehouse_id",
		} {
			s.on("Put", s.rejection("The order is invalid", upstreams, "is wrong"))
			g.Query(t, placeOrder).Want(`{"place":null}`, fmt.Sprintf(
				`{"message":"The order is invalid","retryable":false,"violations":[{"field":%q,"message":"is wrong"}]}`, want))
		}
	})
}

func TestEveryFormOfViolation(t *testing.T) {
	s := overREST(t)
	g := s.start(strings.Replace(orderSchema, `@write(Put, {input: "$args.order", id: "$args.code", note: "fixed"})`,
		`@write(Put, body: "$args.order")`, 1))
	for _, members := range []string{
		`"errors":[{"pointer":"#/lines/1/unitCount","detail":"is too many"}]`,
		`"errors":[{"field":"lines[1].unitCount","message":"is too many"}]`,
		`"errors":{"Lines[1].UnitCount":["is too many"]}`,
		`"invalid-params":[{"name":"lines[1].unitCount","reason":"is too many"}]`,
		`"violations":[{"field":"lines[1].unitCount","message":"is too many"}]`,
	} {
		s.on("Put", harness.Problem(422, "{"+members+"}"))
		g.Query(t, placeOrder).Want(`{"place":null}`, `{"violations":[{"field":"order.lines[1].unitCount","message":"is too many"}]}`)
	}
}
