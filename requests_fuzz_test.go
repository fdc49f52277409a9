package breakwater_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/vektah/gqlparser/v2"
	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/validator"

	"github.com/breakwater-graphql/breakwater"
)

const echoSchema = `
type Query {
  rest(text: String!): [String] @rest(upstream: "echo", path: "/a/{$args.text}/b", query: {q: "$args.text"})
  graph(text: String!): Echo @graphql(upstream: "echo", field: "echo", args: {in: {texts: ["$args.text", "<{$args.text}>"]}})
}
type Echo { texts: [String]  again(text: String): String }`

// echoGraphQL answers with the arguments that it reads from a valid request.
func echoGraphQL() http.HandlerFunc {
	own := gqlparser.MustLoadSchema(&ast.Source{Input: `
		type Query { echo(in: In!): Echo }  input In { texts: [String!]! }  type Echo { texts: [String]  again(text: String): String }`})
	return func(w http.ResponseWriter, r *http.Request) {
		var request struct {
			Query     string
			Variables map[string]any
		}
		err := json.NewDecoder(r.Body).Decode(&request)
		doc, invalid := gqlparser.LoadQueryWithRules(own, request.Query, nil)
		if err != nil || invalid != nil {
			http.Error(w, fmt.Sprint(err, invalid), http.StatusBadRequest)
			return
		}
		variables, _ := validator.VariableValues(own, doc.Operations[0], request.Variables) // Without them the answer is wrong.
		root := doc.Operations[0].SelectionSet[0].(*ast.Field)
		echo := root.ArgumentMap(variables)["in"].(map[string]any)
		again := root.SelectionSet[1].(*ast.Field)
		echo[again.Alias] = again.ArgumentMap(variables)["text"]
		_ = json.NewEncoder(w).Encode(map[string]any{"data": map[string]any{root.Alias: echo}})
	}
}

// FuzzRequests wants a client's text to reach an upstream as that text, in a path, a query and a GraphQL request.
func FuzzRequests(f *testing.F) {
	for _, seed := range []string{"a/../b?c#d", "%2e%2e", "..", "", `") { x } #`, "é 😀\u2028\x00\r\n+&;", "$v0"} {
		f.Add(seed)
	}
	routes := http.NewServeMux()
	routes.Handle("POST /", echoGraphQL())
	routes.HandleFunc("GET /a/{rest...}", func(w http.ResponseWriter, r *http.Request) {
		_ = json.NewEncoder(w).Encode([]string{r.PathValue("rest"), r.URL.Query().Get("q"), fmt.Sprint(strings.Count(r.RequestURI, "/"))})
	})
	upstream, folder := httptest.NewServer(routes), f.TempDir()
	f.Cleanup(upstream.Close)
	config := filepath.Join(folder, "gateway.yaml")
	if err := errors.Join(
		os.WriteFile(config, fmt.Appendf(nil, "schema: schema.graphql\nupstreams: {echo: {url: %q}}", upstream.URL), 0o600),
		os.WriteFile(filepath.Join(folder, "schema.graphql"), []byte(echoSchema), 0o600),
	); err != nil {
		f.Fatal(err)
	}
	gateway, err := breakwater.Load(f.Context(), config, breakwater.Options{Logger: slog.New(slog.DiscardHandler)})
	if err != nil {
		f.Fatal(err)
	}
	f.Cleanup(func() { _ = gateway.Close() })
	f.Fuzz(func(t *testing.T, text string) {
		if !utf8.ValidString(text) || len(text) > 500 {
			return
		}
		body, _ := json.Marshal(map[string]any{ // Strings always encode.
			"query": `query($t: String!) { rest(text: $t) graph(text: $t) { texts again(text: $t) } }`, "variables": map[string]string{"t": text},
		})
		request, response := httptest.NewRequest(http.MethodPost, "/graphql", bytes.NewReader(body)), httptest.NewRecorder()
		request.Header.Set("Content-Type", "application/json")
		gateway.ServeHTTP(response, request)
		want := map[string]any{"rest": []any{text + "/b", text, "3"}, "graph": map[string]any{"texts": []any{text, "<" + text + ">"}, "again": text}}
		if slices.Contains([]string{"", ".", ".."}, text) {
			want["rest"] = nil
		}
		var got struct{ Data map[string]any }
		if err := json.Unmarshal(response.Body.Bytes(), &got); err != nil || !reflect.DeepEqual(got.Data, want) {
			t.Fatalf("%q gave %s", text, response.Body)
		}
	})
}
