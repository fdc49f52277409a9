package harness

import (
	"net/http"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/protoadapt"

	"github.com/breakwater-graphql/breakwater/errmap"
)

// Handler answers calls. It is a fixed [Reply], or a [Func].
type Handler interface{ answer(Call) Reply }

// Func works out the reply to a call.
type Func func(Call) Reply

func (f Func) answer(call Call) Reply { return f(call) }

// Reply is an upstream's answer. Those of [JSON], [Fail], [Drop] and [Hang] mean
// the same over both protocols.
type Reply struct {
	// Status is an HTTP status.
	Status int
	// Header is sent as it is, with no default; over gRPC, as trailers.
	Header http.Header
	// Body is, for gRPC, the message in proto3 JSON.
	Body string

	failure *status.Status
	drop    bool
	feed    *Feed
}

func (r Reply) answer(Call) Reply { return r }

// With returns r with one more header.
func (r Reply) With(name, value string) Reply {
	header := Header(name, value)
	for name, values := range r.Header {
		header[name] = append(header[name], values...)
	}
	r.Header = header
	return r
}

// JSON is a success.
func JSON(body string) Reply { return HTTP(http.StatusOK, "application/json", body) }

// HTTP is any HTTP reply. An empty contentType sends none.
func HTTP(status int, contentType, body string) Reply {
	reply := Reply{Status: status, Body: body}
	if contentType == "" {
		return reply
	}
	return reply.With("Content-Type", contentType)
}

// Problem is RFC 9457 problem details.
func Problem(status int, body string) Reply { return HTTP(status, "application/problem+json", body) }

// Fail is a google.rpc.Status. A REST server sends it as grpc-gateway would.
func Fail(code codes.Code, message string, details ...protoadapt.MessageV1) Reply {
	failure, err := status.New(code, message).WithDetails(details...)
	if err != nil {
		panic(err)
	}
	reply := HTTP(errmap.Category(code).HTTPStatus(), "application/json", "")
	reply.failure = failure
	return reply
}

// Drop closes the connection, having read the call.
func Drop() Reply { return Reply{drop: true} }

// Hang does not answer for as long as the caller waits.
func Hang() Handler {
	return Func(func(call Call) Reply {
		<-call.Done
		return Fail(codes.DeadlineExceeded, "the caller has gone")
	})
}
