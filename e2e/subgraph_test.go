package e2e_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/breakwater-graphql/breakwater/e2e/harness"
)

const subgraphSchema = `
type Query { item(id: ID!): Item @read(Get, {id: "$args.id"}) }
type Item @key(fields: "id") @read(Batch, {ids: "$keys"}, select: "items", batch: {key: "$parent.id", itemKey: "id"}) {
  id: ID!
  name: String @shareable
  weight: Int @external
  self: Item @read(Get, {id: "$parent.id"})
  quote: Item @requires(fields: "weight") @read(Get, {id: "{$parent.name}-{$parent.weight}"})
}`

func (s *service) startSubgraph() *harness.Gateway {
	project := s.project(subgraphSchema)
	project.Config += "\nsubgraph: true"
	return harness.Start(s.t, project)
}

func entities(t *testing.T, g *harness.Gateway, selection, representations string) *harness.Response {
	t.Helper()
	return g.Post(t, harness.Request{
		Query:     `query($r: [_Any!]!) { _entities(representations: $r) { ` + selection + ` } }`,
		Variables: []byte(`{"r":[` + representations + `]}`),
	})
}

func TestEntitiesAreFetchedInOneBatch(t *testing.T) {
	overBoth(t, func(t *testing.T, s *service) {
		s.on("Batch", harness.JSON(`{"items":[{"id":"c","name":"C"},{"id":"a","name":"A"}]}`))
		g := s.startSubgraph()
		entities(t, g, `... on Item { id name }`, `{"__typename":"Item","id":"a"},{"__typename":"Item","id":"b"},{"__typename":"Item","id":"c"}`).
			Want(`{"_entities":[{"id":"a","name":"A"},null,{"id":"c","name":"C"}]}`, `{"path":["_entities",1],"code":"NOT_FOUND"}`)
		if calls := s.Calls(); len(calls) != 1 {
			t.Errorf("it took the calls %v", calls)
		}
	})
}

func TestARepresentationGivesOnlyItsKeyAndWhatIsRequired(t *testing.T) {
	overBoth(t, func(t *testing.T, s *service) {
		s.on("Batch", harness.JSON(`{"items":[{"id":"a","name":"real"}]}`))
		s.on("Get", harness.Func(func(c harness.Call) harness.Reply { return harness.JSON(`{"id":"` + sent(c, "id")[0] + `"}`) }))
		g := s.startSubgraph()
		const forged = `{"__typename":"Item","id":"a","name":"forged","weight":3}`
		entities(t, g, `... on Item { id self { id } }`, forged).Want(`{"_entities":[{"id":"a","self":{"id":"a"}}]}`)
		if calls := s.Calls(); len(calls) != 1 {
			t.Errorf("the key was enough, but it took the calls %v", calls)
		}
		entities(t, g, `... on Item { name weight quote { id } }`, forged).Want(`{"_entities":[{"name":"real","weight":3,"quote":{"id":"real-3"}}]}`)
	})
}

func startSubgraph(t *testing.T, sdl string) (*harness.Gateway, *harness.Upstream) {
	t.Helper()
	service := harness.NewREST(t)
	return harness.Start(t, harness.Project{Config: "subgraph: true\nintrospection: false\nupstreams:\n  up: {url: " + service.URL + "}", Schema: sdl}), service
}

func TestABadRepresentationNullsOneSlot(t *testing.T) {
	t.Parallel()
	g, service := startSubgraph(t, `
	extend type Product @key(fields: "sku") { sku: ID! @from(path: "code"), stock: Int @rest(upstream: "up", path: "/stock", query: {sku: "$parent.code"}) }`)
	service.Handle("/stock", harness.JSON("4"))
	entities(t, g, `... on Product { sku stock }`,
		`{"__typename":"Product","sku":{"$ne":""}},{"__typename":"Query"},{"__typename":"Product","code":"x"},7,{"__typename":"Product","sku":5}`).
		Want(`{"_entities":[null,null,null,null,{"sku":"5","stock":4}]}`,
			`{"path":["_entities",0],"code":"BAD_USER_INPUT","message":"representations[0].sku must be of type ID, not an object"}`,
			`{"path":["_entities",1]}`, `{"path":["_entities",2]}`, `{"path":["_entities",3]}`)
	if calls := service.Calls(); len(calls) != 1 || calls[0].Target != "/stock?sku=5" {
		t.Errorf("the calls were %v", calls)
	}
}

