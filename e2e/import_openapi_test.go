package e2e_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/breakwater-graphql/breakwater/e2e/harness"
)

func importDocument(t *testing.T, name, basePath string) (*harness.Upstream, *harness.Gateway, string) {
	t.Helper()
	service, f := harness.NewREST(t), newImportFolder(t)
	service.Handle("*", harness.HTTP(204, "", ""))
	report := f.add(service.URL+basePath, "fleet", "--openapi", "testdata/import/"+name)
	return service, f.serve(), report
}

func TestImportedParametersKeepTheirStyles(t *testing.T) {
	t.Parallel()
	service, gateway, report := importDocument(t, "awkward.yaml", "/")
	wantContains(t, report, "the parameter packed is left out", "content-length", "HEAD /ships/{id}", "PUT /photo", "Mutation.login.once")
	gateway.Query(t, `{ styles(ids: [9007199254740993, 2], name: "a b/c", label: "l", matrix: "m", plain: [1, 2], commas: [3, 4],
		pipes: [5, 6], pageSize: 7, deep: {min: 8}, spread: {min: 9}, xIds: [10, 11]) }`).Want(`{"styles": true}`)
	call := service.TakeCalls(t, 1)[0]
	wantEqual(t, "target", call.Target,
		"/v2/styles/9007199254740993,2/$all/a%20b/c/x.l;matrix=m?plain=1&plain=2&commas=3,4&pipes=5%7C6&page[size]=7&deep[min]=8&min=9")
	wantEqual(t, "header", call.Header.Get("X-Ids"), "10,11")

	gateway.Query(t, `mutation { login(userName: "a&b", ids: [1, 2], tags: [3, 4], once: 5, meta: {min: 6}) }`).Want(`{"login": true}`)
	call = service.TakeCalls(t, 1)[0]
	wantEqual(t, "content type", call.Header.Get("Content-Type"), "application/x-www-form-urlencoded")
	wantEqual(t, "form", strings.Join(slices.Sorted(strings.SplitSeq(call.Body, "&")), " "), "ids=1%2C2 meta[min]=6 once=5 tags[]=3 tags[]=4 user_name=a%26b")
}

func TestImportedSchemasPassBothWays(t *testing.T) {
	t.Parallel()
	service, gateway, _ := importDocument(t, "awkward.yaml", "/mine")
	const sent = `"call_sign": null, "IMONumber": 7, "state": "at_sea", "class": "ro-ro", "escort": {"class": "ro_ro"},
		"tenders": [{"tenders": []}], "nest": [[[]]], "owner": {"call_sign": "o"}, "labels": {"a-b": "c"}, "size": 4,
		"engine": {"volts": 1.5}, "votes": {"+1": 1, "-1": 2, "__v": 3, "a.b": 4}`
	service.Handle("/mine/ships/s1", harness.JSON(`{"id": 9007199254740993, `+sent+`}`), harness.HTTP(204, "", ""))
	gateway.Post(t, harness.Request{
		Query: `mutation($ship: ShipInput) {
			shipsUpdate(id: "s1", input: $ship) {
				id callSign imoNumber state class escort { class __typename } tenders { tenders { id } } nest
				owner { callSign __typename } labels size engine { fuel volts } votes { plus1 minus1 v json }
			}
			deleteShipsById(id: "s1")
		}`,
		Variables: []byte(`{"ship": {` + sent + `}}`),
	}).Want(`{"deleteShipsById": true, "shipsUpdate": {"id": 9007199254740993, "callSign": null, "imoNumber": 7, "state": "at_sea",
		"class": "ro-ro", "escort": {"class": "ro_ro", "__typename": "Ship"}, "tenders": [{"tenders": []}], "nest": [[[]]],
		"owner": {"callSign": "o", "__typename": "Named"}, "labels": {"a-b": "c"}, "size": 4, "engine": {"fuel": null, "volts": 1.5},
		"votes": {"plus1": 1, "minus1": 2, "v": 3, "json": {"+1": 1, "-1": 2, "__v": 3, "a.b": 4}}}}`)
	call := service.TakeCalls(t, 2)[0]
	wantJSONBody(t, call, "{"+sent+"}")
	wantEqual(t, "content type", call.Header.Get("Content-Type"), "application/merge-patch+json")

	service.Handle("/mine/cargo", harness.JSON(`{"mapped": [{"kind": "reefer", "code": "c"}, {"kind": "Bulk", "tonnes": 2}],
		"constant": {"form": "loose", "tonnes": 3}}`))
	gateway.Query(t, `{ listCargo { mapped { ... on Box { code } ... on Bulk { tonnes } } constant { ... on ManifestConstantLoose { tonnes } } } }`).
		Want(`{"listCargo": {"mapped": [{"code": "c"}, {"tonnes": 2}], "constant": {"tonnes": 3}}}`)
}

