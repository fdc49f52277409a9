package e2e_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/breakwater-graphql/breakwater/e2e/harness"
)

// importFolder is a project that imports are run on.
type importFolder struct {
	t    *testing.T
	path string
}

func newImportFolder(t *testing.T) importFolder {
	return importFolder{t, filepath.Join(t.TempDir(), "my api")}
}

func (f importFolder) save(name, text string) string {
	f.t.Helper()
	path := filepath.Join(f.path, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		f.t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		f.t.Fatal(err)
	}
	return path
}

func (f importFolder) read(name string) string {
	f.t.Helper()
	text, err := os.ReadFile(filepath.Join(f.path, name))
	if err != nil {
		f.t.Fatal(err)
	}
	return string(text)
}

func (f importFolder) try(url, name string, flags ...string) harness.Result {
	f.t.Helper()
	return harness.Run(f.t, append([]string{"import", url, "--name", name, "--out", f.path}, flags...)...)
}

// add imports a service, and returns the report.
func (f importFolder) add(url, name string, flags ...string) string {
	f.t.Helper()
	result := f.try(url, name, flags...)
	if result.ExitCode != 0 {
		f.t.Fatalf("import failed: %s", result.Stderr)
	}
	return result.Stdout
}

func (f importFolder) serve() *harness.Gateway {
	f.t.Helper()
	return harness.StartFile(f.t, filepath.Join(f.path, "gateway.yaml"))
}

func wantJSONBody(t *testing.T, call harness.Call, want string) {
	t.Helper()
	if !harness.EqualJSON(t, call.Body, want) {
		t.Errorf("sent %s, want %s", call.Body, want)
	}
}

func itemsProto(pkg, methods string) harness.Protos {
	return harness.Protos{"items.proto": `syntax = "proto3"; package ` + pkg + `;
		service Items { ` + methods + ` }
		message Item { int64 id = 1; }`}
}

const (
	getItem = "rpc GetItem(Item) returns (Item);"
	putItem = "rpc PutItem(Item) returns (Item);"
)

func TestImportAddsAnUpstreamBesideOthers(t *testing.T) {
	t.Parallel()
	first, second := harness.NewGRPC(t, itemsProto("a", getItem)), harness.NewGRPC(t, itemsProto("b", getItem+putItem))
	first.Handle("*", harness.JSON(`{"id": "1"}`))
	second.Handle("*", harness.JSON(`{"id": "2"}`))
	f := newImportFolder(t)
	f.add(first.URL, "first")
	config := "# Ours.\n" + f.read("gateway.yaml") + "    policy: {timeout: 5s}   # slow\n\n# Tight.\nlimits: {depth: 9}\n"
	f.save("gateway.yaml", config)
	f.add(second.URL, "second")

	wantEqual(t, "config", f.read("gateway.yaml"), strings.NewReplacer(
		"first.graphql\n", "first.graphql\n  - second.graphql\n",
		"# slow\n", "# slow\n  second:\n    url: "+second.URL+"\n").Replace(config))
	f.serve().Query(t, `{ getItem { id __typename } secondGetItem { id __typename } }`).
		Want(`{"getItem": {"id": "1", "__typename": "Item"}, "secondGetItem": {"id": "2", "__typename": "SecondItem"}}`)
	for name, service := range map[string]*harness.Upstream{"first": first, "second": second} {
		if report := f.add(service.URL, name); strings.Contains(report, "Wrote") {
			t.Errorf("importing %s again changed something:\n%s", name, report)
		}
	}
}

func TestImportAgainFollowsTheServiceAndKeepsEdits(t *testing.T) {
	t.Parallel()
	service, f := harness.NewGRPC(t, itemsProto("a", getItem)), newImportFolder(t)
	f.add(service.URL, "items")
	f.save("items.graphql", strings.ReplaceAll(f.read("items.graphql"), "\n", "\r\n"))
	service.Redeploy(itemsProto("a", getItem+putItem))
	f.add(service.URL, "items")
	wantContains(t, f.read("items.graphql"), "putItem(")

	edited := strings.Replace(f.read("items.graphql"), "getItem(", "item(", 1)
	f.save("items.graphql", edited)
	wantContains(t, f.add(service.URL, "items"), "items.graphql as it is")
	service.Redeploy(itemsProto("a", getItem+putItem+"rpc DropItem(Item) returns (Item);"))
	wantContains(t, f.add(service.URL, "items"), "which you have edited", "items.graphql.new")
	wantEqual(t, "the edited file", f.read("items.graphql"), edited)
	wantContains(t, f.read("items.graphql.new"), "dropItem(")
}

func TestImportJoinsAHandWrittenProject(t *testing.T) {
	t.Parallel()
	service, f := harness.NewGRPC(t, itemsProto("a", getItem+putItem)), newImportFolder(t)
	service.Handle("*", harness.JSON(`{"id": "7"}`))
	config := "schema: '*.graphql'\nupstreams: {items: {url: '" + service.URL + "', headers: {set: {x-key: k-1}}}}\n"
	f.save("gateway.yaml", config)
	f.save("own.graphql", `schema { query: Query }
		type Query { item(id: ID): Int64 @grpc(upstream: "items", method: "a.Items/GetItem") }
		type Int64 { id: ID }`)
	wantContains(t, f.add(service.URL, "items"), "the project has it as Query.item")
	wantEqual(t, "config", f.read("gateway.yaml"), config)
	f.serve().Query(t, `mutation { putItem(id: "7") { id } }`).Want(`{"putItem": {"id": "7"}}`)
}

