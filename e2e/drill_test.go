package e2e_test

import (
	"encoding/json"
	"encoding/xml"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/breakwater-graphql/breakwater/e2e/harness"
	"github.com/breakwater-graphql/breakwater/internal/drill"
	"github.com/breakwater-graphql/breakwater/internal/shop"
)

const drillSchema = `type Query {
  ship: Ship @rest(upstream: "fleet", path: "/ship", nullOn: [NOT_FOUND])
  ships: [Ship!] @rest(upstream: "fleet", path: "/ships")
  none: [Ship!] @rest(upstream: "fleet", path: "/none")
  named(id: ID!): Ship @rest(upstream: "fleet", path: "/ship", query: {id: "$args.id"})
  cargo: [Cargo] @rest(upstream: "fleet", path: "/cargo")
  port: Port! @rest(upstream: "berths", path: "/berth")
}
type Mutation {
  launch: Ship @rest(upstream: "fleet", method: POST, path: "/launch")
}
type Ship {
  id: ID!
  note: String
  berth: Port @rest(upstream: "berths", path: "/berth")
  "Never null, or so it was hoped."
  home: Port! @rest(upstream: "berths", path: "/berth")
  broken: String @rest(upstream: "fleet", path: "/broken")
}
type Port { name: String! }
union Cargo = Box | Bulk
type Box @when(has: "code") { code: String }
type Bulk @when(has: "tonnes") { tonnes: Int, silo: Port! @rest(upstream: "berths", path: "/berth") }
`

// drillProject is a fleet whose ships differ in every reply.
type drillProject struct {
	t             *testing.T
	fleet, berths *harness.Upstream
	config        string
}

func newDrillProject(t *testing.T, files map[string]string) *drillProject {
	t.Helper()
	p := &drillProject{t: t, fleet: harness.NewREST(t), berths: harness.NewREST(t)}
	var serial atomic.Int64
	p.fleet.Handle("*", harness.Func(func(harness.Call) harness.Reply {
		return harness.JSON(fmt.Sprintf(`{"id": "s-%d"}`, serial.Add(1)))
	}))
	p.fleet.Handle("/ships", harness.JSON(`[{"id": "a", "note": "new"}, {"id": "b"}]`), harness.JSON(`[{"id": "c"}]`))
	p.fleet.Handle("/none", harness.JSON(`[]`))
	p.fleet.Handle("/cargo", harness.JSON(`[{"code": "x"}, {"tonnes": 4}]`))
	p.fleet.Handle("/broken", harness.Problem(403, `{"code": "SEALED"}`))
	p.berths.Handle("*", harness.JSON(`{"name": "Quay 1"}`))
	p.config = harness.Project{Schema: drillSchema, Files: files, Config: fmt.Sprintf(`
policy: {timeout: 2s}
upstreams:
  fleet: {url: %q, headers: {forward: [authorization]}}
  berths: {url: %q}`, p.fleet.URL, p.berths.URL)}.Write(t)
	return p
}

func (p *drillProject) path(name string) string { return filepath.Join(filepath.Dir(p.config), name) }

// drill takes any argument with a dot for a file of the project.
func (p *drillProject) drill(wantExit int, args ...string) harness.Result {
	p.t.Helper()
	all := []string{"drill", "-c", p.config}
	for _, arg := range args {
		if strings.Contains(arg, ".") {
			arg = p.path(arg)
		}
		all = append(all, arg)
	}
	result := harness.Run(p.t, all...)
	if result.ExitCode != wantExit {
		p.t.Fatalf("exit code %d, want %d\n%s%s", result.ExitCode, wantExit, result.Stdout, result.Stderr)
	}
	for _, text := range []*string{&result.Stdout, &result.Stderr} {
		*text = strings.ReplaceAll(*text, p.path("")+string(filepath.Separator), "")
	}
	return result
}

func wantRows(t *testing.T, table string, rows ...string) {
	t.Helper()
	plain := regexp.MustCompile(` [\d.]+m?s\b`).ReplaceAllString(table, "")
	wantContains(t, regexp.MustCompile(`  +`).ReplaceAllString(plain, " | "), rows...)
}

