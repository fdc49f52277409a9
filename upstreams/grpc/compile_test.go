package grpc

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/descriptorpb"
)

const proto3 = "syntax = \"proto3\";\n"

func TestCompileFindsEachFileOnce(t *testing.T) {
	root := writeFiles(t, map[string]string{
		"config/gateway.yaml":        "",
		"my protos/shop/types.proto": proto3 + "package shop; message Item {}",
		"my protos/shop/api.proto":   "\uFEFFsyntax = \"proto3\";\r\npackage shop;\r\nimport \"shop/types.proto\";\r\nimport \"more.proto\";\r\nservice Shop { rpc Get(Item) returns (More); }\r\n",
		"my protos/shop/more.proto":  proto3 + `package shop; import "types.proto"; message More { Item item = 1; }`,
	})
	protos, config := filepath.Join(root, "my protos"), filepath.Join(root, "config")
	must(t, os.Symlink(protos, filepath.Join(root, "link")))
	t.Chdir(config)
	for name, c := range map[string]struct{ protos, importPaths []string }{
		"under an import path":     {[]string{"shop/api.proto"}, []string{config, protos}},
		"absolute":                 {[]string{filepath.Join(protos, "shop/api.proto"), filepath.Join(protos, "shop/types.proto")}, nil},
		"above an import path":     {[]string{"../my protos/shop/api.proto"}, []string{config}},
		"by the working directory": {[]string{"../my protos/shop/api.proto", "../my protos/shop/more.proto"}, nil},
		"nested import paths":      {[]string{"my protos/shop/types.proto", "api.proto", "shop/api.proto"}, []string{root, protos, filepath.Join(protos, "shop")}},
		"through a link":           {[]string{"link/shop/types.proto", "my protos/shop/api.proto"}, []string{root}},
	} {
		t.Run(name, func(t *testing.T) {
			d := mustCompile(t, c.protos, c.importPaths...)
			if _, ok := d.Method("/shop.Shop/Get"); !ok || !slices.Equal(d.MethodNames(), []string{"shop.Shop/Get"}) {
				t.Errorf("the methods are %v", d.MethodNames())
			}
		})
	}
}

func TestCompileSuppliesStandardFiles(t *testing.T) {
	files := map[string]string{"api.proto": proto3 + `
		import "google/api/annotations.proto";
		import "google/api/client.proto";
		import "google/api/field_behavior.proto";
		import "google/protobuf/any.proto";
		import "google/rpc/status.proto";
		import "google/type/money.proto";
		message M { google.type.Money price = 1 [(google.api.field_behavior) = REQUIRED]; google.protobuf.Any any = 2; }
		service S { rpc Get(M) returns (google.rpc.Status) { option (google.api.http) = {get: "/m"}; } }`}
	mustCompile(t, []string{"api.proto"}, writeFiles(t, files))

	files["third_party/google/api/http.proto"] = proto3 + "package google.api; message HttpRule { string get = 2; }"
	files["third_party/google/protobuf/any.proto"] = proto3 + "package google.protobuf; message Any { string type_url = 1; bytes value = 2; }"
	files["third_party/google/type/money.proto"] = proto3 + "package google.type; message Money { string own = 1; }"
	root := writeFiles(t, files)
	for _, d := range []*Descriptors{
		mustCompile(t, []string{"api.proto"}, root, filepath.Join(root, "third_party")),
		mustCompile(t, []string{"third_party/google/api/http.proto", "third_party/google/protobuf/any.proto", "api.proto", "third_party/google/type/money.proto"}, root),
	} {
		if md, _ := d.Method("S/Get"); md.Input().Fields().Get(0).Message().Fields().ByName("own") == nil {
			t.Error("the user's own copy was not used")
		}
	}
}

func TestCompileReadsEditions(t *testing.T) {
	d := mustCompile(t, []string{"a.proto"}, writeFiles(t, map[string]string{"a.proto": `edition = "2023";
		import "google/protobuf/go_features.proto";
		import "google/protobuf/java_features.proto";
		option features.(pb.go).legacy_unmarshal_json_enum = true;
		option features.field_presence = IMPLICIT;
		message M { int32 n = 1; }
		service S { rpc Get(M) returns (M); }`}))
	if md, _ := d.Method("S/Get"); md.Input().Fields().Get(0).HasPresence() {
		t.Error("the file's features were lost")
	}
}

