package e2e_test

import (
	"encoding/json"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/breakwater-graphql/breakwater/e2e/harness"
)

var storeProtos = harness.Protos{"store.proto": `
syntax = "proto3";
package store;
import "google/protobuf/field_mask.proto";
import "google/rpc/status.proto";

service Store {
  rpc Get(Request) returns (Item);
  rpc Other(Request) returns (Item);
  rpc Put(Request) returns (Item);
  rpc List(Request) returns (Items);
  rpc Batch(Request) returns (Items);
}
message Request {
  optional string id = 1;
  repeated string ids = 2;
  repeated int32 numbers = 3;
  optional int64 big = 4;
  Input input = 5;
  optional string note = 6;
  repeated Key keys = 7;
  optional string page = 8;
  Item item = 9;
  google.protobuf.FieldMask mask = 10;
}
message Key { string region = 1; string id = 2; }
message Input { repeated Line lines = 1; }
message Line { int32 unit_count = 1; }
message Item {
  string id = 1;
  optional string name = 2;
  optional string owner_id = 3;
  repeated string tag_ids = 4;
  optional int32 number = 5;
  string region = 6;
  int64 big = 7;
  Address address = 8;
  string kind = 9;
  google.rpc.Status error = 10;
  oneof payment { Card card = 11; Cash cash = 12; }
}
message Address { string city = 1; string postCode = 2; optional string line_1 = 3; }
message Card { string brand = 1; }
message Cash {}
message Items {
  repeated Item items = 1;
  map<string, Item> by_id = 2;
  repeated Item errors = 3;
  map<string, google.rpc.Status> failed = 4;
  string next_page_token = 5;
  bool has_more = 6;
  int32 next_page = 7;
}`}

// oneAttempt is an upstream's config for tests that are not about retrying.
const oneAttempt = "policy: {retry: {attempts: 1}}"

// service is the upstream "store", over one protocol or the other, so that one
// test can hold both to the same behaviour.
type service struct {
	*harness.Upstream
	t    *testing.T
	grpc bool
}

func newService(t *testing.T, grpc bool, options ...harness.Option) *service {
	t.Helper()
	if grpc {
		return &service{harness.NewGRPC(t, storeProtos, options...), t, true}
	}
	return &service{harness.NewREST(t, options...), t, false}
}

func overREST(t *testing.T) *service {
	t.Helper()
	t.Parallel()
	return newService(t, false)
}

func overGRPC(t *testing.T) *service {
	t.Helper()
	t.Parallel()
	return newService(t, true)
}

func overBoth(t *testing.T, test func(*testing.T, *service)) {
	t.Helper()
	t.Parallel()
	t.Run("REST", func(t *testing.T) { test(t, overREST(t)) })
	t.Run("gRPC", func(t *testing.T) { test(t, overGRPC(t)) })
}

// on sets the handlers of a method of Store, which over REST is at /Method.
func (s *service) on(method string, handlers ...harness.Handler) {
	if s.grpc {
		method = "store.Store/" + method
	}
	s.Handle("/"+method, handlers...)
}

var shorthand = regexp.MustCompile(`@(read|write)\((\w+)(, \{)?`)

// project gives the upstream the config keys, each written on one line. In
// schema, @read(Method, {request}, …) and @write(…) stand for @grpc, or for
// @rest with a GET and a query, or a POST and a body.
func (s *service) project(schema string, keys ...string) harness.Project {
	schema = shorthand.ReplaceAllStringFunc(schema, func(match string) string {
		parts := shorthand.FindStringSubmatch(match)
		directive, request := `@rest(upstream: "store", path: "/%s"`, ", query: {"
		if s.grpc {
			directive, request = `@grpc(upstream: "store", method: "store.Store/%s"`, ", request: {"
		} else if parts[1] == "write" {
			directive, request = directive+", method: POST", ", body: {"
		}
		if parts[3] == "" {
			request = ""
		}
		return fmt.Sprintf(directive, parts[2]) + request
	})
	keys = append(keys, "url: "+s.URL)
	if s.grpc {
		keys = append(keys, "protos: [store.proto]")
	}
	return harness.Project{
		Config: "upstreams:\n  store:\n    " + strings.Join(keys, "\n    ") + "\n",
		Schema: schema,
		Files:  map[string]string{"store.proto": storeProtos["store.proto"]},
	}
}

func (s *service) start(schema string, keys ...string) *harness.Gateway {
	s.t.Helper()
	return harness.Start(s.t, s.project(schema, keys...))
}

// sent returns the values of one member of a request, wherever it travelled.
func sent(call harness.Call, name string) []string {
	if call.Body == "" {
		target, _ := url.Parse(call.Target)
		return target.Query()[name]
	}
	var members map[string]json.RawMessage
	_ = json.Unmarshal([]byte(call.Body), &members) // Any other body has no members.
	var list []json.RawMessage
	if member, ok := members[name]; ok && json.Unmarshal(member, &list) != nil {
		list = append(list, member)
	}
	var values []string
	for _, value := range list {
		values = append(values, strings.Trim(string(value), `"`))
	}
	return values
}

// wantSent checks the values of a member across calls, in any order.
func wantSent(t *testing.T, calls []harness.Call, name string, want ...string) {
	t.Helper()
	var got []string
	for _, call := range calls {
		got = append(got, sent(call, name)...)
	}
	slices.Sort(got)
	if slices.Sort(want); !slices.Equal(got, want) {
		t.Errorf("the upstream got %s = %q, want %q", name, got, want)
	}
}

// byID answers a call by the id in its request.
func byID(replies map[string]harness.Reply) harness.Func {
	return func(call harness.Call) harness.Reply { return replies[strings.Join(sent(call, "id"), ",")] }
}

func wantEqual[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s = %#v, want %#v", what, got, want)
	}
}

func wantJSON(t *testing.T, what, got, want string) {
	t.Helper()
	if !harness.EqualJSON(t, got, want) {
		t.Errorf("%s = %s, want %s", what, got, want)
	}
}

func wantContains(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("want %q in:\n%s", part, text)
		}
	}
}

func wantLacks(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if strings.Contains(text, part) {
			t.Errorf("want no %q in:\n%s", part, text)
		}
	}
}

// itemSchema has one read and one write, for tests that are about failures.
const itemSchema = `
type Query { item: Item @read(Get) }
type Mutation { put: Item @write(Put, {id: "1"}) }
type Item { id: ID }`

const (
	readItem  = `{ item { id } }`
	writeItem = `mutation { put { id } }`
)
