package e2e_test

import (
	"fmt"
	"net/url"
	"testing"
	"unicode/utf8"

	"github.com/breakwater-graphql/breakwater/e2e/harness"
)

const targetSchema = `
enum Sort { NEW }
type Query {
  search(a: Int, b: String, c: Boolean, d: Sort): Boolean
    @rest(upstream: "store", path: "/search", query: {a: "$args.a", b: "$args.b", c: "$args.c", d: "$args.d"})
  repeat(ids: [ID!]): Boolean @rest(upstream: "store", path: "/items", query: {id: "$args.ids"})
  comma(ids: [ID!]): Boolean @rest(upstream: "store", path: "/items", query: [{name: "ids", value: "$args.ids", separator: ","}])
  literal: Boolean @rest(upstream: "store", path: "/v1/a%2Fb/items:all/", query: [{name: "filter[kind]", value: "book"}])
  byId(id: ID): Boolean @rest(upstream: "store", path: "/items/{$args.id}/detail")
}`

func TestRequestTargets(t *testing.T) {
	s := overREST(t)
	s.Handle("*", harness.JSON(`true`))
	g := s.start(targetSchema)
	for field, want := range map[string]string{
		`search(a: 1)`:             "/search?a=1",
		`search(b: null)`:          "/search",
		`search(a: 0, b: "")`:      "/search?a=0&b=",
		`search(c: false, d: NEW)`: "/search?c=false&d=NEW",
		`search(b: "x&a=1#é")`:     "/search?b=x%26a%3D1%23%C3%A9",
		`repeat(ids: ["1", "2"])`:  "/items?id=1&id=2",
		`comma(ids: ["1", "a,b"])`: "/items?ids=1,a%2Cb",
		`literal`:                  "/v1/a%2Fb/items:all/?filter[kind]=book",
		`byId(id: "../a b?c#d")`:   "/items/..%2Fa%20b%3Fc%23d/detail",
		`byId(id: "%2e%2e")`:       "/items/%252e%252e/detail",
		`byId(id: "1\r\n2")`:       "/items/1%0D%0A2/detail",
	} {
		t.Run(field, func(t *testing.T) {
			g.Query(t, "{ f: "+field+" }").Want(`{"f":true}`)
			wantEqual(t, "the target", s.TakeCalls(t, 1)[0].Target, want)
		})
	}
}

func TestAPathValueCannotLeaveItsSegment(t *testing.T) {
	s := overREST(t)
	g := s.start(targetSchema)
	for _, id := range []string{`""`, `"."`, `".."`, `null`} {
		g.Query(t, `{ byId(id: `+id+`) }`).Want(`{"byId":null}`, `{"category":"INVALID_ARGUMENT","retryable":false}`)
	}
	s.TakeCalls(t, 0)
}

func TestThePathOfTheBaseURL(t *testing.T) {
	s := overREST(t)
	s.Handle("*", harness.JSON(`true`))
	root := s.URL
	for base, want := range map[string]string{
		"/":                 "/search?a=1",
		"/api/v2":           "/api/v2/search?a=1",
		"/api/a%2Fb/":       "/api/a%2Fb/search?a=1",
		"/api?version=2027": "/api/search?a=1&version=2027",
	} {
		s.URL = root + base
		s.start(targetSchema).Query(t, `{ search(a: 1) }`).Want(`{"search":true}`)
		got, err := url.Parse(s.TakeCalls(t, 1)[0].Target)
		if err != nil {
			t.Fatal(err)
		}
		wantEqual(t, "the target under "+base, got.EscapedPath()+"?"+got.Query().Encode(), want)
	}
}

