package grpc

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	grpcgo "google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/metadata"
	stock "google.golang.org/grpc/reflection"
	reflection "google.golang.org/grpc/reflection/grpc_reflection_v1"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/encoding/prototext"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protodesc"
	"google.golang.org/protobuf/types/descriptorpb"

	"github.com/breakwater-graphql/breakwater/upstreams"
)

func parseFile(t *testing.T, text string) *descriptorpb.FileDescriptorProto {
	t.Helper()
	file := new(descriptorpb.FileDescriptorProto)
	must(t, prototext.Unmarshal([]byte(`syntax: "proto3" package: "test" `+text), file))
	return file
}

func typesFile(t *testing.T) *descriptorpb.FileDescriptorProto {
	return parseFile(t, `name: "types.proto" message_type {name: "Item"}`)
}

// serviceFile describes test.NAME/Get in NAME.proto.
func serviceFile(t *testing.T, name, message string, imports ...string) *descriptorpb.FileDescriptorProto {
	file := parseFile(t, fmt.Sprintf(`name: "%s.proto" service {name: %[1]q method {name: "Get" input_type: %q output_type: %[2]q}}`, name, message))
	file.Dependency = imports
	return file
}

func TestReflectLoadsServicesThatShareFiles(t *testing.T) {
	server := grpcgo.NewServer()
	set := &descriptorpb.FileDescriptorSet{File: []*descriptorpb.FileDescriptorProto{typesFile(t)}}
	var want []string
	for i := range 40 {
		name := fmt.Sprintf("S%02d", i)
		set.File = append(set.File, serviceFile(t, name, ".test.Item", "types.proto"))
		server.RegisterService(&grpcgo.ServiceDesc{ServiceName: "test." + name}, nil)
		want = append(want, "test."+name+"/Get")
	}
	files, err := protodesc.NewFiles(set)
	must(t, err)
	reflection.RegisterServerReflectionServer(server, stock.NewServerV1(stock.ServerOptions{Services: server, DescriptorResolver: files}))
	client := connect(t, Options{Address: serveOn(t, listen(t), server), MaxReplySize: 10})

	d, err := client.Reflect(t.Context(), nil)
	must(t, err)
	again, err := client.Reflect(t.Context(), nil)
	must(t, err)
	if !slices.Equal(d.MethodNames(), want) || !d.Equal(again) {
		t.Errorf("got %v, and then %v", d.MethodNames(), again.MethodNames())
	}
}

// sparseReflection speaks only v1alpha, wants a key, and sends one file at a
// time. It ends the stream when asked about a service in fatal.
func sparseReflection(t *testing.T, fatal map[string]codes.Code, services []string, files ...*descriptorpb.FileDescriptorProto) *Client {
	answer := func(request *reflection.ServerReflectionRequest) *reflection.ServerReflectionResponse {
		if request.GetListServices() != "" {
			list := new(reflection.ListServiceResponse)
			for _, name := range services {
				list.Service = append(list.Service, &reflection.ServiceResponse{Name: "test." + name})
			}
			return &reflection.ServerReflectionResponse{MessageResponse: &reflection.ServerReflectionResponse_ListServicesResponse{ListServicesResponse: list}}
		}
		for _, file := range files {
			if file.GetName() == request.GetFileByFilename() || "test."+file.GetName() == request.GetFileContainingSymbol()+".proto" {
				encoded, err := proto.Marshal(file)
				must(t, err)
				found := &reflection.FileDescriptorResponse{FileDescriptorProto: [][]byte{encoded}}
				return &reflection.ServerReflectionResponse{MessageResponse: &reflection.ServerReflectionResponse_FileDescriptorResponse{FileDescriptorResponse: found}}
			}
		}
		refusal := &reflection.ErrorResponse{ErrorCode: int32(codes.NotFound)}
		return &reflection.ServerReflectionResponse{MessageResponse: &reflection.ServerReflectionResponse_ErrorResponse{ErrorResponse: refusal}}
	}
	return connect(t, Options{Address: serve(t, echo, grpcgo.UnknownServiceHandler(func(_ any, stream grpcgo.ServerStream) error {
		if method, _ := grpcgo.MethodFromServerStream(stream); method != reflectionV1Alpha {
			return status.Error(codes.Unimplemented, "")
		}
		if len(metadata.ValueFromIncomingContext(stream.Context(), "x-key")) == 0 {
			return status.Error(codes.Unauthenticated, "")
		}
		for {
			request := new(reflection.ServerReflectionRequest)
			if err := stream.RecvMsg(request); err != nil {
				return err
			}
			if code, ok := fatal[request.GetFileContainingSymbol()]; ok {
				return status.Error(code, "")
			}
			if err := stream.SendMsg(answer(request)); err != nil {
				return err
			}
		}
	}))})
}

func keyHeader() []upstreams.Header { return []upstreams.Header{{Name: "x-key", Value: "1"}} }

func TestReflectKeepsWhatItCanRead(t *testing.T) {
	client := sparseReflection(t, map[string]codes.Code{"test.Fatal": codes.Unknown},
		[]string{"Fatal", "Undescribed", "Invalid", "Untyped", "Options", "Moved", "Standard"},
		typesFile(t),
		parseFile(t, `name: "Invalid.proto" service {name: "not a name"}`),
		serviceFile(t, "Untyped", ".test.Gone", "gone.proto"),
		serviceFile(t, "Options", ".test.Item", "validate/validate.proto", "types.proto"),
		serviceFile(t, "Moved", ".test.Item", "company/protos/types.proto"),
		serviceFile(t, "Standard", ".google.type.Date", "google/type/date.proto"),
	)
	d, err := client.Reflect(t.Context(), keyHeader())
	must(t, err)
	if want := []string{"test.Moved/Get", "test.Options/Get", "test.Standard/Get"}; !slices.Equal(d.MethodNames(), want) {
		t.Errorf("got %v, want %v", d.MethodNames(), want)
	}
	if _, err := client.Reflect(t.Context(), nil); status.Code(err) != codes.Unauthenticated {
		t.Errorf("without the key: %v", err)
	}
}

func TestReflectFailsRatherThanForgetServices(t *testing.T) {
	client := sparseReflection(t, map[string]codes.Code{"test.B": codes.Unavailable}, []string{"A", "B"},
		typesFile(t), serviceFile(t, "A", ".test.Item", "types.proto"))
	if _, err := client.Reflect(t.Context(), keyHeader()); status.Code(err) != codes.Unavailable {
		t.Errorf("got %v", err)
	}
}

func TestReflectSaysWhenItIsOff(t *testing.T) {
	_, err := connect(t, Options{Address: serve(t, echo)}).Reflect(t.Context(), nil)
	if err == nil || !strings.Contains(err.Error(), "set protos or descriptor_set") {
		t.Errorf("got %v", err)
	}
}
