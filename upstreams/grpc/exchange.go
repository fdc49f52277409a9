package grpc

import (
	"errors"
	"slices"

	grpcgo "google.golang.org/grpc"
	"google.golang.org/grpc/mem"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/peer"

	"github.com/breakwater-graphql/breakwater/internal/value"
)

// exchange is the state of one attempt. It is pooled together with the call
// options that point into it.
type exchange struct {
	request []byte
	replies *value.Pool
	options []grpcgo.CallOption

	reply   *value.Doc
	peer    peer.Peer
	trailer metadata.MD
}

func newExchange(maxReplySize int) *exchange {
	x := new(exchange)
	x.options = []grpcgo.CallOption{
		grpcgo.ForceCodecV2(rawCodec{}),
		grpcgo.MaxCallRecvMsgSize(maxReplySize),
		grpcgo.Peer(&x.peer),
		grpcgo.Trailer(&x.trailer),
	}
	return x
}

// reset releases a reply that nobody has taken.
func (x *exchange) reset() {
	if x.reply != nil {
		x.reply.Release()
	}
	*x = exchange{options: x.options}
}

// wasSent relies on gRPC naming the peer only once it has opened a stream.
func (x *exchange) wasSent() bool { return x.peer.Addr != nil }

// rawCodec moves the bytes of an exchange, and leaves them encoded.
type rawCodec struct{}

// Name decides the content type, which must be the one that servers know.
func (rawCodec) Name() string { return "proto" }

func (rawCodec) Marshal(v any) (mem.BufferSlice, error) {
	return mem.BufferSlice{mem.SliceBuffer(v.(*exchange).request)}, nil
}

func (rawCodec) Unmarshal(data mem.BufferSlice, v any) error {
	x := v.(*exchange)
	if x.reply != nil {
		// Left to find this itself, gRPC neither ends the stream nor names the peer.
		return errors.New("a unary call was sent a second reply")
	}
	x.reply = x.replies.Get()
	size := data.Len()
	x.reply.Bytes = slices.Grow(x.reply.Bytes, size)[:size]
	data.CopyTo(x.reply.Bytes)
	return nil
}