func TestDrillPassesWhatOnlyDiffersBetweenRuns(t *testing.T) {
	t.Parallel()
	p := newDrillProject(t, map[string]string{
		"a.graphql": "\ufeff# Båt\r\nquery One($id: ID!) { named(id: $id) { ...Id berth { name } } }\r\n" +
			"query Two($id: ID!) { named(id: $id) { id broken } }\r\nquery Unrelated { none { berth { name } } }",
		"a.json":         "\ufeff{\r\n\"id\": 12345678901234567890123, \"Two\": {\"id\": \"two\"}}",
		"b.graphql":      `query List { ships { ...Id note berth { name } } } query Alone { ship { __typename home { name } } } mutation Launch { launch { id } }`,
		"shared.graphql": `fragment Id on Ship { id } fragment Unused on Ship { note }`,
	})
	result := p.drill(0, "-H", "Authorization: Bearer t-1", "a.graphql", "b.graphql", "shared.graphql", "a.graphql")
	wantRows(t, result.Stdout,
		"OPERATION | healthy | berths | fleet\n",
		"One | ok 2 values | ok 1/2 | ok 0/2\n",
		"Two | 1 error, 1 value | not called | ok 0/1\n",
		"Unrelated | ok 1 value | not reached | ok 0/1\n",
		"Alone | ok 1 value | ok 0/1 | ok 0/1\n",
		"named.broken SEALED", "--mutations: Launch", "PASS: 69 runs")
	wantContains(t, result.Stderr, "64 of 64 runs\n")
	if strings.Contains(result.Stderr, "\r") {
		t.Errorf("the progress rewrites lines in a log: %q", result.Stderr)
	}
	var targets []string
	for _, call := range p.fleet.Calls() {
		targets = append(targets, call.Target)
		wantEqual(t, "method", call.Method, "GET")
		wantEqual(t, "authorization", call.Header.Get("Authorization"), "Bearer t-1")
	}
	wantContains(t, strings.Join(targets, " "), "id=12345678901234567890123", "id=two")
}

func TestDrillNamesTheBangThatWipesData(t *testing.T) {
	t.Parallel()
	p := newDrillProject(t, map[string]string{"ops.graphql": `
		query List { all: ships { id base: home { name } } }
		query Root { port { name } ship { id } }
		query Skipped { ship { id @skip(if: true) home { name } } }
		query OtherMember { cargo { ... on Box { code } ... on Bulk { silo { name } } } }
		query SameMember { cargo { ... on Box { code } ... on Bulk { tonnes silo { name } } } }`})
	table := p.drill(1, "--format", "json", "--output", "report.json", "ops.graphql").Stdout
	wantRows(t, table, "List | ok 4 values | WIPED 0/4 | ok 0/4", "Skipped | ok 1 value | ok 0/1", "OtherMember | ok 2 values | ok 1/2", "FAIL: 24 of 85 runs")
	wantContains(t, table,
		"schema.graphql:17: the ! on Ship.home lets a failure of berths wipe out data that does not depend on it\n"+
			"    in List: all becomes null, and loses all.id\n    fix: change its type from Port! to Port\n",
		"schema.graphql:7: the ! on Query.port", "in Root: data becomes null, and loses ship.id\n",
		"in SameMember: cargo.* becomes null, and loses cargo.tonnes\n")

	text, err := os.ReadFile(p.path("report.json"))
	var report drill.Report
	if err != nil || json.Unmarshal(text, &report) != nil {
		t.Fatalf("%v: %s", err, text)
	}
	hang := report.Operations[0].Upstreams[0].Runs[0]
	wantEqual(t, "passed", report.Passed, false)
	wantEqual(t, "fault", hang.Faults, "berths=hang")
	wantEqual(t, "code", hang.Errors[0].Code, "DEADLINE_EXCEEDED")
	wantEqual(t, "line", hang.Findings[0].Line, 17)
}

func TestDrillAppliesMutationsAsOftenAsItWarns(t *testing.T) {
	t.Parallel()
	p := newDrillProject(t, map[string]string{"ops.graphql": `mutation Launch { launch { id berth { name } } }`})
	wantContains(t, p.drill(1, "ops.graphql").Stdout, "nothing ran")
	p.fleet.TakeCalls(t, 0)
	wantContains(t, p.drill(0, "--mutations", "ops.graphql").Stderr, "Launch will really be applied up to 9 times")
	p.fleet.TakeCalls(t, 9)
}

