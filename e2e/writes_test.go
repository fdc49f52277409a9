package e2e_test

import (
	"testing"
	"time"

	"google.golang.org/grpc/codes"

	"github.com/breakwater-graphql/breakwater/e2e/harness"
)

const (
	outcomeUnknown = `{"retryable":false,"outcomeUnknown":true,"applied":null}`
	turnedDown     = `{"retryable":false,"outcomeUnknown":null,"applied":null}`
	safeToRepeat   = `{"retryable":true,"outcomeUnknown":null,"applied":null}`
)

func TestAWriteThatWasSentIsSentOnce(t *testing.T) {
	overBoth(t, func(t *testing.T, s *service) {
		type row struct {
			reply harness.Handler
			want  string
		}
		rows := map[string]row{
			"unavailable":  {harness.Fail(codes.Unavailable, ""), outcomeUnknown},
			"server fault": {harness.Fail(codes.Internal, ""), outcomeUnknown},
			"timeout":      {harness.Hang(), outcomeUnknown},
			"caller fault": {harness.Fail(codes.FailedPrecondition, ""), turnedDown},
			"aborted":      {harness.Fail(codes.Aborted, ""), safeToRepeat},
			"rate limit":   {harness.Fail(codes.ResourceExhausted, ""), safeToRepeat},
			"RetryInfo":    {harness.Fail(codes.Unavailable, "", retryIn(time.Millisecond)), safeToRepeat},
		}
		if !s.grpc {
			rows["409"] = row{harness.HTTP(409, "", ""), turnedDown}
			rows["bare Retry-After"] = row{harness.HTTP(503, "", "").With("Retry-After", "1"), outcomeUnknown}
			rows["said to be retryable"] = row{harness.Problem(503, `{"retryable":true}`), safeToRepeat}
			rows["bad reply"] = row{harness.JSON(`{`), outcomeUnknown}
			rows["redirect"] = row{harness.HTTP(307, "", "").With("Location", "/Put"), outcomeUnknown}
		}
		g := s.start(itemSchema, "policy: {timeout: "+shortTimeout+"}")
		for name, row := range rows {
			t.Run(name, func(t *testing.T) {
				s.on("Put", row.reply)
				g.Query(t, writeItem).Want(`{"put":null}`, row.want)
				s.TakeCalls(t, 1)
			})
		}
	})
}

func TestAWriteWhoseConnectionDrops(t *testing.T) {
	overBoth(t, func(t *testing.T, s *service) {
		// HTTP clients replay on a reused connection, above all with this header.
		s.on("Put", harness.JSON(`{"id":"1"}`), harness.Drop())
		g := s.start(itemSchema, "headers: {set: {idempotency-key: k}}")
		g.Query(t, writeItem).Want(`{"put":{"id":"1"}}`)
		g.Query(t, writeItem).Want(`{"put":null}`, `{"code":"UNAVAILABLE",`+outcomeUnknown[1:])
		s.TakeCalls(t, 2)
	})
}

const checkoutSchema = `
type Query { item: Item @read(Get) }
type Mutation {
  put(id: ID!): Item @write(Put, {id: "$args.id"})
  set: Item @write(Put, {id: "ok"}, idempotent: true)
}
type Item { id: ID  stock: Int @read(Other, select: "number") }`

func startCheckout(s *service) *harness.Gateway {
	s.on("Put", byID(map[string]harness.Reply{
		"ok":      harness.JSON(`{"id":"1"}`),
		"busy":    harness.Fail(codes.ResourceExhausted, "", retryIn(time.Second)),
		"crashed": harness.Fail(codes.Internal, ""),
	}))
	s.on("Other", harness.Fail(codes.Unavailable, "", retryIn(time.Second)))
	return s.start(checkoutSchema)
}

func TestNoErrorInvitesASecondWrite(t *testing.T) {
	overBoth(t, func(t *testing.T, s *service) {
		g := startCheckout(s)
		g.Query(t, `mutation { put(id: "ok") { id stock } }`).Want(`{"put":{"id":"1","stock":null}}`,
			`{"path":["put","stock"],"retryable":false,"applied":true,"outcomeUnknown":null}`)

		for _, fields := range []string{`a: put(id: "ok") { id } b: put(id: "busy") { id }`, `b: put(id: "busy") { id } a: put(id: "ok") { id }`} {
			g.Query(t, "mutation {"+fields+"}").Want(`{"a":{"id":"1"},"b":null}`, turnedDown)
		}
		g.Query(t, `mutation { a: put(id: "busy") { id } b: put(id: "crashed") { id } }`).Want(`{"a":null,"b":null}`, turnedDown, outcomeUnknown)
		g.Query(t, `mutation { a: put(id: "busy") { id } b: put(id: "busy") { id } }`).Want(`{"a":null,"b":null}`, safeToRepeat, safeToRepeat)
	})
}

