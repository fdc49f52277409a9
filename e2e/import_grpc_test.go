package e2e_test

import (
	"testing"

	"github.com/breakwater-graphql/breakwater/e2e/harness"
)

func awkwardProtos() harness.Protos {
	return harness.Protos{
		"other.proto": `syntax = "proto3"; package other.v1;
			message Thing { string label = 1; }
			service Unrelated { rpc Ping(Thing) returns (Thing); }`,
		"yard.proto": `syntax = "proto3"; package yard.v1;
import "other.proto";
import "google/protobuf/any.proto";
import "google/protobuf/duration.proto";
import "google/protobuf/empty.proto";
import "google/protobuf/field_mask.proto";
import "google/protobuf/struct.proto";
import "google/protobuf/timestamp.proto";
import "google/protobuf/wrappers.proto";
service Yard {
  // Sends a thing back, with """ and \ in
  // its comment.
  rpc Echo(Thing) returns (Thing) { option idempotency_level = NO_SIDE_EFFECTS; }
  rpc GetOrCreate(Thing) returns (Thing) { option deprecated = true; }
  rpc Getaway(google.protobuf.Empty) returns (google.protobuf.Empty);
  rpc GetTime(google.protobuf.StringValue) returns (google.protobuf.Timestamp);
  rpc Watch(Thing) returns (stream Thing);
  rpc Rebuild(Thing) returns (stream Thing);
  rpc Chat(stream Thing) returns (stream Thing);
}
service Dock { rpc GetTime(Query) returns (Query); }
message Query { string text = 1; }
message Nothing {}
message Thing {
  int64 big = 1; // Trails.
  uint64 ID = 2;
  uint32 wide = 3;
  bytes raw_data = 4;
  string __hidden = 5;
  string odd = 6 [json_name = "odd-name", deprecated = true];
  repeated Thing children = 7;
  other.v1.Thing other = 8;
  map<string, int64> counts = 9;
  oneof choice { Nothing none = 10; string some = 11; }
  Color color = 12;
  Truth truth = 13;
  Size size = 14;
  google.protobuf.Duration wait = 15;
  google.protobuf.FieldMask mask = 16;
  google.protobuf.Struct extra = 17;
  google.protobuf.Int64Value maybe = 18;
  google.protobuf.Any any = 19;
}
enum Color { COLOR_UNSPECIFIED = 0; COLOR_RED = 1; }
enum Truth { null = 0; true = 1; }
enum Size { SIZE_UNKNOWN = 0; SIZE_2X = 1; }`,
	}
}

func TestImportedGRPCValuesPassBothWays(t *testing.T) {
	t.Parallel()
	service, f := harness.NewGRPC(t, awkwardProtos()), newImportFolder(t)
	service.Handle("*", harness.Func(func(call harness.Call) harness.Reply { return harness.JSON(call.Body) }))
	service.Handle("/yard.v1.Yard/GetTime", harness.JSON(`"2030-01-31T12:00:00Z"`))
	f.add(service.URL, "yard")
	gateway := f.serve()

	gateway.Query(t, `{ echo(big: -9007199254740993, ID: "18446744073709551615", wide: 4294967295, rawData: "AQI=",
		Hidden: "h", odd: "o", children: [{some: "s"}], other: {label: "l"}, counts: {a: "9007199254740993"}, none: {},
		color: RED, truth: "true", size: SIZE_2X, wait: "1.500s", mask: "rawData", extra: {k: [1]}, maybe: "0") {
		big ID wide rawData Hidden odd children { some none } other { label __typename } counts none some
		color truth size wait mask extra maybe any __typename
	} }`).Want(`{"echo": {"big": "-9007199254740993", "ID": "18446744073709551615", "wide": 4294967295, "rawData": "AQI=",
		"Hidden": "h", "odd": "o", "children": [{"some": "s", "none": null}], "other": {"label": "l", "__typename": "OtherThing"},
		"counts": {"a": "9007199254740993"}, "none": {}, "some": null, "color": "RED", "truth": "true", "size": "SIZE_2X",
		"wait": "1.500s", "mask": "rawData", "extra": {"k": [1]}, "maybe": "0", "any": null, "__typename": "YardThing"}}`)
	wantJSONBody(t, service.TakeCalls(t, 1)[0], `{"big": "-9007199254740993", "ID": "18446744073709551615", "wide": 4294967295,
		"rawData": "AQI=", "Hidden": "h", "odd-name": "o", "children": [{"some": "s"}], "other": {"label": "l"},
		"counts": {"a": "9007199254740993"}, "none": {}, "color": "COLOR_RED", "truth": "true", "size": "SIZE_2X",
		"wait": "1.500s", "mask": "rawData", "extra": {"k": [1]}, "maybe": "0"}`)

	gateway.Query(t, `{ yardGetTime(value: "now") }`).Want(`{"yardGetTime": "2030-01-31T12:00:00Z"}`)
	wantJSONBody(t, service.TakeCalls(t, 1)[0], `"now"`)
	gateway.Query(t, `{ dockGetTime(text: "t") { text } }`).Want(`{"dockGetTime": {"text": "t"}}`)
	gateway.Query(t, `mutation { getaway getOrCreate { color } }`).Want(`{"getaway": true, "getOrCreate": {"color": "UNSPECIFIED"}}`)
}

func TestImportedStreamsAreSubscriptions(t *testing.T) {
	t.Parallel()
	service, f := harness.NewGRPC(t, awkwardProtos()), newImportFolder(t)
	feeds := service.HandleFeeds("/yard.v1.Yard/Watch")
	wantContains(t, f.add(service.URL, "yard"), "1 under Subscription", "a stream of requests", "Yard/Chat", "may have effects", "Yard/Rebuild")
	wantContains(t, f.add(service.URL, "second", "--operation", "Watch", "--operation", "Rebuild"), "2 under Subscription")

	gateway := f.serve()
	for _, field := range []string{"watch", "secondWatch"} {
		watching := gateway.Socket(t, "{}").Start("1", `subscription { event: `+field+`(big: 7) { color } }`)
		feeds.Next(t).Send(harness.JSON(`{"color": "COLOR_RED"}`))
		watching.Next().Want(`{"event": {"color": "RED"}}`)
		wantJSONBody(t, service.TakeCalls(t, 1)[0], `{"big": "7"}`)
	}
}

func TestImportFromProtoFilesKeepsComments(t *testing.T) {
	t.Parallel()
	protos, sources, f := awkwardProtos(), newImportFolder(t), newImportFolder(t)
	service := harness.NewGRPC(t, protos, harness.WithoutReflection())
	service.Handle("*", harness.JSON(`{"big": "1"}`))
	sources.save("deps/other.proto", protos["other.proto"])
	report := f.add(service.URL, "yard", "--proto", sources.save("yard.proto", protos["yard.proto"]), "-I", sources.path+"/deps")
	wantContains(t, report, "other.v1.Unrelated/Ping", "no --proto file defines it")
	wantContains(t, f.read("yard.graphql"), "\"Trails.\"\n  big: Int64", "odd: String @deprecated", "): YardThing @deprecated")

	gateway := f.serve()
	gateway.Query(t, `{ echo { big } }`).Want(`{"echo": {"big": "1"}}`)
	wantContains(t, gateway.Query(t, `{ __type(name: "Query") { fields { description } } }`).Body,
		`"Sends a thing back, with \"\"\" and \\ in\nits comment."`)
}
