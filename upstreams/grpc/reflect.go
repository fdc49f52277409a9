package grpc

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	grpcgo "google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	reflection "google.golang.org/grpc/reflection/grpc_reflection_v1"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protodesc"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/descriptorpb"

	"github.com/breakwater-graphql/breakwater/upstreams"
)

const (
	// The two versions have the same messages.
	reflectionV1      = "/grpc.reflection.v1.ServerReflection/ServerReflectionInfo"
	reflectionV1Alpha = "/grpc.reflection.v1alpha.ServerReflection/ServerReflectionInfo"

	maxReflectionReply = 64 << 20
)

// Reflect asks the service for its descriptors. What the service cannot describe
// is left out, but a lost connection is an error, never a shorter list.
func (c *Client) Reflect(ctx context.Context, headers []upstreams.Header) (*Descriptors, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	ctx, authority, refusal := withMetadata(ctx, headers, upstreams.Attempt{})
	if refusal != nil {
		return nil, fmt.Errorf("reflection: %w", refusal)
	}
	r := &reflector{conn: c.conn, method: reflectionV1, authority: authority, files: fileSet{}, missing: map[string]bool{}, listed: map[protoreflect.FullName]bool{}}
	if err := r.fetchServices(ctx); err != nil {
		return nil, fmt.Errorf("reflection: %w", err)
	}
	// Servers often lack the files that only define options.
	d, err := r.files.link(protodesc.FileOptions{AllowUnresolvable: true})
	if err = errors.Join(append(r.faults, err)...); len(d.methods) == 0 && err != nil {
		return nil, fmt.Errorf("reflection describes no service: %w", err)
	}
	d.primary = r.listed
	return d, nil
}

// reflector collects files from a server.
type reflector struct {
	conn              *grpcgo.ClientConn
	method, authority string
	stream            grpcgo.ClientStream

	listed    map[protoreflect.FullName]bool
	files     fileSet
	unvisited []*descriptorpb.FileDescriptorProto // whose imports are yet to be fetched
	missing   map[string]bool
	faults    []error
}

func (r *reflector) fetchServices(ctx context.Context) error {
	list := &reflection.ServerReflectionRequest{MessageRequest: &reflection.ServerReflectionRequest_ListServices{ListServices: "*"}}
	reply, err := r.ask(ctx, list)
	if status.Code(err) == codes.Unimplemented {
		r.method = reflectionV1Alpha
		reply, err = r.ask(ctx, list)
	}
	if status.Code(err) == codes.Unimplemented {
		return fmt.Errorf("the service does not offer it; turn it on, or set protos or descriptor_set: %w", err)
	}
	if err != nil {
		return err
	}
	for _, service := range reply.GetListServicesResponse().GetService() {
		if strings.HasPrefix(service.GetName(), "grpc.reflection.") {
			continue
		}
		r.listed[protoreflect.FullName(service.GetName())] = true
		symbol := &reflection.ServerReflectionRequest_FileContainingSymbol{FileContainingSymbol: service.GetName()}
		if err := r.fetch(ctx, service.GetName(), &reflection.ServerReflectionRequest{MessageRequest: symbol}); err != nil {
			return err
		}
	}
	for len(r.unvisited) > 0 {
		file := r.unvisited[0]
		r.unvisited = r.unvisited[1:]
		imports := file.GetDependency()
		for i := range imports {
			name, err := r.fetchImport(ctx, imports[i])
			if err != nil {
				return err
			}
			if name != file.GetName() && !slices.Contains(imports, name) {
				imports[i] = name
			}
		}
	}
	return nil
}

// fetchImport returns the name under which the server knows an imported file.
// One that was compiled from another directory has lost part of its path.
func (r *reflector) fetchImport(ctx context.Context, imported string) (string, error) {
	for name, more := imported, true; more; _, name, more = strings.Cut(name, "/") {
		if r.files[name] == nil && !r.missing[name] {
			file := &reflection.ServerReflectionRequest_FileByFilename{FileByFilename: name}
			if err := r.fetch(ctx, name, &reflection.ServerReflectionRequest{MessageRequest: file}); err != nil {
				return "", err
			}
			r.missing[name] = r.files[name] == nil
		}
		if r.files[name] != nil || standardFile(name) != nil {
			return name, nil
		}
	}
	return imported, nil
}

// fetch keeps the files that answer a request. It fails only if asking again
// later might give more.
func (r *reflector) fetch(ctx context.Context, subject string, request *reflection.ServerReflectionRequest) error {
	reply, err := r.ask(ctx, request)
	if err != nil {
		switch status.Code(err) {
		case codes.Unavailable, codes.DeadlineExceeded, codes.Canceled, codes.ResourceExhausted, codes.Unauthenticated:
			return err
		default:
			r.faults = append(r.faults, fmt.Errorf("%s: %w", subject, err))
		}
	}
	for _, encoded := range reply.GetFileDescriptorResponse().GetFileDescriptorProto() {
		file := new(descriptorpb.FileDescriptorProto)
		if err := proto.Unmarshal(encoded, file); err != nil {
			r.faults = append(r.faults, fmt.Errorf("%s: %w", subject, err))
		} else if r.files[file.GetName()] == nil {
			r.files[file.GetName()], r.unvisited = file, append(r.unvisited, file)
		}
	}
	return nil
}

// ask opens another stream if the last one failed, since some servers end it
// over one request that they cannot answer.
func (r *reflector) ask(ctx context.Context, request *reflection.ServerReflectionRequest) (*reflection.ServerReflectionResponse, error) {
	if r.stream == nil {
		stream, err := r.conn.NewStream(ctx, &grpcgo.StreamDesc{ClientStreams: true, ServerStreams: true}, r.method,
			grpcgo.MaxCallRecvMsgSize(maxReflectionReply), grpcgo.CallAuthority(r.authority))
		if err != nil {
			return nil, err
		}
		r.stream = stream
	}
	reply := new(reflection.ServerReflectionResponse)
	err := r.stream.SendMsg(request)
	if err == nil || errors.Is(err, io.EOF) { // After EOF, receiving gives the reason.
		err = r.stream.RecvMsg(reply)
	}
	if err != nil {
		r.stream = nil
		return nil, err
	}
	if refusal := reply.GetErrorResponse(); refusal != nil {
		return nil, status.Error(codes.Code(refusal.GetErrorCode()), refusal.GetErrorMessage())
	}
	return reply, nil
}
