package grpc

import (
	"context"
	"net"
	"os"
	"path/filepath"
	"testing"
	"time"

	grpcgo "google.golang.org/grpc"
	"google.golang.org/protobuf/types/known/wrapperspb"

	"github.com/breakwater-graphql/breakwater/errmap"
	"github.com/breakwater-graphql/breakwater/internal/value"
	"github.com/breakwater-graphql/breakwater/upstreams"
)

// Note is encoded as a BytesValue is, which is what the servers use.
const echoProto = `syntax = "proto3";
package test;
message Note { string text = 1; }
service Echo { rpc Say(Note) returns (Note); }`

// patience bounds a wait that only a failing test sits out.
const patience = 30 * time.Second

func writeFiles(tb testing.TB, files map[string]string) (directory string) {
	tb.Helper()
	directory = tb.TempDir()
	for name, text := range files {
		path := filepath.Join(directory, name)
		must(tb, os.MkdirAll(filepath.Dir(path), 0o700))
		must(tb, os.WriteFile(path, []byte(text), 0o600))
	}
	return directory
}

func must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

func mustCompile(tb testing.TB, protos []string, importPaths ...string) *Descriptors {
	tb.Helper()
	d, problems := Compile(tb.Context(), protos, importPaths)
	must(tb, problems.Err())
	return d
}

func listen(tb testing.TB) net.Listener {
	tb.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(tb, err)
	tb.Cleanup(func() { listener.Close() })
	return listener
}

type handler func(ctx context.Context, text string) (string, error)

func echo(_ context.Context, text string) (string, error) { return text, nil }

func echoServer(say handler, options ...grpcgo.ServerOption) *grpcgo.Server {
	server := grpcgo.NewServer(options...)
	server.RegisterService(&grpcgo.ServiceDesc{ServiceName: "test.Echo", Methods: []grpcgo.MethodDesc{{
		MethodName: "Say",
		Handler: func(_ any, ctx context.Context, decode func(any) error, _ grpcgo.UnaryServerInterceptor) (any, error) {
			var note wrapperspb.BytesValue
			if err := decode(&note); err != nil {
				return nil, err
			}
			text, err := say(ctx, string(note.GetValue()))
			return wrapperspb.Bytes([]byte(text)), err
		},
	}}}, nil)
	return server
}

func serveOn(tb testing.TB, listener net.Listener, server *grpcgo.Server) (address string) {
	go func() { _ = server.Serve(listener) }() // It ends when the server is stopped.
	tb.Cleanup(server.Stop)
	return listener.Addr().String()
}

func serve(tb testing.TB, say handler, options ...grpcgo.ServerOption) (address string) {
	return serveOn(tb, listen(tb), echoServer(say, options...))
}

func connect(tb testing.TB, options Options, extra ...grpcgo.DialOption) *Client {
	tb.Helper()
	options.Errors.Name = "echo"
	client, err := dial(options, extra...)
	must(tb, err)
	tb.Cleanup(func() { client.Close() })
	return client
}

// caller calls test.Echo/Say.
type caller struct {
	testing.TB
	*Method
}

func newCaller(tb testing.TB, options Options, extra ...grpcgo.DialOption) caller {
	tb.Helper()
	d := mustCompile(tb, []string{"echo.proto"}, writeFiles(tb, map[string]string{"echo.proto": echoProto}))
	md, _ := d.Method("test.Echo/Say")
	return caller{tb, connect(tb, options, extra...).Method(d, md)}
}

func (c caller) call(text string, headers ...upstreams.Header) *upstreams.Call {
	doc := value.NewDoc()
	request := doc.Object()
	request.Set("text", doc.String(text))
	body, err := c.Encode(nil, request)
	must(c, err)
	return &upstreams.Call{Body: body, Headers: headers}
}

func (c caller) say(ctx context.Context, text string, headers ...upstreams.Header) (string, *errmap.Error) {
	reply, failure := c.Do(ctx, c.call(text, headers...), upstreams.Attempt{})
	if failure != nil {
		return "", failure
	}
	defer reply.Release()
	return string(reply.Root.Get(value.NewName("text")).Text()), nil
}

func (c caller) mustSay(text string) string {
	c.Helper()
	reply, failure := c.say(c.Context(), text)
	if failure != nil {
		c.Fatal(failure)
	}
	return reply
}

// verdict is the part of an error that policies act on.
type verdict struct {
	code    string
	origin  errmap.Origin
	outcome errmap.Outcome
}

func (c caller) wantFailure(ctx context.Context, want verdict, headers ...upstreams.Header) errmap.Error {
	c.Helper()
	_, failure := c.say(ctx, "hello", headers...)
	if failure == nil {
		c.Fatalf("the call succeeded; want %+v", want)
		return errmap.Error{}
	}
	if got := (verdict{failure.Code, failure.Origin, failure.Outcome}); got != want {
		c.Fatalf("got %+v, want %+v: %v", got, want, failure)
	}
	return *failure
}