func TestDrillFindsWhatCostsOneMutationFieldAnother(t *testing.T) {
	t.Parallel()
	u := harness.NewREST(t)
	u.Handle("*", harness.JSON(`{"id": "1"}`))
	p := &drillProject{t: t, config: harness.Project{
		Config: fmt.Sprintf("limits: {request_timeout: 2s}\nupstreams: {a: {url: %q}, b: {url: %q}}", u.URL, u.URL),
		Schema: `type Query { thing: Thing @rest(upstream: "a", path: "/") }
			type Mutation {
				first: Thing @rest(upstream: "a", method: POST, path: "/")
				second: Thing @rest(upstream: "b", method: POST, path: "/")
			}
			interface Owned { owner: ID! }
			type Thing implements Owned { id: ID, owner: ID! @rest(upstream: "b", path: "/", select: "id") }`,
		Files: map[string]string{"ops.graphql": `mutation Both { first { id ... on Owned { owner } } second { id } }`},
	}.Write(t)}
	wantContains(t, p.drill(1, "--mutations", "ops.graphql").Stdout,
		"while a hangs, it uses up the time that later fields need\n    in Both: loses second\n",
		"schema.graphql:7: the ! on Thing.owner", "and that of Owned.owner (schema.graphql:6) to ID")
}

func TestDrillDoesNotPassWhatItCouldNotTry(t *testing.T) {
	t.Parallel()
	p := newDrillProject(t, map[string]string{"ops.graphql": `query Down { port { name } }
		query Unset($id: ID!) { named(id: $id) { id } }
		query Fickle { ships { berth { name } } }`})
	p.berths.SetDown(true)
	p.fleet.Handle("/ships", harness.JSON(`[{"id": "a"}]`), harness.JSON(`[]`))
	wantContains(t, p.drill(1, "ops.graphql").Stdout,
		"ops.graphql:1: the healthy run got errors and no data", "port UNAVAILABLE",
		"ops.graphql:2: the gateway refused the operation", "give its variables in ops.json", "never reached berths")
}

func TestDrillHoldsScenariosToWhatTheyExpect(t *testing.T) {
	t.Parallel()
	p := newDrillProject(t, map[string]string{
		"ops.graphql": `query List { ships { ...Id berth { name } } } query One { ship { id } } mutation Launch { launch { id } }`,
		"id.graphql":  `fragment Id on Ship { id }`,
		"s.yaml": `fragments: id.graphql
scenarios:
  - name: right
    file: ops.graphql
    operation: List
    faults: berths=503;reason=SHUT
    expect: {nulls: ships.*.berth, codes: {ships.*.berth: SHUT}}
  - name: wrong
    file: ops.graphql
    operation: List
    faults: [Ship.berth=down]
    expect:
      nulls: [ships.0.id]
      codes:
        ships.*.berth: SHUT
        ships: INTERNAL
  - {name: idle, file: ops.graphql, operation: One, faults: berths=down}
  - {name: slow, file: ops.graphql, operation: One, faults: "fleet=latency:50ms", expect: {within: 10ms}}
  - {name: unforeseen, file: ops.graphql, operation: One, faults: fleet=500, expect: {nulls: ship}}
  - {name: write, file: ops.graphql, operation: Launch}`,
	})
	text := p.drill(1, "--format", "junit", "s.yaml").Stdout
	var junit struct {
		Suite struct {
			Tests    int `xml:"tests,attr"`
			Failures int `xml:"failures,attr"`
			Skipped  int `xml:"skipped,attr"`
		} `xml:"testsuite"`
	}
	if err := xml.Unmarshal([]byte(text), &junit); err != nil {
		t.Fatal(err)
	}
	wantEqual(t, "tests, failures and skipped", fmt.Sprint(junit.Suite), "{6 4 1}")
	wantContains(t, text,
		"s.yaml:13: ships.0.id has a value, want null", "s.yaml:13: a failure left ships.*.berth null",
		"s.yaml:15: ships.*.berth has the code UNAVAILABLE, want SHUT", "s.yaml:16: ships has no error, want INTERNAL",
		"s.yaml:17: the operation made no call for berths=down", "s.yaml:18: the answer took", "s.yaml:19: ship has the error INTERNAL")
}

