package e2e_test

import (
	"maps"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/breakwater-graphql/breakwater/e2e/harness"
)

const savedProto = `syntax = "proto3";
// Stock, by the café's count.
service Stock { rpc Get(Ask) returns (Count); }
message Ask { string sku = 1; }
message Count { int32 left = 1; }
`

// savedFiles have spaces in their paths, anchors, URLs that end in a slash, and an
// extension that sorts before its type.
func savedFiles(restURL, grpcURL string) map[string]string {
	return map[string]string{
		"gateway.yaml": `x-common: &common
  headers: {set: {x-shop: café}}
schema: my types/*.graphql
upstreams:
  shop:
    <<: *common
    url: ` + restURL + `/v1/
  stock:
    url: ` + grpcURL + `/
    protos: [my protos/the stock.proto]
`,
		"my types/a stock.graphql": `extend type Item {
  left: Int @grpc(upstream: "stock", method: "Stock/Get", request: {sku: "$parent.sku"}, select: "left")
}
`,
		"my types/b items.graphql": `"""
Things for
the café.
"""
type Item { sku: ID }
type Query { item(sku: ID!): Item @rest(upstream: "shop", path: "/items/{$args.sku}") }
`,
		"my protos/the stock.proto": savedProto,
		"my ops/an item.graphql":    "# Café.\nquery Item($sku: ID!) {\n  item(sku: $sku) { ...Left }\n}\nfragment Left on Item { left }\n",
		"my ops/an item.json":       "{\n  \"sku\": \"thé\"\n}\n",
		"my ops/outage.yaml":        "scenarios:\n  - name: No stock\n    file: an item.graphql\n    faults: stock=down\n    expect: {nulls: item.left, codes: {item.left: UNAVAILABLE}}\n",
	}
}

func waysToSave() map[string]func(string) string {
	crlf := strings.NewReplacer("\n", "\r\n").Replace
	return map[string]func(string) string{
		"clean":        func(text string) string { return text },
		"CRLF":         crlf,
		"BOM and CRLF": func(text string) string { return "\ufeff" + crlf(text) },
		"UTF-16": func(text string) string {
			encoded, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(crlf(text))
			return encoded
		},
	}
}

func saveAs(t *testing.T, files map[string]string, way func(string) string) string {
	t.Helper()
	saved := maps.Clone(files)
	for name, text := range files {
		saved[name] = way(text)
	}
	return harness.Project{Files: saved}.Write(t)
}

func TestFilesWorkHoweverTheyAreSaved(t *testing.T) {
	for name, way := range waysToSave() {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			shop, stock := harness.NewREST(t), harness.NewGRPC(t, harness.Protos{"stock.proto": savedProto})
			shop.Handle("*", harness.JSON(`{"sku": "a"}`))
			stock.Handle("*", harness.JSON(`{"left": 3}`))
			config := saveAs(t, savedFiles(shop.URL, stock.URL), way)

			harness.StartFile(t, config).Query(t, `{ item(sku: "a") { left } __type(name: "Item") { description } }`).
				Want(`{"item": {"left": 3}, "__type": {"description": "Things for\nthe café."}}`)
			wantContains(t, runIn(t, config, 0, "explain", "my ops/an item.graphql"), "(my ops/an item.graphql:2)\n└─ item(sku: \"thé\")")
			wantContains(t, runIn(t, config, 0, "drill", "my ops/outage.yaml"), "PASS")
			calls := shop.TakeCalls(t, 2)
			wantEqual(t, "the target", calls[1].Target, "/v1/items/th%C3%A9")
			wantEqual(t, "the header", calls[1].Header.Get("X-Shop"), "café")
		})
	}
}

func TestProblemsKeepTheirLinesHoweverFilesAreSaved(t *testing.T) {
	for name, way := range waysToSave() {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			for _, c := range []struct{ command, file, old, replacement, want string }{
				{"check", "gateway.yaml", "protos:", "protoss: []\n    protos:", `:10:5: unknown key`},
				{"check", "gateway.yaml", "schema: ", "schema:\u00a0", `:3: not valid YAML`},
				{"check", "my types/b items.graphql", "sku: ID }", "sku: Id }", ":5:18: type Id is not defined"},
				{"check", "my types/a stock.graphql", "type Item", "type Itme", ":1:13: there is no Itme to extend"},
				{"check", "my protos/the stock.proto", "int32", "int33", ":5:17: "},
				{"explain", "my ops/an item.graphql", "{ left }", "{ lift }", `:5:25: Cannot query field "lift"`},
				{"explain", "my ops/an item.json", `":`, `"`, ":2: not valid JSON"},
			} {
				files := savedFiles("http://127.0.0.1:1", "grpc://127.0.0.1:1")
				files[c.file] = strings.Replace(files[c.file], c.old, c.replacement, 1)
				var args []string
				if c.command == "explain" {
					args = []string{"my ops/an item.graphql"}
				}
				wantContains(t, runIn(t, saveAs(t, files, way), 1, c.command, args...), c.file+c.want)
			}
		})
	}
}

func TestALegacyEncodingIsRefusedAtItsLine(t *testing.T) {
	t.Parallel()
	for file, line := range map[string]string{"gateway.yaml": ":2", "my types/b items.graphql": ":3", "my ops/an item.graphql": ":1", "my ops/an item.json": ":2"} {
		files := savedFiles("http://127.0.0.1:1", "grpc://127.0.0.1:1")
		files[file] = strings.ReplaceAll(files[file], "é", "\xe9")
		wantContains(t, runIn(t, harness.Project{Files: files}.Write(t), 1, "explain", "my ops/an item.graphql"), file+line+": this line is not UTF-8")
	}
}