func TestABodyKeepsNullApartFromAbsent(t *testing.T) {
	s := overREST(t)
	s.Handle("*", harness.JSON(`true`))
	g := s.start(`
		scalar JSON
		input Patch { name: String  note: String  size: Int = 3  extra: JSON }
		type Query { item: ID @read(Get) }
		type Mutation {
		  whole(patch: Patch): Boolean @rest(upstream: "store", method: PATCH, path: "/", body: "$args.patch")
		  parts(a: Int, b: Int): Boolean @rest(upstream: "store", method: PATCH, path: "/", body: {a: "$args.a", in: {b: "$args.b"}, fixed: [true]})
		}`)
	for field, want := range map[string]string{
		`whole(patch: {name: null})`:                         `{"name":null,"size":3}`,
		`whole(patch: {name: "\"é\n", extra: {a_b: [1.5]}})`: `{"name":"\"é\n","size":3,"extra":{"a_b":[1.5]}}`,
		`parts(a: null)`:                                     `{"a":null,"in":{},"fixed":[true]}`,
		`parts(b: 0)`:                                        `{"in":{"b":0},"fixed":[true]}`,
	} {
		g.Query(t, "mutation { f: "+field+" }").Want(`{"f":true}`)
		call := s.TakeCalls(t, 1)[0]
		wantJSON(t, field, call.Body, want)
		wantEqual(t, "the method", call.Method, "PATCH")
		wantEqual(t, "the content type", call.Header.Get("Content-Type"), "application/json")
	}
}

func TestEvery2xxIsASuccess(t *testing.T) {
	s := overREST(t)
	g := s.start(`type Query { item: Item @read(Get)  done: Boolean! @write(Put) }  type Item { id: ID }`)
	for _, status := range []int{200, 201, 202, 204, 299} {
		t.Run(fmt.Sprint(status), func(t *testing.T) {
			s.Handle("*", harness.HTTP(status, "", ""))
			g.Query(t, `{ item { id } done }`).Want(`{"item":null,"done":true}`)
			s.TakeCalls(t, 2)
		})
	}
	s.Handle("*", harness.HTTP(201, "application/json", `{"id":"1"}`))
	g.Query(t, readItem).Want(`{"item":{"id":"1"}}`)
}

func TestJSONIsReadWhateverItIsCalled(t *testing.T) {
	s := overREST(t)
	g := s.start(itemSchema)
	replies := []harness.Reply{gzipped(t, harness.JSON(`{"id":"1"}`)), harness.JSON("\uFEFF {\"id\":\"1\"}\r\n")}
	for _, contentType := range []string{"application/vnd.api+json", "*", "", "text/plain; charset=utf-8"} {
		replies = append(replies, harness.HTTP(200, contentType, `{"id":"1"}`))
	}
	for _, reply := range replies {
		s.on("Get", reply)
		g.Query(t, readItem).Want(`{"item":{"id":"1"}}`)
	}
}

func TestValuesPassWithoutLoss(t *testing.T) {
	s := overREST(t)
	const raw = `{"snake_key":[12345678901234567890123,null,{"a":"\u00e9\ud83d\ude00\n"}]}`
	s.on("Get", harness.JSON(`{"id":18446744073709551616,"price":0.1234567890123456789,"count":3.0,"raw":`+raw+`}`))
	s.start(`scalar JSON  type Query { item: Item @read(Get) }  type Item { id: ID  price: Float  count: Int  raw: JSON }`).
		Query(t, `{ item { id price count raw } }`).
		Want(`{"item":{"id":"18446744073709551616","price":0.1234567890123456789,"count":3,"raw":` + raw + `}}`)
}

func TestTheResponseIsAlwaysUTF8(t *testing.T) {
	s := overREST(t)
	s.on("Get", harness.JSON("{\"id\":\"caf\xe9\"}"))
	if body := s.start(itemSchema).Query(t, readItem).Body; !utf8.ValidString(body) {
		t.Errorf("the response is not UTF-8: %q", body)
	}
}

func TestRedirectsAreNotFollowed(t *testing.T) {
	s := overREST(t)
	elsewhere := harness.NewREST(t)
	s.on("Get", harness.HTTP(302, "", "").With("Location", elsewhere.URL))
	s.start(itemSchema).Query(t, readItem).Want(`{"item":null}`, `{"code":"INTERNAL"}`)
	elsewhere.TakeCalls(t, 0)
}