func TestImportOfOpenAPI2InSnakeCase(t *testing.T) {
	t.Parallel()
	service, gateway, report := importDocument(t, "swagger.yaml", "")
	wantContains(t, report, "put x-key in the upstream's headers.set")
	service.Handle("/api/ships", harness.JSON(`[{"call_sign": "a", "sister_ship": {"call_sign": "b"}}]`), harness.HTTP(201, "", ""))
	gateway.Query(t, `{ listShips(shipIds: ["a", "b"], flag: ["c", "d"], tabs: ["e", "f"]) { callSign sisterShip { callSign } } }`).
		Want(`{"listShips": [{"callSign": "a", "sisterShip": {"callSign": "b"}}]}`)
	gateway.Query(t, `mutation { addShip(input: {sisterShip: {callSign: "b"}, extraData: {keptKey: 1}}) postRename(newNames: ["x", "y"]) }`).
		Want(`{"addShip": true, "postRename": true}`)
	calls := service.TakeCalls(t, 3)
	wantEqual(t, "target", calls[0].Target, "/api/ships?shipIds=a,b&flag=c&flag=d&tabs=e%09f")
	wantJSONBody(t, calls[1], `{"sister_ship": {"call_sign": "b"}, "extra_data": {"keptKey": 1}}`)
	wantEqual(t, "form", calls[2].Body, "new_names=x%2Cy")
}

func TestAnImportedWriteWithNoDocumentedReplyIgnoresItsBody(t *testing.T) {
	t.Parallel()
	service, gateway, _ := importDocument(t, "swagger.yaml", "")
	const add = `mutation { addShip(input: {}) }`
	for _, reply := range []harness.Reply{
		harness.JSON(`{"status": "added"}`), harness.JSON(`[1]`), harness.JSON(`7`), harness.HTTP(200, "text/plain", "OK"), harness.HTTP(201, "", ""),
	} {
		service.Handle("/api/ships", reply)
		gateway.Query(t, add).Want(`{"addShip": true}`)
	}
	service.Handle("/api/ships", harness.HTTP(409, "", ""))
	gateway.Query(t, add).Want(`{"addShip": null}`, `{"code": "FAILED_PRECONDITION"}`)
}

func TestImportPointsOutARepeatedBasePath(t *testing.T) {
	t.Parallel()
	const document = `{openapi: 3.0.0, paths: {/api/v1/ships: {get: {responses: {"204": {}}}}}}`
	for base, want := range map[string]string{"/api": "/api/api/", "/port/api/v1/": "/api/v1/api/v1/", "/ap": "", "/port": "", "": ""} {
		f := newImportFolder(t)
		report := f.add("http://127.0.0.1:1"+base, "fleet", "--openapi", f.save("api.yaml", document))
		if want == "" {
			wantLacks(t, report, "calls will go to")
		} else {
			wantContains(t, report, "calls will go to "+want)
		}
	}
}

func TestImportForgivesCommonSlips(t *testing.T) {
	t.Parallel()
	const schema = `{"properties": {"version": {"type": "string", "required": true, "description": 1},
		"pair": {"type": "array", "items": [{"type": "string"}, {"type": "integer"}]}}}`
	document := func(version, reply string) string {
		return `{` + version + `, "info": {"version": 1.0}, "paths": {"x-note": "n", "/a": {"get": {"responses": {"200": {` + reply + `}}}}}}`
	}
	service := harness.NewREST(t)
	service.Handle("/a", harness.JSON(`{"version": "v", "pair": ["p", 1]}`))
	for _, text := range []string{
		"\uFEFF" + document(`"swagger": 2.0`, `"description": "\ud83d\udea2", "schema": `+schema),
		document(`"openapi": "3.0.3"`, `"description": "\ud83d\udea2", "content": {"application/json": {"schema": `+schema+`}}`),
		"# YAML\r\n" + document(`openapi: 3.0`, `content: {application/json: {schema: `+schema+`}}`),
	} {
		f := newImportFolder(t)
		f.add(service.URL, "fleet", "--openapi", f.save("api", text))
		f.serve().Query(t, `{ getA { version pair } }`).Want(`{"getA": {"version": "v", "pair": ["p", 1]}}`)
	}
}
