package main

import (
	"context"
	"errors"
	"net"
	"net/http/httptest"
	"slices"
	"time"

	"github.com/bufbuild/protocompile"
	"github.com/bufbuild/protocompile/linker"
	"google.golang.org/genproto/googleapis/rpc/errdetails"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/mem"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/known/durationpb"
)

// method turns an encoded request into an encoded reply.
type method func(ctx context.Context, request []byte) ([]byte, error)

func (b *blog) serveGRPC(ctx context.Context, listener net.Listener, secure bool) error {
	methods, err := b.grpcMethods(ctx)
	if err != nil {
		return err
	}
	options := []grpc.ServerOption{
		grpc.ForceServerCodecV2(rawCodec{}), grpc.NumStreamWorkers(16),
		grpc.StaticStreamWindowSize(4 << 20), grpc.StaticConnWindowSize(16 << 20),
	}
	if secure {
		issuer := httptest.NewUnstartedServer(nil)
		b.startTLS(issuer)
		options = append(options, grpc.Creds(credentials.NewTLS(issuer.TLS)))
	}
	server := grpc.NewServer(options...)
	for service, methods := range methods {
		description := &grpc.ServiceDesc{ServiceName: service}
		for name, call := range methods {
			description.Methods = append(description.Methods, grpc.MethodDesc{MethodName: name, Handler: b.grpcHandler(call)})
		}
		server.RegisterService(description, nil)
	}
	go server.Serve(listener) //nolint:errcheck // It fails only when stopped.
	b.stops = append(b.stops, server.Stop)
	return nil
}

func (b *blog) grpcHandler(call method) grpc.MethodHandler {
	return func(_ any, ctx context.Context, decode func(any) error, _ grpc.UnaryServerInterceptor) (any, error) {
		b.arrive()
		var request []byte
		if err := decode(&request); err != nil {
			return nil, err
		}
		return call(ctx, request)
	}
}

// grpcMethods are by service and name.
func (b *blog) grpcMethods(ctx context.Context) (map[string]map[string]method, error) {
	compiler := protocompile.Compiler{Resolver: &protocompile.SourceResolver{Accessor: protocompile.SourceAccessorFromMap(protoFiles())}}
	files, errCompile := compiler.Compile(ctx, "blog.proto", "federated.proto", "shapes.proto")
	down, errStatus := status.New(codes.Unavailable, "user store is down").WithDetails(
		&errdetails.ErrorInfo{Reason: "STOCK_DOWN", Domain: "blog.example"},
		&errdetails.RetryInfo{RetryDelay: durationpb.New(2 * time.Second)})
	if err := errors.Join(errCompile, errStatus); err != nil {
		return nil, err
	}
	e := &encoder{types: files.AsResolver()}
	posts := records(mapEach(shortList(), func(p post) []byte { return e.encode("blog.Post", p) }))
	users := records(mapEach(allUsers(), func(u user) []byte { return e.encode("blog.User", u) }))
	federated := func(p post) []byte {
		return firstField(nil, e.encode("federated.Post", struct {
			post
			User object `json:"user"`
		}{p, object{"id": p.UserID}}))
	}
	lists := map[int][]byte{shortPosts: e.encode("blog.PostList", object{"posts": shortList()})}
	for _, n := range longListSizes() {
		lists[n] = e.encode("blog.PostList", object{"posts": longList(n)})
	}
	fixed := func(reply []byte) method {
		return func(context.Context, []byte) ([]byte, error) { return reply, nil }
	}
	byID := func(find func(id int) []byte) method {
		return func(_ context.Context, request []byte) ([]byte, error) { return find(firstInt(request)), nil }
	}
	batch := func(ids func([]byte) []int) method {
		return func(_ context.Context, request []byte) (reply []byte, _ error) {
			if b.usersDown.Load() {
				return nil, down.Err()
			}
			for _, id := range ids(request) {
				reply = firstField(reply, users.at(id))
			}
			return reply, nil
		}
	}
	keys := func(request []byte) []int { return mapEach(payloads(request), firstInt) }
	federatedPosts := records(mapEach(shortList(), federated))
	methods := map[string]map[string]method{
		"blog.Blog": {
			"ListPosts":          byID(func(count int) []byte { return lists[count] }),
			"GetPost":            byID(posts.at),
			"GetUser":            byID(users.at),
			"BatchGetUsers":      batch(ints),
			"BatchGetUsersByKey": batch(keys),
			"SavePost":           func(_ context.Context, request []byte) ([]byte, error) { return request, nil },
			"ImportPosts":        fixed(e.encode("blog.Post", object{"id": 1})),
			"GetViewer": func(ctx context.Context, _ []byte) ([]byte, error) {
				if !slices.Contains(metadata.ValueFromIncomingContext(ctx, "authorization"), authorization()) {
					return nil, status.Error(codes.Unauthenticated, "no token")
				}
				return users.at(1), nil
			},
		},
		"federated.Federated": {
			"QueryPost":       byID(federatedPosts.at),
			"QueryPosts":      fixed(slices.Concat(federatedPosts...)),
			"QueryPostsLarge": fixed(slices.Concat(mapEach(longList(longPosts), federated)...)),
			"LookupUserById":  batch(keys),
		},
		"Shapes": {},
	}
	for name, items := range shapes() {
		methods["Shapes"][name] = fixed(e.encode(name+"List", object{"items": items}))
	}
	return methods, e.err
}

// encoder makes protobuf from a value's JSON form, and keeps its errors.
type encoder struct {
	types linker.Resolver
	err   error
}

func (e *encoder) encode(name string, value any) []byte {
	messageType, err := e.types.FindMessageByName(protoreflect.FullName(name))
	if err != nil {
		e.err = errors.Join(e.err, err)
		return nil
	}
	message := messageType.New().Interface()
	errJSON := protojson.Unmarshal(toJSON(value), message)
	encoded, err := proto.MarshalOptions{Deterministic: true}.Marshal(message)
	e.err = errors.Join(e.err, errJSON, err)
	return encoded
}

func firstField(message, content []byte) []byte {
	return protowire.AppendBytes(protowire.AppendTag(message, 1, protowire.BytesType), content)
}

// payloads returns the values of a request, which has only one field.
func payloads(message []byte) (all [][]byte) {
	for {
		_, kind, size := protowire.ConsumeField(message)
		if size < 0 {
			return all
		}
		payload := message[protowire.SizeTag(1):size]
		if kind == protowire.BytesType {
			payload, _ = protowire.ConsumeBytes(payload)
		}
		all, message = append(all, payload), message[size:]
	}
}

// ints reads a repeated integer, packed or not.
func ints(message []byte) (all []int) {
	for packed := slices.Concat(payloads(message)...); ; {
		n, size := protowire.ConsumeVarint(packed)
		if size < 0 {
			return all
		}
		all, packed = append(all, int(n)), packed[size:]
	}
}

func firstInt(message []byte) int { return append(ints(message), 0)[0] }

// rawCodec passes messages on as bytes.
type rawCodec struct{}

func (rawCodec) Name() string { return "proto" }

func (rawCodec) Marshal(message any) (mem.BufferSlice, error) {
	return mem.BufferSlice{mem.SliceBuffer(message.([]byte))}, nil
}

func (rawCodec) Unmarshal(data mem.BufferSlice, message any) error {
	*message.(*[]byte) = data.Materialize()
	return nil
}
