package e2e_test

import (
	"context"
	"crypto/tls"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/99designs/gqlgen/graphql/handler"
	"github.com/99designs/gqlgen/graphql/handler/extension"
	"github.com/99designs/gqlgen/graphql/handler/transport"

	"github.com/breakwater-graphql/breakwater/e2e/harness"
	"github.com/breakwater-graphql/breakwater/examples/gqlgen/graph"
)

const craftSchema = `
type Query {
  "Any craft."
  craft(by: Lookup!, order: Order = {by: NAME, limits: [1, 2]}, old: Int @deprecated(reason: "Use by.")): Craft!
    @rest(upstream: "store", method: POST, path: "/craft", body: "$args")
  moored(since: Day): [Moored!]! @rest(upstream: "store", path: "/moored", query: {since: "$args.since"})
}
type Mutation { rename(name: String! = "a \"b\""): Tug @rest(upstream: "store", method: POST, path: "/rename", body: "$args") }
interface Named { name: String! }
interface Craft implements Named { name: String! }
"Pulls ships."
type Tug implements Craft & Named {
  name: String!
  pull(unit: Key = SIZE): Int! @deprecated(reason: "Not measured.") @rest(upstream: "store", path: "/pull/{$args.unit}")
}
type Buoy { laid: Day }
union Moored = Tug | Buoy
input Lookup @oneOf { id: ID, name: String }
input Order { by: Key!, limits: [Int!], reverse: Boolean! = false @deprecated }
enum Key { NAME, "In metres." SIZE @deprecated(reason: "Slow.") }
scalar Day @specifiedBy(url: "https://example.com/day")`

// startCraftService returns the URL of a gateway that serves craftSchema, and the service behind it.
func startCraftService(t *testing.T, config string) (string, *harness.Upstream) {
	t.Helper()
	store := harness.NewREST(t)
	store.Handle("/craft", harness.JSON(`{"__typename": "Tug", "name": "t-1"}`))
	store.Handle("/moored", harness.JSON(`[{"__typename": "Tug", "name": "t-1"}, {"__typename": "Buoy", "laid": "2020-01-02"}]`))
	store.Handle("/rename", harness.JSON(`{"name": "t-2"}`))
	store.Handle("/pull/NAME", harness.JSON(`7`))
	g := harness.Start(t, harness.Project{Config: config + "\nupstreams: {store: {url: '" + store.URL + "'}}", Schema: craftSchema})
	return g.URL + "/graphql", store
}

// addSDL imports a service that is never called, and checks the project.
func (f importFolder) addSDL(name, sdl string, flags ...string) string {
	f.t.Helper()
	report := f.add("http://127.0.0.1:1/graphql", name, append(flags, "--graphql", newImportFolder(f.t).save("saved schema", sdl))...)
	wantExit(f.t, 0, "check", "-c", filepath.Join(f.path, "gateway.yaml"))
	return report
}

func TestImportGraphQLKeepsTheSchemaAndAnswers(t *testing.T) {
	t.Parallel()
	url, store := startCraftService(t, "")
	f := newImportFolder(t)
	wantLacks(t, f.add(url, "harbour"), "does not express")
	wantContains(t, f.read("harbour.graphql"),
		`"Any craft."`, "order: Order = {by: NAME, limits: [1, 2]}", `old: Int @deprecated(reason: "Use by.")`, "): Craft\n",
		"moored(since: Day): [Moored!]\n    @graphql(upstream: \"harbour\")", `name: String! = "a \"b\""`,
		"interface Craft implements Named {", "\"Pulls ships.\"\ntype Tug implements Craft & Named {",
		`pull(unit: Key = SIZE): Int! @deprecated(reason: "Not measured.")`, "union Moored = Tug | Buoy", "input Lookup @oneOf {",
		"reverse: Boolean! = false @deprecated\n", "\"In metres.\"\n  SIZE @deprecated(reason: \"Slow.\")",
		`scalar Day @specifiedBy(url: "https://example.com/day")`)
	wantLacks(t, f.add(url, "harbour"), "Wrote")

	g := f.serve()
	g.Query(t, `mutation { rename { name } }`).Want(`{"rename": {"name": "t-2"}}`)
	wantJSONBody(t, store.TakeCalls(t, 1)[0], `{"name": "a \"b\""}`)
	g.Query(t, `{ craft(by: {id: 1}) { name ... on Tug { pull(unit: NAME) } } }`).Want(`{"craft": {"name": "t-1", "pull": 7}}`)
}

