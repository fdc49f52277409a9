package config_test

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/breakwater-graphql/breakwater/errmap"
	"github.com/breakwater-graphql/breakwater/internal/config"
	"github.com/breakwater-graphql/breakwater/internal/problem"
	"github.com/breakwater-graphql/breakwater/policy"
)

const secret = "hunter2"

func lookupEnv(name string) (string, bool) {
	value, ok := map[string]string{
		"SECRET": secret, "SECRET_LINE": secret + "\n", "EMPTY": "", "TIMEOUT": "750ms", "THREE": "3",
		"YAML": "a, b: [c] # ${SECRET}",
	}[name]
	return value, ok
}

// load reads text as the gateway.yaml of a folder with an awkward name, which
// also holds schema.graphql and the given files (name, content, name, …).
func load(t *testing.T, text string, files ...string) (*config.Config, problem.List) {
	t.Helper()
	folder := filepath.Join(t.TempDir(), "my [shop]")
	files = append(files, "gateway.yaml", text, "schema.graphql", "")
	for i := 0; i < len(files); i += 2 {
		name := filepath.Join(folder, files[i])
		if err := os.MkdirAll(filepath.Dir(name), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(name, []byte(files[i+1]), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return config.Load(filepath.Join(folder, "gateway.yaml"), lookupEnv)
}

func mustLoad(t *testing.T, text string, files ...string) *config.Config {
	t.Helper()
	c, problems := load(t, text, files...)
	if len(problems) > 0 {
		t.Fatal(problems)
	}
	return c
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s = %+v, want %+v", what, got, want)
	}
}

func TestDefaults(t *testing.T) {
	c := mustLoad(t, "schema: schema.graphql\npolicy:\n")
	equal(t, "listen", c.Listen, "127.0.0.1:4000")
	equal(t, "admin", c.Admin, "")
	equal(t, "policy", c.Policy, policy.Defaults())
	equal(t, "request timeout", c.Limits.RequestTimeout, 10*time.Second)
	equal(t, "body size", c.Limits.BodySize, 1<<20)
	equal(t, "reply size", c.Limits.ReplySize, 16<<20)
	equal(t, "shutdown", c.Shutdown, config.Shutdown{DrainDelay: 5 * time.Second, Timeout: 15 * time.Second})
}

func TestEveryKey(t *testing.T) {
	c := mustLoad(t, `
listen: :8080
admin: "[::1]:4001"
schema: [types/*.graphql, schema.graphql, types/a.graphql]
upstreams:
  inventory:
    url: grpc://127.0.0.1:9001/
    protos: [shop/inventory.proto]
    import_paths: protos
  customers: {url: "grpcs://customers.internal", descriptor_set: set.binpb}
  orders:
    url: https://orders.internal/api/v2
    headers:
      forward: [Authorization, authorization, X-Tenant]
      set: {X-Api-Key: "${SECRET}", Host: orders, x-version: 1.10}
    errors: {messages: trust, metadata: [sku]}
    policy: {timeout: 800ms, retry: {max_delay: 1s}}
policy: {retry: {attempts: 5}}
limits: {request_timeout: 1m, body_size: 512KiB, reply_size: 4MB}
shutdown: {drain_delay: 0}
graphiql: {query: first.graphql}
`, "types/b.graphql", "", "types/a.graphql", "", "protos/shop/inventory.proto", "", "set.binpb", "", "first.graphql", "")
	in := func(name string) string { return filepath.Join(filepath.Dir(c.File), name) }

	equal(t, "schema", c.Schema, []string{in("schema.graphql"), in("types/a.graphql"), in("types/b.graphql")})
	equal(t, "request timeout", c.Limits.RequestTimeout, time.Minute)
	equal(t, "body size", c.Limits.BodySize, 512<<10)
	equal(t, "reply size", c.Limits.ReplySize, 4_000_000)
	equal(t, "shutdown", c.Shutdown, config.Shutdown{Timeout: 15 * time.Second})
	equal(t, "graphiql.query", c.GraphiQL.Query, in("first.graphql"))

	inventory, customers, orders := c.Upstreams["inventory"], c.Upstreams["customers"], c.Upstreams["orders"]
	equal(t, "protos", inventory.Protos, []string{"shop/inventory.proto"})
	equal(t, "import paths", inventory.ImportPaths, []string{in("protos"), in(".")})
	equal(t, "descriptor set", customers.DescriptorSet, in("set.binpb"))
	equal(t, "gRPC", []bool{inventory.IsGRPC(), customers.IsGRPC(), orders.IsGRPC()}, []bool{true, true, false})
	equal(t, "TLS", []bool{inventory.TLSConfig() != nil, customers.TLSConfig() != nil, orders.TLSConfig() != nil}, []bool{false, true, true})
	equal(t, "name", orders.Name, "orders")
	equal(t, "url", orders.URL.String(), "https://orders.internal/api/v2")
	equal(t, "headers", orders.Headers, config.Headers{
		Forward: []string{"authorization", "x-tenant"},
		Set:     map[string]string{"x-api-key": secret, "host": "orders", "x-version": "1.10"},
	})
	equal(t, "errors", orders.Errors, config.Errors{Messages: errmap.MessagesTrust, Metadata: []string{"sku"}})
	equal(t, "inherited policy", inventory.Policy, c.Policy)
	equal(t, "own timeout", orders.Policy.Timeout, 800*time.Millisecond)
	equal(t, "own delay", orders.Policy.Retry.MaxDelay, time.Second)
	equal(t, "inherited attempts", orders.Policy.Retry.Attempts, 5)

	equal(t, "upstream's place", orders.At, problem.Position{File: c.File, Line: 11, Column: 3})
	equal(t, "place of a key", c.Position("upstreams", "orders", "url"), problem.Position{File: c.File, Line: 12, Column: 5})
	equal(t, "place of an absent key", c.Position("upstreams", "orders", "tls", "ca"), orders.At)
	equal(t, "place with no parent", c.Position("nothing"), problem.Position{File: c.File})
}

func TestVariables(t *testing.T) {
	for written, want := range map[string]string{
		"Bearer ${SECRET}":    "Bearer " + secret,
		"${THREE}${THREE}":    "33",
		"${UNSET:-http://a}":  "http://a",
		"${EMPTY:-fallback}":  "fallback",
		"${THREE:-fallback}":  "3",
		"${UNSET:-}${EMPTY}":  "",
		"${UNSET:-a$b$}":      "a$b$",
		"$${SECRET} $$ $5 a$": "${SECRET} $ $5 a$",
		"${YAML}":             "a, b: [c] # ${SECRET}",
	} {
		c := mustLoad(t, fmt.Sprintf("schema: schema.graphql\nupstreams: {a: {url: 'http://a', headers: {set: {x: %q}}}}", written))
		equal(t, written, c.Upstreams["a"].Headers.Set["x"], want)
	}
	c := mustLoad(t, "schema: schema.graphql\npolicy:\n  timeout: ${TIMEOUT}\n  retry:\n    attempts: 1${THREE}")
	equal(t, "duration", c.Policy.Timeout, 750*time.Millisecond)
	equal(t, "number", c.Policy.Retry.Attempts, 13)
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	const text = `---
x-slow: &slow {timeout: 9s, retry: {attempts: 1}}
x-base: &base
  url: http://base
  policy: *slow
x-other: &other {url: "http://other", errors: {messages: hide}}
schema: schema.graphql
upstreams:
  a:
    url: http://a
    <<: *base
  b: {<<: [*base, *other]}
  c: &c {url: "http://c", <<: *c}
---
`
	c := mustLoad(t, "\uFEFF"+strings.ReplaceAll(text, "\n", "\r\n"))
	a, b := c.Upstreams["a"], c.Upstreams["b"]
	equal(t, "own key", a.URL.Host, "a")
	equal(t, "merged key", a.Policy.Timeout, 9*time.Second)
	equal(t, "first merge", b.URL.Host, "base")
	equal(t, "second merge", b.Errors.Messages, errmap.MessagesHide)
	equal(t, "line", b.At.Line, 12)
}

func TestProblems(t *testing.T) {
	upstream := func(keys string) string { return "upstreams: {a: {" + keys + "}}" }
	rest := func(keys string) string { return upstream("url: 'http://a', " + keys) }
	grpc := func(keys string) string { return upstream("url: 'grpc://a:1', " + keys) }
	for text, want := range map[string]string{
		"listne: :1":                                   `2:1: unknown key "listne"; did you mean "listen"?`,
		"policy: {retry: {atempts: 2}}":                `2:18: unknown key "policy.retry.atempts"; did you mean "attempts"?`,
		"policy: {x-a: 1}":                             `unknown key "policy.x-a"`,
		"listen: :1\nlisten: :2":                       `3:1: key "listen" is already set on line 2`,
		"policy: {timeout: 3}":                         `2:19: policy.timeout: "3" is not a duration`,
		"policy: {timeout: 0s}":                        "use a value above zero",
		"policy: {timeout: '${SECRET}'}":               `"${SECRET}" is not a duration`,
		"policy: {timeout: [1s]}":                      "takes a single value",
		"policy: fast":                                 "policy: expected a mapping",
		"policy: {retry: {attempts: 1.5}}":             "not a whole number",
		"shutdown: {drain_delay: -1s}":                 "is negative",
		"limits: {body_size: 4M}":                      "not a size",
		"limits: {body_size: 1e30}":                    "not a size",
		"listen: 4000":                                 "write HOST:PORT",
		"listen: 'a:99999'":                            "write HOST:PORT",
		"listen: ${SECRET}":                            `"${SECRET}" is not an address`,
		"listen: ${UNSET}":                             "environment variable UNSET is not set",
		"listen: ${A":                                  "does not begin a variable",
		"listen: ${A:-${B:-x}}":                        "does not begin a variable",
		"admin: 127.0.0.1:4000":                        "same as listen",
		"graphiql: {query: nope}":                      `no file "nope"`,
		"---\nlisten: :1":                              "one YAML document",
		"upstreams: {a: }":                             "upstreams.a.url: is required",
		"upstreams: {a: 'http://a'}":                   "upstreams.a: expected a mapping",
		upstream("url: '${UNSET}'"):                    "UNSET is not set",
		upstream("url: 'localhost:1'"):                 "has no scheme",
		upstream("url: 'htp://a'"):                     `did you mean "http"?`,
		upstream("url: 'http://u:hunter2%@a'"):         "is not a URL",
		upstream("url: 'http://u:hunter2@a'"):          "holds credentials",
		upstream("url: 'http://a/#b'"):                 "has a fragment",
		upstream("url: 'grpc://a:1/b'"):                "has no path",
		upstream("url: 'grpc://a'"):                    "no usual port",
		rest("protos: [a.proto]"):                      "only for gRPC",
		rest("tls: {server_name: a}"):                  "change that to https://",
		rest("errors: {messages: trusted}"):            `did you mean "trust"?`,
		rest("headers: {forward: [Host]}"):             "under headers.set",
		rest("headers: {forward: [Connection]}"):       "single connection",
		rest("headers: {forward: ['a ${SECRET}']}"):    "check the variable",
		rest("headers: {set: {traceparent: a}}"):       "written by the gateway",
		rest("headers: {set: {':path': a}}"):           "reserved",
		rest("headers: {set: {'a b': c}}"):             "not a header name",
		rest("headers: {set: {A: b, a: c}}"):           "set twice",
		rest("headers: {set: {a: '${SECRET_LINE}'}}"):  "line break",
		rest("headers: {set: {host: 'a b'}}"):          "not a host",
		grpc("headers: {set: {grpc-timeout: 1S}}"):     "reserved",
		grpc("headers: {set: {a: hunter2é}}"):          "printable ASCII",
		grpc("headers: {forward: ['a!']}"):             "gRPC cannot carry",
		grpc("protos: [a.proto]"):                      `no file "a.proto"`,
		grpc("import_paths: [.]"):                      "no effect without protos",
		grpc("descriptor_set: nope"):                   `no file "nope"`,
		grpc("protos: gateway.yaml, import_paths: no"): `no folder "no"`,

		grpc("protos: gateway.yaml, descriptor_set: gateway.yaml"): "keep one of the two",
	} {
		c, problems := load(t, "schema: schema.graphql\n"+text)
		wantProblem(t, text, problems, want)
		if c == nil || len(c.Schema) != 1 {
			t.Errorf("%s: the rest of the config was not read", text)
		}
	}
}

func TestSchemaProblems(t *testing.T) {
	for text, want := range map[string]string{
		"":                       "schema: is required",
		"- a":                    "expected a mapping",
		"schema: nope.graphql":   `no file matches "nope.graphql"`,
		"schema: .":              "no file matches",
		"schema: '[a'":           "not a valid pattern",
		"schema: '**/*.graphql'": "** is not supported",
	} {
		_, problems := load(t, text)
		wantProblem(t, text, problems, want)
	}
}

func wantProblem(t *testing.T, text string, problems problem.List, want string) {
	t.Helper()
	if len(problems) != 1 || !strings.Contains(problems.Error(), want) || strings.Contains(problems.Error(), secret) {
		t.Errorf("%s\ngot %v\nwant one problem with %q, and no secret", text, problems, want)
	}
}

func TestAllProblemsAtOnce(t *testing.T) {
	_, problems := load(t, "listen: x\nschema: nope\nfoo: 1\npolicy: {timeout: x}\nadmin: ${A}${B}\n")
	equal(t, "number of problems", len(problems), 6)
}

func TestNotYAML(t *testing.T) {
	for text, want := range map[string]string{
		"a: 1\nb:\n\tc: 1":                    ":3: not valid YAML",
		"a: 1\nb:\n  set: {key: ${SECRET}}\n": `:3: not valid YAML: did not find expected ',' or '}'; inside {…} or […], put quotes`,
	} {
		c, problems := load(t, text)
		wantProblem(t, text, problems, want)
		equal(t, "config", c, nil)
	}
	c, problems := config.Load(filepath.Join(t.TempDir(), "nope.yaml"), lookupEnv)
	wantProblem(t, "no file", problems, "nope.yaml: cannot read the config")
	equal(t, "config", c, nil)
}
