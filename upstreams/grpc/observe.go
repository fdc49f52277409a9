package grpc

import (
	"context"
	"slices"

	grpcgo "google.golang.org/grpc"

	"github.com/breakwater-graphql/breakwater/errmap"
)

// Observe classifies one unary call on a connection that is not a [Client]'s.
// invoke must make it under ctx, with the options that it is given.
func Observe(ctx context.Context, errors errmap.Upstream, options []grpcgo.CallOption, invoke func(...grpcgo.CallOption) error) *errmap.Error {
	c, x := classifier{errors, defaultMaxReplySize}, new(exchange)
	for _, option := range options {
		if limit, ok := option.(grpcgo.MaxRecvMsgSizeCallOption); ok {
			c.maxReplySize = limit.MaxRecvMsgSize
		}
	}
	if err := invoke(append(slices.Clip(options), grpcgo.Peer(&x.peer), grpcgo.Trailer(&x.trailer))...); err != nil {
		return c.classify(ctx, err, x)
	}
	return nil
}