func TestImportGraphQLRenamesWhatClashes(t *testing.T) {
	t.Parallel()
	url, _ := startCraftService(t, "")
	f := newImportFolder(t)
	f.addSDL("first", `type Query { day: Day } type Day { id: ID }`)
	f.add(url, "north")
	f.add(url, "south")
	wantContains(t, f.read("south.graphql"), "extend type Query", `@graphql(upstream: "south", field: "craft")`, "union SouthMoored = SouthTug | SouthBuoy",
		`type SouthTug implements SouthCraft & SouthNamed @remote(name: "Tug")`, `input SouthLookup @oneOf @remote(name: "Lookup")`)
	f.serve().Query(t, `{
		southCraft(by: {name: "t-1"}) { __typename ... on SouthTug { pull(unit: NAME) } }
		southMoored(since: "2020-01-01") { ... on SouthNamed { name } ... on SouthBuoy { laid } }
	}`).Want(`{"southCraft": {"__typename": "SouthTug", "pull": 7}, "southMoored": [{"name": "t-1"}, {"laid": "2020-01-02"}]}`)

	wantLacks(t, f.add(url, "north")+f.add(url, "south"), "Wrote")
	f.add(url, "north", "--service", "Mutation")
	wantContains(t, f.read("north.graphql"), `scalar NorthDay @specifiedBy(url: "https://example.com/day") @remote(name: "Day")`)
}

type generatedOrders struct {
	graph.ResolverRoot
}

func (generatedOrders) Query() graph.QueryResolver { return orderReader{} }

type orderReader struct{}

func (orderReader) Order(_ context.Context, id string) (*graph.Order, error) {
	return &graph.Order{ID: id, Quantity: 3}, nil
}

func TestImportGraphQLFromGqlgenWithTheUpstreamsSettings(t *testing.T) {
	t.Parallel()
	orders := handler.New(graph.NewExecutableSchema(graph.Config{Resolvers: generatedOrders{}}))
	orders.AddTransport(transport.POST{})
	orders.Use(extension.Introspection{})
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("X-Key") != "k-1" {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		orders.ServeHTTP(w, r)
	}))
	ca := harness.NewAuthority(t)
	server.TLS = ca.Server(t, "127.0.0.1", tls.NoClientCert)
	server.StartTLS()
	t.Cleanup(server.Close)

	f := newImportFolder(t)
	f.save("ca.pem", ca.PEM)
	f.save("gateway.yaml", "upstreams:\n  orders: {url: '"+server.URL+"', tls: {ca: ca.pem}}\n")
	wantContains(t, f.try(server.URL, "orders").Stderr, "HTTP 401", "headers.set")
	f.save("gateway.yaml", "upstreams:\n  orders: {url: '"+server.URL+"', tls: {ca: ca.pem}, headers: {set: {x-key: k-1}}}\n")
	wantLacks(t, f.add(server.URL, "orders"), "does not express")
	f.serve().Query(t, `{ order(id: "o-1") { id quantity } }`).Want(`{"order": {"id": "o-1", "quantity": 3}}`)

	other := harness.NewREST(t)
	other.Handle("*", harness.JSON(`{}`))
	f.try(other.URL, "orders")
	wantEqual(t, "the key sent to another address", other.TakeCalls(t, 1)[0].Header.Get("X-Key"), "")
}