func TestImportWillNotBreakWhatExtendsIt(t *testing.T) {
	t.Parallel()
	service, f := harness.NewGRPC(t, itemsProto("a", getItem+"rpc GetBox(Box) returns (Box); } message Box { bool open = 1;")), newImportFolder(t)
	f.add(service.URL, "items")
	f.save("gateway.yaml", strings.Replace(f.read("gateway.yaml"), "items.graphql", "'*.graphql'", 1))
	f.save("own.graphql", `extend type Box { isOpen: Boolean @from(path: "open") }`)
	before := f.read("items.graphql")
	wantContains(t, f.try(service.URL, "items", "--exclude", "GetBox").Stderr, "nothing was written", "there is no Box to extend")
	wantEqual(t, "schema", f.read("items.graphql"), before)
}

func TestImportOfAServiceWithNoReads(t *testing.T) {
	t.Parallel()
	service, f := harness.NewGRPC(t, itemsProto("a", putItem)), newImportFolder(t)
	wantContains(t, f.add(service.URL, "items"), "Move any that is to Query")
	f.serve().Query(t, `{ _empty }`).Want(`{"_empty": null}`)
}

func TestImportAsksWithAnOAuthToken(t *testing.T) {
	t.Parallel()
	issuer, service, f := harness.NewREST(t), harness.NewREST(t), newImportFolder(t)
	issuer.Handle("/token", token(1, 3600), harness.HTTP(401, "text/plain", "open-sesame is wrong"))
	service.Handle("*", harness.JSON(`{"data": {"__schema": {"queryType": {"name": "Query"},
		"types": [{"kind": "OBJECT", "name": "Query", "fields": [{"name": "a", "type": {"kind": "SCALAR", "name": "ID"}}]}]}}}`))
	f.save("gateway.yaml", "schema: crew.graphql\nupstreams:\n  crew:\n    url: "+service.URL+
		"\n    auth: {oauth2: {token_url: '"+issuer.URL+"/token', client_id: gateway, client_secret: open-sesame}}\n")
	f.add(service.URL, "crew")
	wantEqual(t, "the credentials", service.TakeCalls(t, 1)[0].Header.Get("Authorization"), "Bearer access-token-1")

	refusal := f.try(service.URL, "crew").Stderr
	wantContains(t, refusal, "auth.oauth2", "401")
	wantLacks(t, refusal, "open-sesame")
	service.TakeCalls(t, 0)
}

func TestImportChoosesOperations(t *testing.T) {
	t.Parallel()
	service := harness.NewGRPC(t, itemsProto("a", getItem+putItem+"} service Boxes { rpc GetBox(Item) returns (Item);"))
	for flags, want := range map[string]string{
		"":                                      "getBox getItem putItem",
		"--service Items":                       "getItem putItem",
		"--operation Get*":                      "getBox getItem",
		"--service a.Boxes --operation putItem": "getBox putItem",
		"--exclude Boxes --exclude */PutItem":   "getItem",
	} {
		f := newImportFolder(t)
		f.add(service.URL, "items", strings.Fields(flags)...)
		var got []string
		for _, field := range []string{"getBox", "getItem", "putItem"} {
			if strings.Contains(f.read("items.graphql"), field+"(") {
				got = append(got, field)
			}
		}
		wantEqual(t, "fields with "+flags, strings.Join(got, " "), want)
	}
}

func TestImportRefusalsNameTheCause(t *testing.T) {
	t.Parallel()
	service, silent := harness.NewGRPC(t, itemsProto("a", getItem)), harness.NewGRPC(t, itemsProto("a", getItem), harness.WithoutReflection())
	rest, files := harness.NewREST(t), newImportFolder(t)
	remote := files.save("remote.yaml", `{openapi: 3.0.0, paths: {/a: {get: {responses: {"200": {$ref: "`+rest.URL+`/r.yaml"}}}}}}`)
	for want, args := range map[string][]string{
		`did you mean "Items"?`:        {service.URL, "a", "--service", "Itms"},
		"give its files with --proto":  {silent.URL, "a"},
		"cannot name an upstream":      {service.URL, "../a"},
		"has no scheme":                {"127.0.0.1:1", "a"},
		"holds credentials":            {"grpc://user:secret@127.0.0.1:1", "a"},
		"is not fetched":               {rest.URL, "a", "--openapi", remote},
		`neither an "openapi"`:         {rest.URL, "a", "--openapi", files.save("other.yaml", "a: 1")},
		"has no schema to import":      {"kafka://127.0.0.1:1", "a"},
		"take a file, not a URL":       {rest.URL, "a", "--openapi", rest.URL + "/openapi.json"},
		"saved.json:2: not valid JSON": {rest.URL, "a", "--graphql", files.save("saved.json", "{\n\"data\": {},}")},
		"takes a schema in SDL":        {rest.URL, "a", "--graphql", files.save("query.graphql", "query { a }")},
		"found no operation":           {service.URL, "a", "--exclude", "*"},
	} {
		f := newImportFolder(t)
		result := f.try(args[0], args[1], args[2:]...)
		wantEqual(t, "exit code", result.ExitCode, 1)
		wantContains(t, result.Stderr, want)
		if _, err := os.Stat(f.path); err == nil {
			t.Errorf("%v wrote something", args)
		}
	}
	rest.TakeCalls(t, 0)

	files.save("a.graphql", "type Mine { a: ID }")
	wantContains(t, files.try(service.URL, "a").Stderr, "a.graphql is in the way")
}
