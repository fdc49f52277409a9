package e2e_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/breakwater-graphql/breakwater/e2e/harness"
)

const explainSchema = `type Query {
  ship(id: ID, note: String): Ship @rest(upstream: "fleet", path: "/ship/{$args.id}")
  ships(flag: ID): [Ship!] @rest(upstream: "fleet", path: "/ships", carry: {flag: "$args.flag"})
  cargo: [Cargo] @rest(upstream: "fleet", path: "/cargo")
}
type Mutation {
  launch: Ship @rest(upstream: "fleet", method: POST, path: "/launch")
  moor: Port! @rest(upstream: "berths", method: POST, path: "/moor")
}
type Ship {
  id: ID!
  home: Port! @rest(upstream: "berths", path: "/home/{$parent.id}")
  law: Port @rest(upstream: "berths", path: "/law/{$carry.flag}")
  berth: Port @rest(upstream: "berths", path: "/berths", query: {ids: "$keys"}, batch: {key: "$parent.id", itemKey: "id", max: 50})
  dock: Port @rest(upstream: "berths", path: "/docks/{$parent.sea}", query: {ids: "$keys"}, batch: {key: "$parent.id", itemKey: "id"})
  hull: Hull
}
type Hull { yard: Port @rest(upstream: "berths", path: "/yard")  plan: Port @rest(upstream: "fleet", path: "/plan") }
type Port { name: String }
union Cargo = Box | Bulk
type Box @when(has: "code") { code: String  ship: Ship }
type Bulk @when(has: "tonnes") { tonnes: Int  ship: Ship  silo: Port! @rest(upstream: "berths", path: "/silo") }
`

func explainProject(fleet, berths *harness.Upstream, files map[string]string) harness.Project {
	return harness.Project{Schema: explainSchema, Files: files, Config: fmt.Sprintf("upstreams: {fleet: {url: %q}, berths: {url: %q}}", fleet.URL, berths.URL)}
}

// runIn runs a command in a project's folder, where each argument with a dot is a file.
func runIn(t *testing.T, config string, exit int, command string, args ...string) string {
	t.Helper()
	all, folder := []string{command, "-c", config}, filepath.Dir(config)+string(filepath.Separator)
	for _, arg := range args {
		if strings.Contains(arg, ".") {
			arg = folder + arg
		}
		all = append(all, arg)
	}
	return strings.ReplaceAll(wantExit(t, exit, all...), folder, "")
}

func TestExplain(t *testing.T) {
	t.Parallel()
	upstream := harness.NewREST(t)
	for _, c := range []struct {
		name, query, variables string
		has, lacks             []string
	}{
		{name: "no call", query: `{ __typename }`, has: []string{"It makes no call."}},
		{
			name: "variables", query: `query($a: ID, $b: ID = 2, $c: String) { a: ship(id: $a) { id } b: ship(id: $b, note: $c) { id } }`, variables: `{"a": 2}`,
			has: []string{"└─ a(id: 2)\n   b(id: 2, note: $c)\n   fleet: GET /ship/{$args.id} [1 call, which all share]"},
		},
		{
			name: "conditions", variables: `{"no": false}`,
			query: `query($no: Boolean = true, $yes: Boolean = true, $open: Boolean!) {
				ships { home @include(if: $no) { name } ...Law @skip(if: $yes) berth @skip(if: $open) { name } ... @skip(if: true) { dock { name } hull { yard { name } } } hull { plan { name } } }
			} fragment Law on Ship { law { name } }`,
			has: []string{"ships.*.berth", "ships.*.hull.plan", "With no value for $open,"}, lacks: []string{"home", "law", "dock", "yard"},
		},
		{
			name: "a ! in a list of !", query: `{ ships { id home { name } } }`,
			has: []string{"If berths fails, null is left at:\n  ships, through the ! on Ship.home (schema.graphql:12)\n    which also wipes out ships.*.id\n"},
		},
		{
			name: "union", query: `{ cargo { ... on Box { code } ... on Bulk { tonnes silo { name } } } }`,
			has: []string{"cargo.*.silo on Bulk", "cargo.*, through the ! on Bulk.silo", "wipes out cargo.*.tonnes\n"}, lacks: []string{"code"},
		},
		{
			name: "members that select differently at one place", query: `{ cargo { ... on Box { ship { hull { plan { name } } } } ... on Bulk { ship { hull { yard { name } } } } } }`,
			has: []string{"cargo.*.ship.hull.plan on Box", "cargo.*.ship.hull.yard on Bulk", "If berths fails"},
		},
		{name: "Go", query: `{ ships { toll } }`, has: []string{"ships.*.toll\n      tolls: in Go [batched: 1 call for every 100 inputs]", "If tolls fails"}},
		{
			name: "mutations", query: `mutation { a: launch { id } moor { name } b: launch { id } }`,
			has: []string{
				"│ in order, each after all that is beneath the one before:\n├─ a\n│  fleet: POST /launch [1 call]\n├─ moor\n│  berths: POST /moor [1 call]\n└─ b\n",
				"data, through the ! on Mutation.moor (schema.graphql:8)\n    which also wipes out a.id, b.id\n",
			},
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			project := explainProject(upstream, upstream, map[string]string{"op.graphql": c.query, "op.json": c.variables})
			project.Schema += `extend type Ship { toll: Int @go(resolver: "tolls", input: "$parent.id") }`
			text := runIn(t, project.Write(t), 0, "explain", "op.graphql")
			wantContains(t, text, c.has...)
			wantLacks(t, text, c.lacks...)
		})
	}
	wantEqual(t, "calls", len(upstream.Calls()), 0)
}

