package e2e_test

import (
	"testing"

	"github.com/breakwater-graphql/breakwater/e2e/harness"
)

// startRPCs serves the proto3 package t as the upstream "u".
func startRPCs(t *testing.T, definitions, schema string) (*harness.Upstream, *harness.Gateway) {
	t.Helper()
	protos := harness.Protos{"t.proto": `syntax = "proto3"; package t;` + definitions}
	u := harness.NewGRPC(t, protos, harness.WithoutReflection())
	return u, harness.Start(t, harness.Project{
		Config: "upstreams: {u: {url: '" + u.URL + "', protos: [t.proto]}}",
		Schema: schema,
		Files:  protos,
	})
}

const valueFields = `
  text: String  flag: Boolean  small: Int  ratio: Float  big: String  unsigned: ID  count: Int  blob: String
  colour: Colour  prefixed: Prefixed  maybe: Int  numbers: [Int!]  word: String  digit: Int
  at: String  took: String  mask: String  wrapped: Int  labels: JSON  struct: JSON  any: JSON`

// startEcho serves an RPC that answers with its request.
func startEcho(t *testing.T) (*harness.Upstream, *harness.Gateway) {
	t.Helper()
	t.Parallel()
	u, g := startRPCs(t, `
		import "google/protobuf/any.proto";
		import "google/protobuf/duration.proto";
		import "google/protobuf/field_mask.proto";
		import "google/protobuf/struct.proto";
		import "google/protobuf/timestamp.proto";
		import "google/protobuf/wrappers.proto";
		service S { rpc Echo(Values) returns (Values); }
		enum Colour { COLOUR_UNSPECIFIED = 0; COLOUR_RED = 1; COLOUR_MAUVE = 2; }
		message Inner { string short_name = 1; }
		message Values {
		  string text = 1; bool flag = 2; sint32 small = 3; double ratio = 4; int64 big = 5; uint64 unsigned = 6;
		  int64 count = 7; bytes blob = 8; Colour colour = 9; Colour prefixed = 10; optional int32 maybe = 11;
		  repeated int32 numbers = 12; Inner inner = 13;
		  oneof choice { string word = 14; int32 digit = 15; }
		  google.protobuf.Timestamp at = 16; google.protobuf.Duration took = 17; google.protobuf.FieldMask mask = 18;
		  google.protobuf.Int32Value wrapped = 19; map<string, string> labels = 20;
		  google.protobuf.Struct struct = 21; google.protobuf.Any any = 22;
		}`, `
		scalar JSON
		enum Colour { UNSPECIFIED RED }
		enum Prefixed { COLOUR_UNSPECIFIED COLOUR_RED }
		input InnerInput { shortName: String }
		type Inner { shortName: String }
		type Values { inner: Inner `+valueFields+` }
		type Query {
		  echo(inner: InnerInput `+valueFields+`): Values @grpc(upstream: "u", method: "t.S/Echo")
		  raw: JSON @grpc(upstream: "u", method: "t.S/Echo", select: "inner")
		}`)
	u.Handle("*", harness.Func(func(call harness.Call) harness.Reply { return harness.JSON(call.Body) }))
	return u, g
}