func TestAnErrorBeneathAnIdempotentWrite(t *testing.T) {
	overBoth(t, func(t *testing.T, s *service) {
		startCheckout(s).Query(t, `mutation { set { stock } }`).Want(`{"set":{"stock":null}}`, `{"retryable":true,"retryAfter":1,"applied":true}`)
	})
}

func TestWritesRunInOrderAndAreNeverMerged(t *testing.T) {
	overBoth(t, func(t *testing.T, s *service) {
		g := startCheckout(s)
		s.on("Put", harness.JSON(`{"id":"1"}`), harness.JSON(`{"id":"2"}`), harness.JSON(`{"id":"3"}`))
		s.on("Other", harness.JSON(`{"number":9}`), harness.JSON(`{"number":8}`))
		g.Query(t, `mutation { a: put(id: "x") { id stock } b: put(id: "x") { id stock } c: put(id: "x") { id } }`).
			Want(`{"a":{"id":"1","stock":9},"b":{"id":"2","stock":8},"c":{"id":"3"}}`)
	})
}

// wantAttempts fails every call, and checks how often each field is tried.
func wantAttempts(t *testing.T, u *harness.Upstream, g *harness.Gateway, attempts map[string]int) {
	t.Helper()
	u.Handle("*", harness.Fail(codes.Unavailable, ""))
	for operation, want := range attempts {
		t.Run(operation, func(t *testing.T) {
			verdict := `{"retryable":true}`
			if want == 1 {
				verdict = outcomeUnknown
			}
			g.Query(t, operation).Want(`{"f":null}`, verdict)
			u.TakeCalls(t, want)
		})
	}
}

func TestWhichRESTCallsAreIdempotent(t *testing.T) {
	s := overREST(t)
	wantAttempts(t, s.Upstream, s.start(`
		type Query {
		  search: ID @rest(upstream: "store", path: "/", method: POST)
		  draw: ID @rest(upstream: "store", path: "/", idempotent: false)
		}
		type Mutation {
		  get: ID @rest(upstream: "store", path: "/")
		  put: ID @rest(upstream: "store", path: "/", method: PUT)
		  delete: ID @rest(upstream: "store", path: "/", method: DELETE)
		  patch: ID @rest(upstream: "store", path: "/", method: PATCH)
		  post: ID @rest(upstream: "store", path: "/", method: POST)
		  safePost: ID @rest(upstream: "store", path: "/", method: POST, idempotent: true)
		}`), map[string]int{
		"{f:search}": 3, "{f:draw}": 1, "mutation{f:get}": 3, "mutation{f:put}": 3, "mutation{f:delete}": 3,
		"mutation{f:patch}": 1, "mutation{f:post}": 1, "mutation{f:safePost}": 3,
	})
}

func TestWhichRPCsAreIdempotent(t *testing.T) {
	t.Parallel()
	u, g := startRPCs(t, `
		service S {
		  rpc Plain(M) returns (M);
		  rpc Set(M) returns (M) { option idempotency_level = IDEMPOTENT; }
		  rpc Peek(M) returns (M) { option idempotency_level = NO_SIDE_EFFECTS; }
		}
		message M { string id = 1; }`, `
		type Query { plain: ID @grpc(upstream: "u", method: "t.S/Plain", select: "id") }
		type Mutation {
		  plain: ID @grpc(upstream: "u", method: "t.S/Plain", select: "id")
		  set: ID @grpc(upstream: "u", method: "t.S/Set", select: "id")
		  peek: ID @grpc(upstream: "u", method: "t.S/Peek", select: "id")
		  overruled: ID @grpc(upstream: "u", method: "t.S/Set", select: "id", idempotent: false)
		}`)
	wantAttempts(t, u, g, map[string]int{
		"{f:plain}": 3, "mutation{f:plain}": 1, "mutation{f:set}": 3, "mutation{f:peek}": 3, "mutation{f:overruled}": 1,
	})
}

func TestALaterFailureDoesNotHideAnEarlierAttempt(t *testing.T) {
	overBoth(t, func(t *testing.T, s *service) {
		g := startCheckout(s)
		s.on("Put", harness.Fail(codes.Unavailable, ""), harness.Fail(codes.FailedPrecondition, ""))
		g.Query(t, `mutation { set { id } }`).Want(`{"set":null}`, `{"code":"FAILED_PRECONDITION",`+outcomeUnknown[1:])
		s.TakeCalls(t, 2)
	})
}

func TestAWriteWithAnUnusableReplyWasStillApplied(t *testing.T) {
	s := overREST(t)
	s.on("Put", harness.JSON(`{"id":{}}`))
	s.start(itemSchema).Query(t, writeItem).Want(`{"put":{"id":null}}`, `{"code":"BAD_UPSTREAM_RESPONSE","retryable":false,"applied":true}`)
}
