package e2e_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/breakwater-graphql/breakwater/e2e/harness"
)

func wantExit(t *testing.T, want int, args ...string) string {
	t.Helper()
	result := harness.Run(t, args...)
	if result.ExitCode != want {
		t.Errorf("gateway %q: %+v, want exit code %d", args, result, want)
	}
	return result.Stdout + result.Stderr
}

func TestVersionAndUsage(t *testing.T) {
	t.Parallel()
	if result := harness.Run(t, "version"); result.ExitCode != 0 || strings.TrimSpace(result.Stdout) == "" {
		t.Errorf("version: %+v", result)
	}
	wantContains(t, wantExit(t, 0, "--help"), "serve", "check", "schema", "demo", "version")
	if result := harness.Run(t, "sevre"); result.ExitCode == 0 || !strings.Contains(result.Stderr, "sevre") {
		t.Errorf("an unknown command: %+v", result)
	}
	wantContains(t, wantExit(t, 1, "check", "-c", t.TempDir()+"/absent.yaml"), "absent.yaml")
}

func TestSlipsOnTheCommandLineGetTheirFix(t *testing.T) {
	config := overREST(t).project(itemSchema).Write(t)
	for want, args := range map[string][]string{
		"write gateway check -c mine.yaml": {"check", "mine.yaml"},
		"write gateway dev -c mine.yaml":   {"dev", "mine.yaml"},
		"did you mean " + config + "?":     {"check", "-c", filepath.Dir(config)},
		`"gateway import"`:                 {"schema", "-c", config + ".absent"},
		"write it as HOST:PORT":            {"serve", "-c", config, "--listen", "4000"},
		"save it in a file":                {"explain", "-c", config, "{ __typename }"},
	} {
		wantContains(t, wantExit(t, 1, args...), want)
	}
}

func TestCheckNeedsNoUpstreamThatIsDescribed(t *testing.T) {
	overBoth(t, func(t *testing.T, s *service) {
		s.SetDown(true)
		wantExit(t, 0, "check", "-c", s.project(itemSchema).Write(t))
	})
}

func TestCheckValidatesTheManifest(t *testing.T) {
	p := overREST(t).itemProject("persisted_queries: {manifest: manifest.json}")
	const sound = `"one": "query($b: Boolean!) { __typename @skip(if: $b) }", "two": "query A { __typename } query B { __typename }"`
	p.Files["manifest.json"] = "{" + sound + "}"
	wantExit(t, 0, "check", "-c", p.Write(t))

	p.Files["manifest.json"] = "{" + sound + `, "old": "{ gone }", "cut": "{ item"}`
	output := wantExit(t, 1, "check", "-c", p.Write(t))
	wantContains(t, output, `manifest.json: the document "old": Cannot query field "gone"`, `the document "cut"`)
	wantEqual(t, "problems", strings.Count(output, "\n"), 2)
	harness.Start(t, p).Query(t, "{ gone }").WantRefusal(200, `{"code": "GRAPHQL_VALIDATION_FAILED"}`)
}

func TestCheckMustReflect(t *testing.T) {
	t.Parallel()
	project := func(u *harness.Upstream) string {
		return harness.Project{Config: fmt.Sprintf("upstreams: {u: {url: %q}}", u.URL), Schema: firstServiceSchema}.Write(t)
	}
	u := harness.NewGRPC(t, sharedProtos(1))
	wantExit(t, 0, "check", "-c", project(u))
	u.SetDown(true)
	wantContains(t, wantExit(t, 1, "check", "-c", project(u)), "gateway.yaml:1", "reflect")
	wantContains(t, wantExit(t, 1, "check", "-c", project(harness.NewGRPC(t, sharedProtos(1), harness.WithoutReflection()))), "protos")
}

