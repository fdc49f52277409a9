package grpc

import (
	"context"
	"errors"
	"io"

	grpcgo "google.golang.org/grpc"

	"github.com/breakwater-graphql/breakwater/errmap"
	"github.com/breakwater-graphql/breakwater/internal/value"
	"github.com/breakwater-graphql/breakwater/upstreams"
)

type stream struct {
	method   *Method
	ctx      context.Context
	exchange *exchange
	replies  grpcgo.ClientStream
}

// Open implements [upstreams.Streamer], for a method that streams its replies.
func (m *Method) Open(ctx context.Context, call *upstreams.Call, attempt upstreams.Attempt) (upstreams.Stream, *errmap.Error) {
	outgoing, authority, refusal := withMetadata(ctx, call.Headers, attempt)
	if refusal != nil {
		return nil, refusal
	}
	x := newExchange(m.client.maxReplySize)
	x.request, x.replies = call.Body, &m.replies
	if authority != "" {
		x.options = append(x.options, grpcgo.CallAuthority(authority))
	}
	replies, err := m.client.streams.NewStream(outgoing, &grpcgo.StreamDesc{ServerStreams: true}, m.path, x.options...)
	if err == nil {
		err = replies.SendMsg(x)
	}
	if err != nil && !errors.Is(err, io.EOF) { // at EOF, the first receive tells why
		return nil, m.client.classify(ctx, err, x)
	}
	return &stream{m, ctx, x, replies}, nil
}

func (s *stream) Receive() (*value.Doc, *errmap.Error) {
	err := s.replies.RecvMsg(s.exchange)
	reply := s.exchange.reply
	s.exchange.reply = nil
	switch {
	case errors.Is(err, io.EOF):
		return nil, nil
	case err != nil:
		return nil, s.method.client.classify(s.ctx, err, s.exchange)
	}
	if err := s.method.read(reply); err != nil {
		return nil, err
	}
	return reply, nil
}
