package e2e_test

import (
	"testing"

	"google.golang.org/grpc/codes"

	"github.com/breakwater-graphql/breakwater/e2e/harness"
)

func TestAPasswordInAnArgumentIsTheClientsCredential(t *testing.T) {
	overBoth(t, func(t *testing.T, s *service) {
		g := s.start(`
			type Query { list(author: ID, pageToken: String): ID @read(Get, {id: "$args.author", page: "$args.pageToken"}, select: "id") }
			type Mutation { logIn(input: Login): ID @write(Put, {note: "$args.input.password"}, select: "id") }
			input Login { password: String  other: Login }`, "headers: {set: {x-api-key: own-key}}")
		refusal := harness.Fail(codes.Unauthenticated, "open-sesame is wrong")
		s.on("Get", harness.Fail(codes.Unauthenticated, "bad key"))
		s.on("Put", refusal, harness.Fail(codes.Unauthenticated, "bad key"), harness.Fail(codes.InvalidArgument, "no", badRequest("password", "too common")))
		g.Query(t, `mutation { logIn(input: {password: "open-sesame"}) }`).Want(`{"logIn":null}`, `{"code":"UNAUTHENTICATED"}`)
		g.Query(t, `mutation { logIn(input: {}) }`).Want(`{"logIn":null}`, `{"code":"UPSTREAM_AUTH_FAILED"}`)
		g.Query(t, `mutation { logIn(input: {password: "password"}) }`).Want(`{"logIn":null}`, `{"violations":[{"field":"password","message":"too common"}]}`)
		g.Query(t, `{ list(author: "a", pageToken: "b") }`).Want(`{"list":null}`, `{"code":"UPSTREAM_AUTH_FAILED"}`)
		g.Stop()
		wantContains(t, g.Log(), "[redacted] is wrong")
		wantLacks(t, g.Log(), "open-sesame")
	})
}