func TestEachKeyHasItsBinding(t *testing.T) {
	t.Parallel()
	g, service := startSubgraph(t, `
	interface Media @key(fields: "id") @rest(upstream: "up", path: "/media/{$parent.id}") { id: ID! }
	type Book implements Media @key(fields: "id") @key(fields: "shelf { row } slot")
	  @rest(upstream: "up", path: "/media/{$parent.id}")
	  @rest(upstream: "up", path: "/shelves/{$parent.shelf.row}/{$parent.slot}") { id: ID!, title: String, shelf: Shelf, slot: Int }
	type Shelf { row: Int, room: String }
	type Author @key(fields: "id") @graphql(upstream: "up", field: "author", args: {id: "$parent.id"}) { id: ID!, name: String }`)
	service.Handle("/media/1", harness.JSON(`{"__typename":"Book","title":"One"}`))
	service.Handle("/shelves/2/3", harness.JSON(`{"id":"2","title":"Two","shelf":{"row":2,"room":"A"}}`))
	service.Handle("/", harness.JSON(`{"data":{"author":{"name":"Press"}}}`))
	entities(t, g, `__typename ... on Book { id title shelf { room } } ... on Author { id name }`,
		`{"__typename":"Book","shelf":{"row":2},"slot":3},{"__typename":"Author","id":"a"},{"__typename":"Book","id":"1"},{"__typename":"Media","id":"1"}`).
		Want(`{"_entities":[
		  {"__typename":"Book","id":"2","title":"Two","shelf":{"room":"A"}}, {"__typename":"Author","id":"a","name":"Press"},
		  {"__typename":"Book","id":"1","title":"One","shelf":null}, {"__typename":"Book","id":"1","title":"One","shelf":null}]}`)
}

func TestTheRouterReadsTheSchemaWithoutIntrospection(t *testing.T) {
	t.Parallel()
	g, _ := startSubgraph(t, `
	type Query { top: Product @rest(upstream: "up", path: "/top") @tag(name: "public") }
	type Product @key(fields: "sku") @rest(upstream: "up", path: "/products/{$parent.sku}") { sku: ID!, name: String @from(path: "title") @shareable }`)
	var data struct {
		Service struct{ SDL string } `json:"_service"`
	}
	if err := json.Unmarshal(g.Query(t, `{ _service { sdl } }`).Data, &data); err != nil {
		t.Fatal(err)
	}
	const want = `extend schema @link(url: "https://specs.apollo.dev/federation/v2.3", import: ["@key", "@shareable", "@tag"])
	type Query { top: Product @tag(name: "public") }
	type Product @key(fields: "sku") { sku: ID! name: String @shareable }`
	if got := strings.Join(strings.Fields(data.Service.SDL), " "); got != strings.Join(strings.Fields(want), " ") {
		t.Errorf("got %s", data.Service.SDL)
	}
	g.Query(t, `{ __schema { description } }`).WantRefusal(200, `{"code":"GRAPHQL_VALIDATION_FAILED"}`)
}

func TestAGatewayIsNoSubgraphByDefault(t *testing.T) {
	overBoth(t, func(t *testing.T, s *service) {
		g := s.start(strings.ReplaceAll(subgraphSchema, "weight", "number"))
		g.Query(t, `{ _service { sdl } }`).WantRefusal(200, `{"code":"GRAPHQL_VALIDATION_FAILED"}`)
		g.Query(t, `{ _entities(representations: []) { __typename } }`).WantRefusal(200, `{"code":"GRAPHQL_VALIDATION_FAILED"}`)
	})
}

func TestExplainShowsTheCallsForEntities(t *testing.T) {
	t.Parallel()
	config := harness.Project{
		Config: "subgraph: true\nupstreams:\n  up: {url: " + harness.NewREST(t).URL + "}",
		Schema: `type Item @key(fields: "id") @rest(upstream: "up", path: "/items/{$parent.id}") { id: ID!, name: String }`,
		Files: map[string]string{"op.graphql": `
		query Named($r: [_Any!]!) { _entities(representations: $r) { ... on Item { name } } }
		query Keyed($r: [_Any!]!) { _entities(representations: $r) { ... on Item { id } } }`},
	}.Write(t)
	wantContains(t, runIn(t, config, 0, "explain", "op.graphql", "--operation", "Named"),
		"up: GET /items/{$parent.id} [N+1", "null is left at:\n  _entities.* on Item")
	wantContains(t, runIn(t, config, 0, "explain", "op.graphql", "--operation", "Keyed"), "It makes no call.")
}