func TestCompileReportsEveryProblem(t *testing.T) {
	t.Chdir(writeFiles(t, map[string]string{
		"syntax.proto":  proto3 + "message A {\n  int32 = 1;\n}",
		"types.proto":   proto3 + "message B {\n  Nope a = 1;\n  Nor b = 2;\n}",
		"imports.proto": proto3 + "import \"gone.proto\";\nimport \"syntax.proto\";\nimport \"types.proto\";",
	}))
	d, problems := Compile(t.Context(), []string{"imports.proto", "absent.proto"}, nil)
	var got []string
	for _, p := range problems {
		got = append(got, filepath.Base(p.At.String()))
	}
	slices.Sort(got)
	if want := []string{"absent.proto", "imports.proto:2:8", "syntax.proto:3:9", "types.proto:3:3", "types.proto:4:3"}; d != nil || !slices.Equal(got, want) {
		t.Errorf("got %v, want %v:\n%v", got, want, problems)
	}
}

func TestCompileReportsAnImportCycle(t *testing.T) {
	root := writeFiles(t, map[string]string{"a.proto": proto3 + `import "b.proto";`, "b.proto": proto3 + `import "a.proto";`})
	if _, problems := Compile(t.Context(), []string{"a.proto"}, []string{root}); !strings.Contains(problems.Error(), "cycle") {
		t.Errorf("got %v", problems)
	}
}

func TestEqual(t *testing.T) {
	root := writeFiles(t, map[string]string{"echo.proto": echoProto})
	before := mustCompile(t, []string{"echo.proto"}, root)
	if !before.Equal(mustCompile(t, []string{"echo.proto"}, root)) || before.Equal(nil) {
		t.Error("the same files must be equal, and nil must not")
	}
	must(t, os.WriteFile(filepath.Join(root, "echo.proto"), []byte(strings.Replace(echoProto, "string", "bytes", 1)), 0o600))
	if before.Equal(mustCompile(t, []string{"echo.proto"}, root)) {
		t.Error("a changed field went unnoticed")
	}
}

func TestReadDescriptorSet(t *testing.T) {
	read := func(files ...*descriptorpb.FileDescriptorProto) (*Descriptors, error) {
		encoded, err := proto.Marshal(&descriptorpb.FileDescriptorSet{File: files})
		must(t, err)
		return ReadDescriptorSet(filepath.Join(writeFiles(t, map[string]string{"set": string(encoded)}), "set"))
	}
	api := serviceFile(t, "A", ".google.rpc.Status", "google/rpc/status.proto", "types.proto")
	d, err := read(api, typesFile(t))
	must(t, err)
	if _, ok := d.Method("test.A/Get"); !ok {
		t.Errorf("the methods are %v", d.MethodNames())
	}
	if _, err := read(api); err == nil || !strings.Contains(err.Error(), "lacks types.proto") {
		t.Errorf("got %v", err)
	}
	source := filepath.Join(writeFiles(t, map[string]string{"echo.proto": echoProto}), "echo.proto")
	if _, err := ReadDescriptorSet(source); err == nil || !strings.Contains(err.Error(), "not a descriptor set") {
		t.Errorf("got %v", err)
	}
}

// BenchmarkMethods builds every method of an API of 150 methods, 900 messages
// and 5,400 fields.
func BenchmarkMethods(b *testing.B) {
	var messages, methods strings.Builder
	for i := range 900 {
		fmt.Fprintf(&messages, "message M%d { string a_b = 1; int64 c_d = 2; bool e = 3; repeated string f = 4; M%d g = 5; M%d h = 6; }\n", i, (i+1)%900, i*7%900)
		if i%6 == 0 {
			fmt.Fprintf(&methods, "rpc Get%d(M%d) returns (M%d);\n", i, i, i+1)
		}
	}
	root := writeFiles(b, map[string]string{"api.proto": proto3 + messages.String() + "service S {" + methods.String() + "}"})
	client := connect(b, Options{Address: serve(b, echo)})
	for b.Loop() {
		b.StopTimer()
		d := mustCompile(b, []string{"api.proto"}, root)
		b.StartTimer()
		for _, md := range d.methods {
			client.Method(d, md)
		}
	}
}