func TestProtobufValuesInBothDirections(t *testing.T) {
	u, g := startEcho(t)
	for _, c := range []struct{ field, literal, onTheWire, back string }{
		{"text", `"é\"\n"`, `"é\"\n"`, ""},
		{"flag", `true`, `true`, ""},
		{"small", `-5`, `-5`, ""},
		{"ratio", `0.1`, `0.1`, ""},
		{"big", `"-9223372036854775808"`, `"-9223372036854775808"`, ""},
		{"unsigned", `"18446744073709551615"`, `"18446744073709551615"`, ""},
		{"count", `42`, `"42"`, `42`},
		{"blob", `"AAH/"`, `"AAH/"`, ""},
		{"colour", `RED`, `"COLOUR_RED"`, `"RED"`},
		{"prefixed", `COLOUR_RED`, `"COLOUR_RED"`, ""},
		{"maybe", `0`, `0`, ""},
		{"numbers", `[1, 0, -1]`, `[1,0,-1]`, ""},
		{"digit", `0`, `0`, ""},
		{"at", `"2027-01-02T11:00:00.5+01:00"`, `"2027-01-02T10:00:00.500Z"`, ""},
		{"took", `"-1.5s"`, `"-1.500s"`, ""},
		{"mask", `"inner.shortName,text"`, `"inner.shortName,text"`, ""},
		{"wrapped", `0`, `0`, ""},
		{"labels", `{a_b: "c", d: ""}`, `{"a_b":"c","d":""}`, ""},
		{"struct", `{a_b: [1, null, {c: true}]}`, `{"a_b":[1,null,{"c":true}]}`, ""},
	} {
		t.Run(c.field, func(t *testing.T) {
			if c.back == "" {
				c.back = c.onTheWire
			}
			g.Query(t, "{ echo("+c.field+": "+c.literal+") { f: "+c.field+" } }").Want(`{"echo":{"f":` + c.back + `}}`)
			wantJSON(t, "the request", u.TakeCalls(t, 1)[0].Body, `{"`+c.field+`":`+c.onTheWire+`}`)
		})
	}

	const packed = `{"any":{"@type":"type.googleapis.com/t.Inner","shortName":"a"}}`
	g.Post(t, harness.Request{Query: `query($any: JSON) { echo(any: $any) { any } }`, Variables: []byte(packed)}).Want(`{"echo":` + packed + `}`)
	wantJSON(t, "the request", u.TakeCalls(t, 1)[0].Body, packed)

	u.Handle("*", harness.JSON(`{"inner":{"shortName":"a"}}`))
	g.Query(t, `{ raw }`).Want(`{"raw":{"shortName":"a"}}`)
}

func TestZeroValuesAndPresence(t *testing.T) {
	_, g := startEcho(t)
	g.Query(t, `{ echo { text flag small ratio big count blob colour prefixed numbers labels } }`).Want(`{"echo":{
		"text":"","flag":false,"small":0,"ratio":0,"big":"0","count":0,"blob":"",
		"colour":"UNSPECIFIED","prefixed":"COLOUR_UNSPECIFIED","numbers":[],"labels":{}}}`)
	g.Query(t, `{ echo { maybe word digit at wrapped any inner { shortName } } }`).Want(`{"echo":{
		"maybe":null,"word":null,"digit":null,"at":null,"wrapped":null,"any":null,"inner":null}}`)
}

func TestOnlyAnEmptyObjectSetsAMessage(t *testing.T) {
	u, g := startEcho(t)
	for arguments, want := range map[string]string{"": `{}`, "(inner: null)": `{}`, "(inner: {})": `{"inner":{}}`} {
		g.Query(t, "{ echo"+arguments+" { flag } }").Want(`{"echo":{"flag":false}}`)
		wantJSON(t, "the request for "+arguments, u.TakeCalls(t, 1)[0].Body, want)
	}
}

func TestValuesThatAFieldCannotHold(t *testing.T) {
	u, g := startEcho(t)
	u.Handle("*", harness.JSON(`{"text":"ok","count":"2147483648","colour":"COLOUR_MAUVE","prefixed":9,"ratio":"NaN"}`))
	at := func(field string) string {
		return `{"path":["echo","` + field + `"],"code":"BAD_UPSTREAM_RESPONSE","upstream":"u"}`
	}
	g.Query(t, `{ echo { text count colour prefixed ratio } }`).
		Want(`{"echo":{"text":"ok","count":null,"colour":null,"prefixed":null,"ratio":null}}`, at("count"), at("colour"), at("prefixed"), at("ratio"))
}

func TestArgumentsThatAMessageCannotHold(t *testing.T) {
	u, g := startEcho(t)
	for _, arguments := range []string{`at: "yesterday"`, `big: "9223372036854775808"`, `unsigned: "-1"`, `blob: "!"`, `word: "a", digit: 1`, `labels: [1]`} {
		g.Query(t, "{ echo("+arguments+") { flag } }").Want(`{"echo":null}`, `{"category":"INVALID_ARGUMENT","retryable":false}`)
	}
	u.TakeCalls(t, 0)
}
