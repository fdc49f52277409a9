package e2e_test

import (
	"testing"

	"google.golang.org/grpc/codes"

	"github.com/breakwater-graphql/breakwater/e2e/harness"
)

func TestTheNearestPolicyWinsKeyByKey(t *testing.T) {
	overBoth(t, func(t *testing.T, s *service) {
		const schema = `
			type Query {
			  item: Item @read(Get)
			  own: Item @read(Get, policy: {retry: {attempts: 2}})
			  partly: Item @read(Get, policy: {retry: {max_delay: "1ms"}})
			}
			type Item { id: ID }`
		s.on("Get", harness.Fail(codes.Unavailable, ""))
		for upstream, inherited := range map[string]int{"policy: {timeout: 5s}": 5, "policy: {retry: {attempts: 4}}": 4} {
			p := s.project(schema, upstream)
			p.Config += "policy: {retry: {attempts: 5, max_delay: 2ms}}"
			g := harness.Start(t, p)
			for field, calls := range map[string]int{"item": inherited, "own": 2, "partly": inherited} {
				g.Query(t, "{ item: "+field+" { id } }").Want(noItem, storeDown)
				s.TakeCalls(t, calls)
			}
		}
	})
}

func TestAFieldsTimeoutIsItsOwn(t *testing.T) {
	overBoth(t, func(t *testing.T, s *service) {
		s.on("Get", harness.Hang())
		g := s.start(`
			type Query { item: Item @read(Get)  hasty: Item @read(Get, policy: {timeout: "20ms"}) }
			type Item { id: ID }`, "policy: {timeout: 1m, "+touchyBreaker+"}")
		for _, want := range []string{timedOut, timedOut, storeDown} {
			g.Query(t, `{ hasty { id } }`).Want(`{"hasty":null}`, want)
		}
		s.on("Get", harness.JSON(anItem))
		g.Query(t, readItem).Want(gotItem)
	})
}

func TestABadFieldPolicyIsNamed(t *testing.T) {
	overBoth(t, func(t *testing.T, s *service) {
		for policy, named := range map[string]string{
			`{bulkhead: {concurrency: 4}}`:  "bulkhead",
			`{rate_limit: {per_second: 4}}`: "rate_limit",
			`{timout: "1s"}`:                "timout",
			`{timeout: "soon"}`:             "soon",
		} {
			p := s.project(`type Query { item: Item @read(Get, policy: ` + policy + `) } type Item { id: ID }`)
			result := harness.Run(t, "check", "-c", p.Write(t))
			wantEqual(t, "the exit code for "+policy, result.ExitCode, 1)
			wantContains(t, result.Stderr, "schema.graphql:1:", named)
		}
	})
}
