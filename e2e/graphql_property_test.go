package e2e_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/breakwater-graphql/breakwater/e2e/harness"
)

// mirrorSchema is served by two gateways. The inner one has the first half of each
// «inner|outer», and the outer one, which calls it, has the second.
const mirrorSchema = `
type Query {
  user(id: ID!): User «@rest(upstream: "store", path: "/user", query: {id: "$args.id"})|@graphql(upstream: "inner")»
  wrapped(id: ID!): User «@rest(upstream: "store", path: "/user", query: {id: "$args.id"})|@graphql(upstream: "inner", field: "box", select: "user")»
  things: [Thing] «@rest(upstream: "store", path: "/things")|@graphql(upstream: "inner")»
  nodes: [Node] «@rest(upstream: "store", path: "/things")|@graphql(upstream: "inner")»
  «box(id: ID!): Box! @rest(upstream: "store", path: "/box", query: {id: "$args.id"})|»
}
«type Box { user: User! @rest(upstream: "store", path: "/user", query: {id: "$parent.id"}) }|»
interface Node { id: ID!, avatar(size: Int): String }
union Thing = User | Book
type User implements Node {
  id: ID!
  name: String
  home: Home
  town: String @from(path: "home.city")
  look: Look! @from(path: "")
  avatar(size: Int): String «@rest(upstream: "store", path: "/flaky", query: {id: "$parent.id", size: "$args.size"})|»
  rank: String! «@rest(upstream: "store", path: "/rank", query: {id: "$parent.id"})|»
  things: [Thing!] «@rest(upstream: "store", path: "/things")|»
  badge: String @rest(upstream: "store", path: "/flaky", query: {id: "$parent.id"})
  label: String @rest(upstream: "store", method: POST, path: "/label", body: "$parent.home")
  boss: User «@rest(upstream: "store", path: "/user", query: {id: "$parent.bossId"})|@graphql(upstream: "inner", field: "user", args: {id: "$parent.bossId"})»
  «bossId: ID|»
}
type Home { city: String, zip(size: Int): String «@rest(upstream: "store", path: "/rank", query: {id: "$parent.city"})|» }
type Look { name: String, rank: String! «@rest(upstream: "store", path: "/rank", query: {id: "$parent.id"})|» }
type Book implements Node {
  id: ID!
  name: String
  avatar(size: Int): String «@rest(upstream: "store", path: "/flaky", query: {id: "$parent.id", size: "$args.size"})|»
  badge: String @rest(upstream: "store", path: "/flaky", query: {id: "$parent.bossId"})
  boss: User «@rest(upstream: "store", path: "/user", query: {id: "$parent.bossId"})|@graphql(upstream: "inner", field: "user", args: {id: "$parent.bossId"})»
  «bossId: Int!|»
}`

func mirrorSide(side int) string {
	var sdl strings.Builder
	for part := range strings.SplitSeq(mirrorSchema, "»") {
		common, halves, _ := strings.Cut(part, "«")
		sdl.WriteString(common + strings.Split(halves+"|", "|")[side])
	}
	return sdl.String()
}

func startMirror(t *testing.T) (inner, outer *harness.Gateway) {
	t.Helper()
	user := func(id string) string {
		return fmt.Sprintf(`{"__typename":"User","id":%q,"name":"user %[1]s","bossId":%d,"home":{"city":%[1]q}}`, id, (id[0]-'0')%4+1)
	}
	store := harness.NewREST(t)
	failingFor := func(path, bad string, reply func(harness.Call) string) {
		store.Handle(path, harness.Func(func(c harness.Call) harness.Reply {
			if sent(c, "id")[0] == bad {
				return harness.Problem(403, `{"code":"NO_`+path[1:]+`"}`)
			}
			return harness.JSON(reply(c))
		}))
	}
	echo := func(c harness.Call) string { return fmt.Sprintf("%q", c.Target+c.Body) }
	failingFor("/user", "4", func(c harness.Call) string { return user(sent(c, "id")[0]) })
	failingFor("/box", "", func(c harness.Call) string { return `{"id":` + sent(c, "id")[0] + `}` })
	failingFor("/flaky", "2", echo)
	failingFor("/rank", "3", echo)
	store.Handle("/label", harness.Func(func(c harness.Call) harness.Reply { return harness.JSON(echo(c)) }))
	store.Handle("/things", harness.JSON(`[`+user("1")+`,{"__typename":"Book","id":"2","name":"book","bossId":3},`+user("3")+`]`))
	config := "upstreams:\n  store: {url: " + store.URL + "}\n"
	inner = harness.Start(t, harness.Project{Config: config, Schema: mirrorSide(0)})
	return inner, harness.Start(t, harness.Project{Config: config + "  inner: {url: " + inner.URL + "/graphql}\n", Schema: mirrorSide(1)})
}

