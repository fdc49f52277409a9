package shop

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"time"

	"github.com/bufbuild/protocompile"
	"google.golang.org/genproto/googleapis/rpc/errdetails"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/health"
	"google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/reflection"
	"google.golang.org/grpc/reflection/grpc_reflection_v1"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/protoadapt"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"
	"google.golang.org/protobuf/types/dynamicpb"
	"google.golang.org/protobuf/types/known/timestamppb"

	example "github.com/breakwater-graphql/breakwater/examples/shop"
)

// rpc adds the handler of a method to its service.
type rpc func(*grpc.ServiceDesc, protoreflect.MethodDescriptor)

// serveGRPC serves the service that protoFile declares, with health checks and
// reflection, until ctx ends.
func serveGRPC(ctx context.Context, listener net.Listener, protoFile string, rpcs map[protoreflect.Name]rpc) error {
	file, err := compileProto(context.WithoutCancel(ctx), protoFile)
	if err != nil {
		return err
	}
	service := file.Services().Get(0)
	description := &grpc.ServiceDesc{ServiceName: string(service.FullName())}
	for name, add := range rpcs {
		add(description, service.Methods().ByName(name))
	}
	server := grpc.NewServer()
	server.RegisterService(description, nil)
	grpc_health_v1.RegisterHealthServer(server, health.NewServer())
	if err := registerReflection(server, file); err != nil {
		return err
	}

	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	defer time.AfterFunc(stopTimeout, server.Stop).Stop()
	server.GracefulStop()
	return nil
}

func compileProto(ctx context.Context, name string) (protoreflect.FileDescriptor, error) {
	compiler := protocompile.Compiler{Resolver: protocompile.WithStandardImports(&protocompile.SourceResolver{
		Accessor: func(path string) (io.ReadCloser, error) { return example.Files.Open(path) },
	})}
	files, err := compiler.Compile(ctx, name)
	if err != nil {
		return nil, fmt.Errorf("compile %s: %w", name, err)
	}
	return files[0], nil
}

// registerReflection gives the server a registry of its own: the default one
// holds only generated code, and is shared with the gateway in the demo.
func registerReflection(server *grpc.Server, file protoreflect.FileDescriptor) error {
	files := new(protoregistry.Files)
	if err := errors.Join(
		files.RegisterFile(file),
		files.RegisterFile(timestamppb.File_google_protobuf_timestamp_proto),
		files.RegisterFile(grpc_health_v1.File_grpc_health_v1_health_proto),
		files.RegisterFile(grpc_reflection_v1.File_grpc_reflection_v1_reflection_proto),
	); err != nil {
		return fmt.Errorf("register descriptors: %w", err)
	}
	grpc_reflection_v1.RegisterServerReflectionServer(server,
		reflection.NewServerV1(reflection.ServerOptions{Services: server, DescriptorResolver: files}))
	return nil
}

// unary lets a handler use plain structs in place of generated code: they
// cross to and from protobuf by the proto3 JSON mapping.
func unary[Request, Reply any](handle func(context.Context, Request) (Reply, error)) rpc {
	return func(service *grpc.ServiceDesc, method protoreflect.MethodDescriptor) {
		handler := func(_ any, ctx context.Context, receive func(any) error, _ grpc.UnaryServerInterceptor) (any, error) {
			var request Request
			if err := readRequest(method, receive, &request); err != nil {
				return nil, err
			}
			reply, err := handle(ctx, request)
			if err != nil {
				return nil, err
			}
			return newReply(method, reply)
		}
		service.Methods = append(service.Methods, grpc.MethodDesc{MethodName: string(method.Name()), Handler: handler})
	}
}

// streaming is unary for a method that streams its replies.
func streaming[Request, Reply any](handle func(ctx context.Context, request Request, send func(Reply) error) error) rpc {
	return func(service *grpc.ServiceDesc, method protoreflect.MethodDescriptor) {
		handler := func(_ any, stream grpc.ServerStream) error {
			var request Request
			if err := readRequest(method, stream.RecvMsg, &request); err != nil {
				return err
			}
			return handle(stream.Context(), request, func(reply Reply) error {
				message, err := newReply(method, reply)
				if err != nil {
					return err
				}
				return stream.SendMsg(message)
			})
		}
		service.Streams = append(service.Streams, grpc.StreamDesc{StreamName: string(method.Name()), Handler: handler, ServerStreams: true})
	}
}

func readRequest(method protoreflect.MethodDescriptor, receive func(any) error, target any) error {
	message := dynamicpb.NewMessage(method.Input())
	if err := receive(message); err != nil {
		return err
	}
	data, err := protojson.Marshal(message)
	if err != nil {
		return err
	}
	return json.Unmarshal(data, target)
}

func newReply(method protoreflect.MethodDescriptor, source any) (*dynamicpb.Message, error) {
	data, err := json.Marshal(source)
	if err != nil {
		return nil, err
	}
	message := dynamicpb.NewMessage(method.Output())
	return message, protojson.Unmarshal(data, message)
}

// richStatus is a gRPC error whose ErrorInfo gives reason.
func richStatus(code codes.Code, reason, message string, details ...protoadapt.MessageV1) error {
	rich, err := status.New(code, message).WithDetails(append(details, &errdetails.ErrorInfo{Reason: reason, Domain: "shop"})...)
	if err != nil {
		return err
	}
	return rich.Err()
}