func TestAllProblemsAreReportedTogether(t *testing.T) {
	s := overGRPC(t)
	p := s.project(`type Query {
		  a: Item @rest(upstream: "stoer", path: "/")
		  b(id: ID): Item @read(Get, {id: "$args.di"})
		  c: Item @read(Gett)
		}
		type Item { id: ID }`, "polcy: {}", `headers: {set: {x-key: "${BREAKWATER_TEST_UNSET}"}}`)
	config := p.Write(t)
	for _, args := range [][]string{{"check"}, {"serve", "--listen", "127.0.0.1:0"}} {
		wantContains(t, wantExit(t, 1, append(args, "-c", config)...),
			"gateway.yaml:3:", `"policy"`, "gateway.yaml:4:", "BREAKWATER_TEST_UNSET",
			"schema.graphql:2:", `"store"`, "schema.graphql:3:", "di", "schema.graphql:4:", "Gett")
	}
}

func TestBindingsAreCheckedAtStartUp(t *testing.T) {
	s := overGRPC(t)
	for field, want := range map[string]string{
		`f: ID`:                                         "Query.f",
		`f: Nothing @read(Get)`:                         "Nothing",
		`f: ID @read(Get, select: "naem")`:              "naem",
		`f: Item @read(Get, {idd: "1"})`:                "idd",
		`f(colour: ID): Item @read(Get)`:                "colour",
		`f: Item @read(Get, {id: "$agrs.id"})`:          "agrs",
		`f: Item @read(Get, {id: "$parent.id"})`:        "$parent",
		`f: Item @read(Get, {ids: "$keys"})`:            "batch",
		`f: Item @read(Get, nullOn: [MISSING])`:         "MISSING",
		`f: Item @read(Get, selct: "address")`:          "selct",
		`f: Item @read(Get, headers: {te: "trailers"})`: `"te"`,
		`f: Item @rest(upstream: "store", path: "/")`:   "gRPC",
		`f: Odd @read(Get) } type Odd { colour: ID`:     "colour",
		`f: Boolean @read(Get, select: "address")`:      "Boolean",

		`f: Odd @read(Get) } type Odd { g: Item @read(Get, {id: "$parent.onwerId"})`:                             "onwerId",
		`f(id: ID): Item @read(Batch, {ids: "$keys"}, select: "items", batch: {key: "$args.id", itemKey: "di"})`: "di",
	} {
		t.Run(field, func(t *testing.T) {
			config := s.project("type Item { id: ID }\ntype Query { " + field + " }").Write(t)
			output := wantExit(t, 1, "check", "-c", config)
			_, message, found := strings.Cut(output, "schema.graphql:2:")
			if !found || !strings.Contains(message, want) {
				t.Errorf("want a problem on line 2 that names %s, got:\n%s", want, output)
			}
		})
	}
}

func TestClientsNeverSeeTheDirectives(t *testing.T) {
	s := overREST(t)
	p := s.project(`
		scalar JSON
		enum Status { OPEN }
		"A group of orders."
		type Batch { status: Status  raw: JSON @from(path: "a.b")  old: ID @deprecated(reason: "Use raw.") }
		type Query { batch: Batch @rest(upstream: "store", path: "/private", nullOn: [NOT_FOUND]) }`)
	private := []string{"rest", "grpc", "from", "@when", `"when"`, "private", "upstream", "NOT_FOUND", "itemKey", "PATCH"}

	result := harness.Run(t, "schema", "-c", p.Write(t))
	wantEqual(t, "the exit code", result.ExitCode, 0)
	wantContains(t, result.Stdout, "scalar JSON", "enum Status", "A group of orders.", "type Batch", `@deprecated(reason: "Use raw.")`)
	wantLacks(t, result.Stdout, private...)

	g := harness.Start(t, p)
	r := g.Query(t, `{ __schema { directives { name } types { name inputFields { name } enumValues { name } } } }`)
	wantContains(t, r.Body, `"Batch"`, `"OPEN"`, `"skip"`)
	wantLacks(t, r.Body, private...)
	g.Query(t, `{ batch @from(path: "a") { status } }`).WantRefusal(200, refused("GRAPHQL_VALIDATION_FAILED"))
}
