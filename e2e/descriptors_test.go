package e2e_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/breakwater-graphql/breakwater/e2e/harness"
)

// sharedProtos is n services, in files that import the same others.
func sharedProtos(n int) harness.Protos {
	protos := harness.Protos{"shared/item.proto": `
		syntax = "proto3";
		package shared;
		import "google/protobuf/timestamp.proto";
		message Item { string id = 1; google.protobuf.Timestamp at = 2; }`}
	for i := range n {
		protos[fmt.Sprintf("s%d.proto", i)] = fmt.Sprintf(`
			syntax = "proto3";
			package s%d;
			import "google/api/annotations.proto";
			import "shared/item.proto";
			service S { rpc Get(shared.Item) returns (shared.Item) { option (google.api.http) = {get: "/items/{id}"}; } }`, i)
	}
	return protos
}

const firstServiceSchema = `type Query { id: ID @grpc(upstream: "u", method: "s0.S/Get", select: "id") }`

func TestSourcesOfDescriptors(t *testing.T) {
	t.Parallel()
	protos := sharedProtos(1)
	for name, c := range map[string]struct {
		keys    string
		files   map[string]string
		options []harness.Option
	}{
		"proto files": {
			"protos: [s0.proto], import_paths: [my protos]",
			map[string]string{"s0.proto": protos["s0.proto"], "my protos/shared/item.proto": protos["shared/item.proto"]},
			[]harness.Option{harness.WithoutReflection()},
		},
		"descriptor set": {
			"descriptor_set: set.binpb", map[string]string{"set.binpb": protos.DescriptorSet(t)}, []harness.Option{harness.WithoutReflection()},
		},
		"reflection":         {},
		"v1alpha reflection": {options: []harness.Option{harness.WithOldReflection()}},
	} {
		t.Run(name, func(t *testing.T) {
			u := harness.NewGRPC(t, protos, c.options...)
			u.Handle("/s0.S/Get", harness.JSON(`{"id":"1"}`))
			p := harness.Project{Config: fmt.Sprintf("upstreams: {u: {url: %q, %s}}", u.URL, c.keys), Schema: firstServiceSchema, Files: c.files}
			harness.Start(t, p).Query(t, `{ id }`).Want(`{"id":"1"}`)
		})
	}
}

func TestReflectionOfManyServices(t *testing.T) {
	t.Parallel()
	const n = 25
	u := harness.NewGRPC(t, sharedProtos(n))
	u.Handle("*", harness.Func(func(call harness.Call) harness.Reply { return harness.JSON(fmt.Sprintf(`{"id":%q}`, call.Target)) }))
	harness.Start(t, harness.Project{
		Config: fmt.Sprintf("upstreams: {u: {url: %q}}", u.URL),
		Schema: "type Query {" + repeated(n, `f#: ID @grpc(upstream: "u", method: "s#.S/Get", select: "id")`) + "}",
	}).Query(t, "{"+repeated(n, "f#")+"}").Want("{" + repeated(n, `"f#":"/s#.S/Get"`) + "}")
}

func TestAReflectedUpstreamThatStartsLate(t *testing.T) {
	t.Parallel()
	u, rest := harness.NewGRPC(t, sharedProtos(1)), harness.NewREST(t)
	u.Handle("*", harness.JSON(`{"id":"1"}`))
	rest.Handle("*", harness.JSON(`true`))
	u.SetDown(true)
	g := harness.Start(t, harness.Project{
		Config: fmt.Sprintf("upstreams: {u: {url: %q}, rest: {url: %q}}", u.URL, rest.URL),
		Schema: firstServiceSchema + `
			extend type Query {
			  healthy: Boolean @rest(upstream: "rest", path: "/")
			  mistaken: ID @grpc(upstream: "u", method: "s0.S/Fetch", select: "id")
			}`,
	})
	g.Query(t, `{ id healthy }`).Want(`{"id":null,"healthy":true}`, `{"code":"UNAVAILABLE","upstream":"u","retryable":true}`)
	wantEqual(t, "/readyz", g.Do(t, "GET", "/readyz", nil, "").Status, 200)

	u.SetDown(false)
	harness.Await(t, "the descriptors", func() bool { return len(g.Query(t, `{ id }`).Errors) == 0 })
	g.Query(t, `{ id healthy mistaken }`).Want(`{"id":"1","healthy":true,"mistaken":null}`, `{"category":"INTERNAL","retryable":false}`)
	harness.Await(t, "the mistake in the log", func() bool { return strings.Contains(g.Log(), "Fetch") })
}

func TestDescriptorsThatChangeAfterAReconnect(t *testing.T) {
	t.Parallel()
	u := harness.NewGRPC(t, sharedProtos(1))
	u.Handle("*", harness.JSON(`{"id":"1"}`))
	g := harness.Start(t, harness.Project{Config: fmt.Sprintf("upstreams: {u: {url: %q}}", u.URL), Schema: firstServiceSchema})
	g.Query(t, `{ id }`).Want(`{"id":"1"}`)

	renumbered := sharedProtos(1)
	renumbered["shared/item.proto"] = strings.Replace(renumbered["shared/item.proto"], "id = 1", "id = 7", 1)
	u.Redeploy(renumbered)
	u.Handle("*", harness.JSON(`{"id":"2"}`))
	harness.Await(t, "the new descriptors", func() bool { return string(g.Query(t, `{ id }`).Data) == `{"id":"2"}` })
}
