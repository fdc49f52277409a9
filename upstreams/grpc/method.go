package grpc

import (
	"context"
	"slices"

	grpcgo "google.golang.org/grpc"
	"google.golang.org/grpc/metadata"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/breakwater-graphql/breakwater/errmap"
	"github.com/breakwater-graphql/breakwater/internal/protobuf"
	"github.com/breakwater-graphql/breakwater/internal/value"
	"github.com/breakwater-graphql/breakwater/upstreams"
)

// Method is a unary RPC of a [Client].
type Method struct {
	client         *Client
	path           string
	request, reply *protobuf.Message
	replies        value.Pool
}

var _ upstreams.Endpoint = (*Method)(nil)

// Method prepares calls to md, which must be a unary method of d.
func (c *Client) Method(d *Descriptors, md protoreflect.MethodDescriptor) *Method {
	return &Method{
		client:  c,
		path:    "/" + methodName(md),
		request: d.codecs.Message(md.Input()),
		reply:   d.codecs.Message(md.Output()),
	}
}

// Encode appends the body of a call to dst. Any error is a
// [*protobuf.FieldError].
func (m *Method) Encode(dst []byte, request value.Value) ([]byte, error) {
	return m.request.Append(dst, request)
}

// Do implements [upstreams.Endpoint]. The transport may still read call.Body
// after Do has returned, so its memory must not be reused.
func (m *Method) Do(ctx context.Context, call *upstreams.Call, attempt upstreams.Attempt) (*value.Doc, *errmap.Error) {
	c := m.client
	outgoing, authority, refusal := withMetadata(ctx, call.Headers, attempt)
	if refusal != nil {
		return nil, refusal
	}
	x := c.exchanges.Get().(*exchange)
	defer func() {
		x.reset()
		c.exchanges.Put(x)
	}()
	x.request, x.replies = call.Body, &m.replies
	options := x.options
	if authority != "" {
		options = append(options, grpcgo.CallAuthority(authority))
	}

	if head := attempt.Head; head != nil && !head.OnlyIfLinked {
		header := new(metadata.MD)
		options = append(slices.Clip(options), grpcgo.Header(header))
		defer func() { head.Header = asHeader(*header, x.trailer) }()
	}

	if err := c.conn.Invoke(outgoing, m.path, x, x, options...); err != nil {
		return nil, c.classify(ctx, err, x)
	}
	if err := m.read(x.reply); err != nil {
		return nil, err
	}
	reply := x.reply
	x.reply = nil
	return reply, nil
}

// read decodes a reply. The codec does not know whom to name in a value's failure.
func (m *Method) read(reply *value.Doc) *errmap.Error {
	if err := m.reply.Read(reply); err != nil {
		return m.client.errors.BadReply(err)
	}
	for failure := range reply.Failures() {
		failure.Err = errmap.BadValue(m.client.errors.Name, errmap.From(failure.Err).Message)
	}
	return nil
}