func TestExplainCountsTheCallsThatTheGatewayMakes(t *testing.T) {
	t.Parallel()
	fleet, berths := harness.NewREST(t), harness.NewREST(t)
	fleet.Handle("*", harness.Func(func(call harness.Call) harness.Reply {
		return harness.JSON(fmt.Sprintf(`{"id": %q}`, call.Target[len("/ship/"):]))
	}))
	fleet.Handle("/ships", harness.JSON(`[{"id": "a", "sea": "north"}, {"id": "b", "sea": "north"}, {"id": "c", "sea": "red"}]`))
	berths.Handle("*", harness.JSON(`{}`))
	g := harness.Start(t, explainProject(fleet, berths, nil))
	for _, c := range []struct {
		query, cost string
		calls       int
	}{
		{`{ ships { home { name } } }`, "/home/{$parent.id} [N+1: a call for each distinct $parent.id]", 3},
		{`{ ships(flag: 1) { law { name } } }`, "/law/{$carry.flag} [1 call, which all share]", 1},
		{`{ ships { berth { name } } }`, "/berths [batched: 1 call for every 50 keys]", 1},
		{`{ ships { dock { name } } }`, "[N+1: batched, but separately for each distinct $parent.sea]", 2},
		{`{ a: ship(id: 1) { berth { name } } b: ship(id: 2) { berth { name } } }`, "b.berth\n      berths: GET /berths [batched: 1 call", 1},
		{`{ a: ship(id: 1) { home { name } } b: ship(id: 2) { home { name } } }`, "/home/{$parent.id} [up to 2 calls]", 2},
	} {
		wantContains(t, runIn(t, explainProject(fleet, berths, map[string]string{"op.graphql": c.query}).Write(t), 0, "explain", "op.graphql"), c.cost)
		g.Query(t, c.query)
		berths.TakeCalls(t, c.calls)
	}
}

func TestExplainChoosesAndRefuses(t *testing.T) {
	t.Parallel()
	upstream := harness.NewREST(t)
	var doubling strings.Builder
	for i := range 40 {
		fmt.Fprintf(&doubling, "fragment F%d on __Type { a: ofType { ...F%d } b: ofType { ...F%[2]d } }\n", i, i+1)
	}
	config := explainProject(upstream, upstream, map[string]string{
		"ops.graphql":   "query One($on: Boolean!) { cargo @include(if: $on) { __typename } ships { ...Id } }\nquery Two { ships { id } }",
		"ops.json":      `{"on": "yes"}`,
		"off.json":      `{"on": false}`,
		"parts.graphql": "fragment Id on Ship { id }",
		"bad.graphql":   "{\n ship(id: 123456789012345678901234567890, note: 5) { id } }",
		"huge.graphql":  `{ __type(name: "Ship") { ...F0 } } fragment F40 on __Type { name } ` + doubling.String(),
	}).Write(t)
	text := runIn(t, config, 0, "explain", "ops.graphql", "ops.json", "parts.graphql", "--operation", "One", "--variables", "off.json")
	wantContains(t, text, "query One (ops.graphql:1)\n└─ ships\n")
	wantLacks(t, text, "Two", "cargo")
	for args, want := range map[string]string{
		"ops.graphql parts.graphql":                 `ops.graphql:1:47: @include reads $on, which is "yes"`,
		"ops.graphql parts.graphql --operation Tow": `there is no operation "Tow"`,
		"parts.graphql":                             "hold no operation",
		"bad.graphql":                               "bad.graphql:2:49: String cannot represent",
		"huge.graphql":                              "select fewer",
		"schema.graphql":                            "schema.graphql: this is a schema",
		"off.json":                                  "off.json: JSON holds variables",
	} {
		text := runIn(t, config, 1, "explain", strings.Fields(args)...)
		wantContains(t, text, want)
		wantEqual(t, "the lines for "+args, strings.Count(text, "\n"), 1)
	}
}

func TestExplainPrintsWhatTheManualShows(t *testing.T) {
	t.Parallel()
	text := runIn(t, filepath.FromSlash("../examples/shop/gateway.yaml"), 0, "explain", filepath.FromSlash("ops/orders.graphql"))
	wantContains(t, fileText(t, "../docs/explain.md"), "ops/orders.graphql\n"+text+"```")
}