// oldIntrospection has room for more fields of __Type.
func oldIntrospection(typeFields string) string {
	return `{"__schema": {"queryType": {"name": "Root"}, "mutationType": null, "types": [
		{"kind": "OBJECT", "name": "__Type", "fields": [{"name": "name"}` + typeFields + `]},
		{"kind": "OBJECT", "name": "Root", "fields": [{"name": "count", "type": {"kind": "SCALAR", "name": "Int"}, "args": [
			{"name": "step", "defaultValue": "{\"a\": 1}", "type": {"kind": "NON_NULL", "ofType": {"kind": "SCALAR", "name": "Int"}}}]}]}]}}`
}

func TestImportGraphQLAsksAnOldServerNothingNew(t *testing.T) {
	t.Parallel()
	service, f := harness.NewREST(t), newImportFolder(t)
	service.Handle("*", harness.JSON(`{"data": `+oldIntrospection("")+`}`))
	wantContains(t, f.add(service.URL, "old"), "its default is left to the service")
	wantLacks(t, service.TakeCalls(t, 1)[0].Body, "isOneOf", "specifiedBy", "isRepeatable", "args(", "inputFields(")
	wantContains(t, f.read("old.graphql"), "type Query {", "step: Int\n")

	for _, saved := range []string{"\uFEFF" + oldIntrospection(""), `{"data": ` + oldIntrospection("") + `}`} {
		again := newImportFolder(t)
		again.addSDL("old", saved)
		wantEqual(t, "the import of a saved reply", again.read("old.graphql"), f.read("old.graphql"))
	}

	service.Handle("*", harness.JSON(`{"data": `+oldIntrospection(`, {"name": "isOneOf"}`)+`}`), harness.JSON(`{"errors": [{"message": "unknown field"}]}`))
	wantContains(t, f.add(service.URL, "old"), "may be missing, since the service refused")
}

func TestImportGraphQLListsWhatItCannotExpress(t *testing.T) {
	t.Parallel()
	f := newImportFolder(t)
	report := f.addSDL("files", `
		schema { query: Root, mutation: Writes, subscription: Events }
		directive @cached on FIELD
		scalar Upload
		scalar _Any
		interface Node { id: ID!, owner: Node }
		type Root implements Node { id: ID!, owner: Node, relay: Root!, _entities(representations: [_Any!]!): [File]!, _service: String }
		extend type Root { plan(sort: Sort! = "UP"): Subscription }
		type Writes { upload(input: Required!): File, touch: Bare, edit(input: Optional = {file: null}, icon: Upload): Payload }
		type Events { changed: File }
		type File implements Node @key(fields: "id") { id: ID! @deprecated(reason: "Use path."), owner: Node }
		type Subscription { price: Int }
		type Bare { query: Root }
		type Payload { file: File, query: Root }
		input Required { file: Upload!, name: String }
		input Optional { file: Upload, name: String }
		enum Sort { UP }`)
	wantContains(t, report, "Fields: 3 under Query, 1 under Mutation.", "Subscription.changed")
	sdl := f.read("files.graphql")
	wantContains(t, sdl,
		"# Query.relay: left out, since it leads back", "# Mutation.touch: left out, since it leads back", "# query: left out, since it leads back",
		"# Query._entities: left out, since it is meant only for a federation router", "# Query._service: left out",
		"# Mutation.upload: left out, since it needs a file upload", "# the argument icon is left out", "# file: left out",
		"# Subscription.changed: left out", "# @cached: left out", "# Root: left out as a possible type",
		"sort: Sort\n", "input: Optional\n", "Deprecated. Use path.", `type FilesSubscription @remote(name: "Subscription")`)
	wantLacks(t, sdl, "scalar", "@key", "type Bare")
}

func TestImportGraphQLChoosesFieldsAndTheirTypes(t *testing.T) {
	t.Parallel()
	for flags, want := range map[string]string{
		"--operation tug":                       "tug: Tug",
		"--operation Query.node":                "node: Tug Buoy",
		"--service Mutation":                    "sink: Buoy",
		"--exclude Mutation --exclude Query.n*": "tug: Tug",
	} {
		f := newImportFolder(t)
		f.addSDL("harbour", `type Query { tug: Tug, node: Node } type Mutation { sink: Buoy }
			interface Node { id: ID } type Tug implements Node { id: ID } type Buoy implements Node { id: ID }`, strings.Fields(flags)...)
		var got []string
		for _, part := range []string{"tug:", "node:", "sink:", "Tug", "Buoy"} {
			if strings.Contains(f.read("harbour.graphql"), part) {
				got = append(got, part)
			}
		}
		wantEqual(t, "the schema with "+flags, strings.Join(got, " "), want)
	}
}