func TestDrillReportsBadInputBeforeAnyCall(t *testing.T) {
	t.Parallel()
	p := newDrillProject(t, map[string]string{
		"ops.graphql":    "query A { ship { id } }\nquery B { ship { ...Absent } }\nquery C { ship { ...Wrong } }",
		"ops.json":       "{\n\"id\": }",
		"parts.graphql":  "\n\nfragment Wrong on Ship { idd }",
		"syntax.graphql": "query {\n  ship {",
		"s.yaml": `scenarios:
  - name: a
    file: ops.graphql
    operation: A
    faults: flet=down
    expect:
      null: [ship]
      nulls: [ship.ids]
  - file: absent.graphql
  - {name: c, file: ops.graphql}
  -`,
	})
	wantContains(t, p.drill(1, "ops.graphql", "parts.graphql", "syntax.graphql", "s.yaml", "missing.graphql").Stderr,
		"ops.graphql:2:", "no file defines fragment Absent", "parts.graphql:3:26:", "ops.json:2: not valid JSON", "syntax.graphql:2:", "missing.graphql: ",
		`s.yaml:5:13: "flet" is not an upstream`, `s.yaml:7:7: unknown key`, `s.yaml:8:15: A selects no "ids" in ship; did you mean "id"?`,
		`s.yaml:9:5: a scenario needs a "name"`, "s.yaml:9:11: ", "s.yaml:10:5: \"operation\" must name", "s.yaml:11:")
	wantContains(t, p.drill(1, "--format", "jsno", "ops.graphql").Stderr, `did you mean "json"?`)
	wantContains(t, p.drill(1, "-H", "Bearer t-1", "ops.graphql").Stderr, "header 1 is not valid")
	wantContains(t, p.drill(1, "parts.graphql").Stderr, "no operation")
	p.fleet.TakeCalls(t, 0)
}

func TestDrillPassesTheShop(t *testing.T) {
	t.Parallel()
	operations, _ := filepath.Glob("../examples/shop/ops/*.graphql")
	cmd := harness.Command(t, append([]string{"drill", "-c", "../examples/shop/gateway.yaml", "../examples/shop/scenarios/outages.yaml"}, operations...)...)
	for _, service := range shop.Services() {
		running := harness.StartProcess(t, harness.Command(t, "demo", "service", service.Name, "--listen", "127.0.0.1:0"))
		cmd.Env = append(cmd.Env, strings.ToUpper(service.Name)+"_URL="+service.Scheme+"://"+running.Address())
	}
	process := harness.StartProcess(t, cmd)
	process.WantExit(0)
	wantRows(t, process.Log(), "Product | ok 3 values | not called | not called | ok 2/3 | ok 0/3 | not called", "The order list outlives two services | ok", "PASS")
}

func TestDrillPublishesAndNeverConsumes(t *testing.T) {
	t.Parallel()
	broker := harness.StartShopBroker(t)
	config := harness.Project{
		Config: "upstreams: {events: {url: kafka://" + broker + "}}\n" +
			"consumers: {copy: {upstream: events, topic: orders, group: gateway, operation: copy.graphql}}",
		Schema: `type Query { none: ID @from(path: "none") }
			type Mutation {
			  submit: Boolean @publish(upstream: "events", topic: "orders")
			  copy: Boolean @publish(upstream: "events", topic: "completions")
			}`,
		Files: map[string]string{"copy.graphql": "mutation { copy }", "submit.graphql": "mutation Submit { submit }"},
	}.Write(t)
	wantContains(t, runIn(t, config, 0, "drill", "--mutations", "submit.graphql"), "PASS")

	client, err := kgo.NewClient(kgo.SeedBrokers(broker), kgo.DisableClientMetrics())
	if err != nil {
		t.Fatal(err)
	}
	defer client.Close()
	admin := kadm.NewClient(client)
	if groups, err := admin.ListGroups(t.Context()); err != nil || len(groups) > 0 {
		t.Errorf("the drill made the groups %v (%v)", groups, err)
	}
	ends, err := admin.ListEndOffsets(t.Context(), "orders", "completions")
	if err != nil || ends["orders"][0].Offset != 1 || ends["completions"][0].Offset != 0 {
		t.Errorf("want one record, in orders; got %v (%v)", ends, err)
	}
}