// mirrorFields has each type's fields as name:argument:type.
var mirrorFields = map[string]string{
	"Query": "user:id:User wrapped:id:User things::Thing nodes::Node",
	"User":  "__typename:: id:: name:: home::Home town:: look::Look avatar:size: rank:: things::Thing badge:: label:: boss::User",
	"Book":  "__typename:: id:: name:: avatar:size: badge:: boss::User",
	"Home":  "city:: zip:size:",
	"Look":  "name:: rank::",
	"Node":  "id:: avatar:size:",
	"Thing": "__typename::",
}

// mirrorConditions has the types that a fragment within each may be on.
var mirrorConditions = map[string]string{"User": "User Node Thing", "Book": "Book Node", "Node": "User Book Thing", "Thing": "User Book Node"}

type queryMaker struct {
	*rand.Rand
	fragments []string
}

func (m *queryMaker) pick(words string) string {
	all := strings.Fields(words)
	return all[m.IntN(len(all))]
}

func (m *queryMaker) selection(typeName string, depth int) string {
	var text strings.Builder
	for range 1 + m.IntN(4) {
		directive := map[int]string{0: " @skip(if: true)", 1: " @include(if: $yes)"}[m.IntN(12)]
		if conditions := mirrorConditions[typeName]; conditions != "" && depth > 0 && (m.IntN(5) == 0 || typeName == "Thing") {
			on := m.pick(conditions)
			if body := m.selection(on, depth-1); m.IntN(2) == 0 {
				text.WriteString(" ... on " + on + directive + body)
			} else {
				fmt.Fprintf(&text, " ...F%d%s", len(m.fragments), directive)
				m.fragments = append(m.fragments, fmt.Sprintf("fragment F%d on %s%s", len(m.fragments), on, body))
			}
			continue
		}
		field := strings.Split(m.pick(mirrorFields[typeName]), ":")
		name, argument, result, n := field[0], field[1], field[2], 1+m.IntN(4)
		switch {
		case result != "" && depth <= 0:
			text.WriteString(" __typename")
			continue
		case argument == "id" || argument != "" && n > 1:
			fmt.Fprintf(&text, " %s%d: %[1]s(%[3]s: %[2]d)", name, n, argument)
		case n == 1: // a key that the gateway may need for itself
			text.WriteString(" " + m.pick("bossId city bw_name r0 x"+name+" y"+name) + ": " + name)
		default:
			text.WriteString(" " + name)
		}
		if text.WriteString(directive); result != "" {
			text.WriteString(m.selection(result, depth-1))
		}
	}
	return "{" + text.String() + " }"
}

// errorPlaces gives each error's path and code, and where its null came to rest.
func errorPlaces(t *testing.T, r *harness.Response) (errors, nulls []string) {
	t.Helper()
	var data any
	if err := json.Unmarshal(r.Data, &data); err != nil {
		t.Fatal(err)
	}
	for _, e := range r.Errors {
		path, _ := e["path"].([]any)
		at, depth := data, 0
		for ; at != nil && depth < len(path); depth++ {
			switch parent := at.(type) {
			case map[string]any:
				at = parent[fmt.Sprint(path[depth])]
			case []any:
				at = parent[fmt.Sprint(path[depth])[0]-'0']
			}
		}
		errors, nulls = append(errors, fmt.Sprint(path, e["code"])), append(nulls, fmt.Sprint(path[:depth]))
	}
	slices.Sort(nulls)
	return errors, slices.Compact(nulls)
}

func TestAGatewayInFrontOfAnotherAnswersAsThatDoes(t *testing.T) {
	t.Parallel()
	inner, outer := startMirror(t)
	const queries = 400
	valid := 0
	for seed := range uint64(queries) {
		m := queryMaker{Rand: rand.New(rand.NewPCG(seed, 0))}
		query := "query($yes: Boolean = true) { __typename @include(if: $yes) ..." + m.selection("Query", 4) + "}" + strings.Join(m.fragments, " ")
		want := inner.Query(t, query)
		if want.Data == nil { // two fields drew one key
			continue
		}
		valid++
		got := outer.Query(t, query)
		wantErrors, wantNulls := errorPlaces(t, want)
		gotErrors, gotNulls := errorPlaces(t, got)
		// Beneath a null the outer gateway makes no joins, so it may have fewer errors there.
		isInvented := slices.ContainsFunc(gotErrors, func(e string) bool { return !slices.Contains(wantErrors, e) })
		if !harness.EqualJSON(t, string(got.Data), string(want.Data)) || isInvented || !slices.Equal(gotNulls, wantNulls) {
			t.Fatalf("seed %d: %s\ngot  %s %v\nwant %s %v", seed, query, got.Data, gotErrors, want.Data, wantErrors)
		}
	}
	if valid < queries/2 {
		t.Errorf("only %d queries were valid", valid)
	}
}
