// Package grpcpolicy puts the calls of an ordinary gRPC client under the
// gateway's policies, and classifies their failures as the gateway does.
package grpcpolicy

import (
	"context"
	"strings"
	"sync"

	"google.golang.org/grpc"
	"google.golang.org/grpc/metadata"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"
	"google.golang.org/protobuf/types/descriptorpb"

	"github.com/breakwater-graphql/breakwater/errmap"
	"github.com/breakwater-graphql/breakwater/internal/telemetry"
	"github.com/breakwater-graphql/breakwater/policy"
	upstream "github.com/breakwater-graphql/breakwater/upstreams/grpc"
)

// Options describe one service.
type Options struct {
	// Errors names the service, and says which of its words clients may see.
	Errors errmap.Upstream
	// Policy is [policy.Defaults] if zero. Its Stale does not apply, nor its
	// Hedge, since two attempts at once would write to one reply.
	Policy policy.Config
	// Reads may be nil. It reports whether a method, as in "/shop.v1.Stock/Get",
	// changes nothing. Any other is taken for a write that must not be repeated,
	// unless it has an idempotency_level.
	Reads func(method string) bool
}

// method is how one RPC is called.
type method struct {
	chain             *policy.Chain[struct{}]
	idempotent, write bool
}

// Interceptor returns one for the connection to a service. Each method has its
// own breaker and retry budget. Every error is an [*errmap.Error].
func Interceptor(options Options) grpc.UnaryClientInterceptor {
	config := options.Policy
	if config == (policy.Config{}) {
		config = policy.Defaults()
	}
	config.Hedge = policy.Hedge{}
	service := policy.NewUpstream(options.Errors, config)
	var methods sync.Map
	find := func(name string) method {
		found, ok := methods.Load(name)
		if !ok {
			level := idempotencyLevel(name)
			reads := level == descriptorpb.MethodOptions_NO_SIDE_EFFECTS || options.Reads != nil && options.Reads(name)
			chain := policy.NewChain[struct{}](service, name, config)
			found, _ = methods.LoadOrStore(name, method{chain, reads || level == descriptorpb.MethodOptions_IDEMPOTENT, !reads})
		}
		return found.(method)
	}

	return func(ctx context.Context, name string, request, reply any, conn *grpc.ClientConn, invoke grpc.UnaryInvoker, given ...grpc.CallOption) error {
		m := find(name)
		_, err := m.chain.Do(withTrace(ctx), policy.Call[struct{}]{
			Idempotent: m.idempotent,
			Write:      m.write,
			Personal:   true, // for all that can be told from here
			Attempt: func(ctx context.Context, _ policy.Attempt) (struct{}, *errmap.Error) {
				return struct{}{}, upstream.Observe(ctx, options.Errors, given, func(all ...grpc.CallOption) error {
					return invoke(ctx, name, request, reply, conn, all...)
				})
			},
		})
		if err != nil {
			return err
		}
		return nil
	}
}

// idempotencyLevel reads the descriptors that generated code registers.
func idempotencyLevel(name string) descriptorpb.MethodOptions_IdempotencyLevel {
	found, _ := protoregistry.GlobalFiles.FindDescriptorByName(protoreflect.FullName(strings.ReplaceAll(strings.TrimPrefix(name, "/"), "/", ".")))
	if found == nil {
		return descriptorpb.MethodOptions_IDEMPOTENCY_UNKNOWN
	}
	options, _ := found.Options().(*descriptorpb.MethodOptions)
	return options.GetIdempotencyLevel()
}

func withTrace(ctx context.Context) context.Context {
	parent, state := telemetry.Propagate(ctx)
	if sent, _ := metadata.FromOutgoingContext(ctx); parent == "" || sent["traceparent"] != nil {
		return ctx
	}
	if state != "" {
		ctx = metadata.AppendToOutgoingContext(ctx, "tracestate", state)
	}
	return metadata.AppendToOutgoingContext(ctx, "traceparent", parent)
}
