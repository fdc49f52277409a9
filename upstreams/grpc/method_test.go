package grpc

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	grpcgo "google.golang.org/grpc"
	"google.golang.org/grpc/metadata"
	"google.golang.org/protobuf/types/known/wrapperspb"

	"github.com/breakwater-graphql/breakwater/errmap"
	"github.com/breakwater-graphql/breakwater/upstreams"
)

func TestConcurrentCallsKeepTheirOwnReplies(t *testing.T) {
	c := newCaller(t, Options{Address: serve(t, echo)})
	var callers sync.WaitGroup
	for i := range 8 {
		callers.Go(func() {
			for size := range 20 {
				text := strings.Repeat(fmt.Sprint(i), size*size*100)
				if got, failure := c.say(t.Context(), text); failure != nil || got != text {
					t.Errorf("sent %d bytes, and got %d others: %v", len(text), len(got), failure)
				}
			}
		})
	}
	callers.Wait()
}

func TestHeadersBecomeMetadata(t *testing.T) {
	received := make(chan metadata.MD, 1)
	c := newCaller(t, Options{Address: serve(t, func(ctx context.Context, _ string) (string, error) {
		md, _ := metadata.FromIncomingContext(ctx)
		received <- md
		return "", nil
	})})
	var headers []upstreams.Header
	for _, line := range []string{"x-tag=a", "x-tag=b", "host=inventory.example", "x-id-bin=AP8=, YQ", "connection=close", "content-length=1", "traceparent=stale"} {
		name, text, _ := strings.Cut(line, "=")
		headers = append(headers, upstreams.Header{Name: name, Value: text})
	}
	if _, failure := c.Do(t.Context(), c.call("", headers...), upstreams.Attempt{Traceparent: "00-1-2-01", Tracestate: "k=v"}); failure != nil {
		t.Fatal(failure)
	}
	md := <-received
	for name, want := range map[string][]string{
		"x-tag": {"a", "b"}, ":authority": {"inventory.example"}, "x-id-bin": {"\x00\xff", "a"},
		"traceparent": {"00-1-2-01"}, "tracestate": {"k=v"}, "content-length": nil,
	} {
		if !slices.Equal(md[name], want) {
			t.Errorf("%s = %q, want %q", name, md[name], want)
		}
	}
}

func TestHeadersThatCannotBeCarriedAreTheCallersFault(t *testing.T) {
	c := newCaller(t, Options{Address: serve(t, echo, grpcgo.MaxHeaderListSize(2000))})
	c.mustSay("the server's limit is now known")
	for _, h := range []upstreams.Header{
		{Name: "x-city", Value: "Zürich"},
		{Name: "x-tab", Value: "a\tb"},
		{Name: "x-id-bin", Value: "not base64"},
		{Name: "x!", Value: "a"},
		{Name: "host", Value: "a b"},
		{Name: "x-large", Value: strings.Repeat("a", 3000)},
	} {
		c.wantFailure(t.Context(), verdict{errmap.CodeBadRequest, errmap.OriginGateway, errmap.NotSent}, h)
	}
}

func TestGzipReplies(t *testing.T) {
	reply := strings.Repeat("a", 10_000)
	address := serve(t, func(ctx context.Context, _ string) (string, error) {
		return reply, grpcgo.SetSendCompressor(ctx, "gzip")
	})
	if got := newCaller(t, Options{Address: address}).mustSay(""); got != reply {
		t.Errorf("got %d bytes", len(got))
	}
	failure := newCaller(t, Options{Address: address, MaxReplySize: 1000}).wantFailure(t.Context(), tooLarge)
	if !strings.Contains(failure.Message, "1000 bytes") {
		t.Error(failure)
	}
}

// BenchmarkCall sets Do beside grpc-go's Invoke with generated types. Both
// figures include the server.
func BenchmarkCall(b *testing.B) {
	c := newCaller(b, Options{Address: serve(b, echo)})
	b.Run("Do", func(b *testing.B) {
		call := c.call("hello")
		b.ReportAllocs()
		for b.Loop() {
			reply, failure := c.Do(b.Context(), call, upstreams.Attempt{})
			if failure != nil {
				b.Fatal(failure)
			}
			reply.Release()
		}
	})
	b.Run("Invoke", func(b *testing.B) {
		request := wrapperspb.String("hello")
		b.ReportAllocs()
		for b.Loop() {
			if err := c.client.conn.Invoke(b.Context(), c.path, request, new(wrapperspb.StringValue)); err != nil {
				b.Fatal(err)
			}
		}
	})
}
