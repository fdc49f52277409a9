package harness

import (
	"maps"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/bufbuild/protocompile"
	_ "google.golang.org/genproto/googleapis/api/annotations" // For protos that import google/api.
	_ "google.golang.org/genproto/googleapis/rpc/errdetails"  // For replies that hold a status.
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/reflection"
	reflectionv1 "google.golang.org/grpc/reflection/grpc_reflection_v1"
	reflectionv1alpha "google.golang.org/grpc/reflection/grpc_reflection_v1alpha"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protodesc"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"
	"google.golang.org/protobuf/types/descriptorpb"
	"google.golang.org/protobuf/types/dynamicpb"
)

// Protos is the text of .proto files, by their names.
type Protos map[string]string

// DescriptorSet returns what protoc --include_imports -o would write.
func (p Protos) DescriptorSet(t testing.TB) string {
	t.Helper()
	encoded, err := proto.Marshal(p.compile(t))
	must(t, err)
	return string(encoded)
}

func (p Protos) compile(t testing.TB) *descriptorpb.FileDescriptorSet {
	t.Helper()
	compiler := protocompile.Compiler{Resolver: protocompile.WithStandardImports(protocompile.CompositeResolver{
		&protocompile.SourceResolver{Accessor: protocompile.SourceAccessorFromMap(p)},
		protocompile.ResolverFunc(func(name string) (protocompile.SearchResult, error) {
			file, err := protoregistry.GlobalFiles.FindFileByPath(name)
			return protocompile.SearchResult{Desc: file}, err
		}),
	})}
	files, err := compiler.Compile(t.Context(), slices.Sorted(maps.Keys(p))...)
	must(t, err)

	set, seen := &descriptorpb.FileDescriptorSet{}, map[string]bool{}
	var add func(protoreflect.FileDescriptor)
	add = func(file protoreflect.FileDescriptor) {
		if seen[file.Path()] {
			return
		}
		seen[file.Path()] = true
		for i := range file.Imports().Len() {
			add(file.Imports().Get(i))
		}
		set.File = append(set.File, protodesc.ToFileDescriptorProto(file))
	}
	for _, file := range files {
		add(file)
	}
	return set
}

// NewGRPC starts a gRPC server, with reflection, for the services in protos.
func NewGRPC(t testing.TB, protos Protos, given ...Option) *Upstream {
	t.Helper()
	u, o := newUpstream(t, "grpc", given)
	u.Redeploy(protos)
	services := grpcServices{u}

	settings := []grpc.ServerOption{grpc.UnknownServiceHandler(services.serve), grpc.WaitForHandlers(true)}
	if o.tls != nil {
		settings = append(settings, grpc.Creds(credentials.NewTLS(o.tls)))
	}
	server := grpc.NewServer(settings...)
	switch described := (reflection.ServerOptions{Services: services, DescriptorResolver: services}); {
	case o.oldReflection:
		reflectionv1alpha.RegisterServerReflectionServer(server, reflection.NewServer(described))
	case !o.noReflection:
		reflectionv1.RegisterServerReflectionServer(server, reflection.NewServerV1(described))
	}
	go server.Serve(u.listener) //nolint:errcheck // It fails only when the test ends.
	t.Cleanup(server.Stop)
	return u
}

// Redeploy gives a gRPC server other protos, and drops its connections.
func (u *Upstream) Redeploy(protos Protos) {
	u.t.Helper()
	files, err := protodesc.NewFiles(protos.compile(u.t))
	must(u.t, err)
	u.files.Store(files)
	u.listener.cut()
}

// grpcServices serves whatever an upstream's files describe.
type grpcServices struct{ upstream *Upstream }

func (s grpcServices) FindFileByPath(path string) (protoreflect.FileDescriptor, error) {
	return s.upstream.files.Load().FindFileByPath(path)
}

func (s grpcServices) FindDescriptorByName(name protoreflect.FullName) (protoreflect.Descriptor, error) {
	return s.upstream.files.Load().FindDescriptorByName(name)
}

func (s grpcServices) types() anyTypes { return anyTypes{dynamicpb.NewTypes(s.upstream.files.Load())} }

// anyTypes lets a server pack error details that its protos do not import, as
// real servers do.
type anyTypes struct{ *dynamicpb.Types }

func (a anyTypes) FindMessageByURL(url string) (protoreflect.MessageType, error) {
	if found, err := a.Types.FindMessageByURL(url); err == nil {
		return found, nil
	}
	return protoregistry.GlobalTypes.FindMessageByURL(url)
}

func (s grpcServices) GetServiceInfo() map[string]grpc.ServiceInfo {
	services := map[string]grpc.ServiceInfo{}
	for file := range s.upstream.files.Load().RangeFiles {
		for i := range file.Services().Len() {
			services[string(file.Services().Get(i).FullName())] = grpc.ServiceInfo{}
		}
	}
	return services
}

func (s grpcServices) serve(_ any, stream grpc.ServerStream) error {
	path, _ := grpc.MethodFromServerStream(stream)
	found, _ := s.FindDescriptorByName(protoreflect.FullName(strings.Replace(path[1:], "/", ".", 1)))
	method, ok := found.(protoreflect.MethodDescriptor)
	if !ok {
		return status.Error(codes.Unimplemented, "unknown method")
	}
	call, err := s.receive(stream, path, method)
	if err != nil {
		return err
	}

	reply := s.upstream.answer(stream.Context(), path, call)
	if reply.feed != nil {
		return reply.feed.play(func(next Reply) error { return s.send(stream, method, next) })
	}
	return s.send(stream, method, reply)
}

func (s grpcServices) send(stream grpc.ServerStream, method protoreflect.MethodDescriptor, reply Reply) error {
	if reply.drop {
		s.upstream.listener.cut()
		return nil
	}
	for name, values := range reply.Header {
		stream.SetTrailer(metadata.MD{strings.ToLower(name): values})
	}
	if reply.failure != nil {
		return reply.failure.Err()
	}
	message := dynamicpb.NewMessage(method.Output())
	if err := (protojson.UnmarshalOptions{Resolver: s.types()}).Unmarshal([]byte(reply.Body), message); err != nil {
		s.upstream.t.Errorf("the reply to %s: %v", method.FullName(), err)
		return err
	}
	return stream.SendMsg(message)
}

func (s grpcServices) receive(stream grpc.ServerStream, path string, method protoreflect.MethodDescriptor) (Call, error) {
	call := Call{Method: http.MethodPost, Target: path, Header: http.Header{}}
	if deadline, ok := stream.Context().Deadline(); ok {
		call.Timeout = time.Until(deadline)
	}
	incoming, _ := metadata.FromIncomingContext(stream.Context())
	for name, values := range incoming {
		call.Header[http.CanonicalHeaderKey(strings.Replace(name, ":authority", "host", 1))] = values
	}
	message := dynamicpb.NewMessage(method.Input())
	if err := stream.RecvMsg(message); err != nil {
		return call, err
	}
	body, err := protojson.MarshalOptions{Resolver: s.types()}.Marshal(message)
	call.Body = string(body)
	return call, err
}