func TestImportGraphQLJoinsASubgraph(t *testing.T) {
	t.Parallel()
	f := newImportFolder(t)
	f.save("gateway.yaml", "subgraph: true\nschema: '*.graphql'\nupstreams: {crew: {url: 'http://127.0.0.1:1/graphql'}}\n")
	f.save("own.graphql", `type Query { boss(id: ID!): Boss @graphql(upstream: "crew", field: "member") } type Boss @key(fields: "id") { id: ID! }`)
	const crew = `type Query { member(id: ID!): Member, count: Int } type Mutation { member(id: ID!): Member } type Member { id: ID! }`
	wantContains(t, f.addSDL("crew", crew), "Fields: 1 under Query, 1 under Mutation.", "the project has it as Query.boss")

	f.save("more.graphql", `extend type Member { key: ID @from(path: "id") }`)
	result := f.try("http://127.0.0.1:1/graphql", "crew", "--exclude", "Mutation", "--graphql", f.save("crew.sdl", crew))
	wantContains(t, result.Stderr, "nothing was written", "there is no Member to extend")
}

func TestImportGraphQLRefusalsNameTheCause(t *testing.T) {
	t.Parallel()
	closed, _ := startCraftService(t, "introspection: false")
	service, files := harness.NewREST(t), newImportFolder(t)
	service.Handle("/page", harness.HTTP(http.StatusOK, "text/html", "<html>"))
	service.Handle("/rest", harness.HTTP(http.StatusNotFound, "application/json", `{"errors": [{"message": "no route"}]}`))
	service.Handle("/moved", harness.HTTP(http.StatusTemporaryRedirect, "text/plain", "").With("Location", "/elsewhere"))
	service.Handle("/down", harness.HTTP(http.StatusServiceUnavailable, "text/plain", ""))
	service.Handle("/odd", harness.JSON(`{"data": `+strings.Replace(oldIntrospection(""), "count", "a: ID }", 1)+`}`))
	for want, args := range map[string][]string{
		"refused introspection, which may be off": {closed},
		"(HTTP 200) is not GraphQL":               {service.URL + "/page?key=secret"},
		"needs --openapi":                         {service.URL + "/rest"},
		`redirects to "/elsewhere"`:               {service.URL + "/moved"},
		"unavailable (HTTP 503)":                  {service.URL + "/down"},
		"which GraphQL forbids":                   {service.URL + "/odd"},
		"give its schema with --graphql":          {"http://" + harness.RefusingAddress(t) + "?key=secret"},
		`"Gone", which is not defined`:            {service.URL, "--graphql", files.save("gone.graphql", "type Query { a: Gone }")},
		"broken.graphql:2":                        {service.URL, "--graphql", files.save("broken.graphql", "type Query {\n a }")},
		"no Query or Mutation":                    {service.URL, "--graphql", files.save("empty.graphql", "")},
		`has no "__schema"`:                       {service.URL, "--graphql", files.save("other.json", "{}")},
		"give one of them":                        {service.URL, "--graphql", "a", "--openapi", "b"},
		"--graphql is for GraphQL":                {"grpc://127.0.0.1:1", "--graphql", "a"},
	} {
		f := newImportFolder(t)
		result := f.try(args[0], "a", args[1:]...)
		wantEqual(t, "exit code", result.ExitCode, 1)
		wantContains(t, result.Stderr, want)
		wantLacks(t, result.Stderr, "secret")
		if _, err := os.Stat(f.path); err == nil {
			t.Errorf("%v wrote something", args)
		}
	}
}
