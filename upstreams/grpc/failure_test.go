package grpc

import (
	"context"
	"io"
	"net"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"google.golang.org/genproto/googleapis/rpc/errdetails"
	grpcgo "google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"

	"github.com/breakwater-graphql/breakwater/errmap"
)

var (
	tooLarge  = verdict{errmap.CodeBadUpstreamResponse, errmap.OriginGateway, errmap.MaybeApplied}
	badReply  = verdict{errmap.CodeBadUpstreamResponse, errmap.OriginUpstream, errmap.MaybeApplied}
	neverSent = verdict{"UNAVAILABLE", errmap.OriginNetwork, errmap.NotSent}
	lost      = verdict{"UNAVAILABLE", errmap.OriginNetwork, errmap.MaybeApplied}
	timedOut  = verdict{"DEADLINE_EXCEEDED", errmap.OriginRequestEnded, errmap.MaybeApplied}
)

func TestUpstreamStatuses(t *testing.T) {
	rich, err := status.New(codes.Unavailable, "at 10.0.0.1:5432").WithDetails(&errdetails.ErrorInfo{Reason: "STOCK_DOWN"})
	must(t, err)
	for name, c := range map[string]struct {
		err          error
		afterHeaders bool
		want         verdict
	}{
		"rich":                    {rich.Err(), false, verdict{"STOCK_DOWN", errmap.OriginUpstream, errmap.MaybeApplied}},
		"rich, after headers":     {rich.Err(), true, verdict{"STOCK_DOWN", errmap.OriginUpstream, errmap.MaybeApplied}},
		"bare":                    {status.Error(codes.Unavailable, "connection error"), false, verdict{"UNAVAILABLE", errmap.OriginUpstream, errmap.MaybeApplied}},
		"bare, after headers":     {status.Error(codes.NotFound, "pq: no rows"), true, verdict{"NOT_FOUND", errmap.OriginUpstream, errmap.NotApplied}},
		"internal, after headers": {status.Error(codes.Internal, "broken"), true, verdict{"INTERNAL", errmap.OriginUpstream, errmap.MaybeApplied}},
		"a deadline of its own":   {status.Error(codes.DeadlineExceeded, "slow"), false, verdict{"DEADLINE_EXCEEDED", errmap.OriginUpstream, errmap.MaybeApplied}},
	} {
		t.Run(name, func(t *testing.T) {
			address := serve(t, func(ctx context.Context, _ string) (string, error) {
				if c.afterHeaders {
					must(t, grpcgo.SendHeader(ctx, nil))
				}
				return "", c.err
			})
			ctx, cancel := context.WithTimeout(t.Context(), patience)
			defer cancel()
			if failure := newCaller(t, Options{Address: address}).wantFailure(ctx, c.want); !strings.HasPrefix(failure.Message, "echo ") {
				t.Errorf("the message is %q", failure.Message)
			}
		})
	}
}

func TestPushbackIsReportedAndNotActedOn(t *testing.T) {
	var calls atomic.Int32
	address := serve(t, func(ctx context.Context, _ string) (string, error) {
		calls.Add(1)
		must(t, grpcgo.SetTrailer(ctx, metadata.Pairs("grpc-retry-pushback-ms", "250")))
		return "", status.Error(codes.Unavailable, "")
	})
	_, failure := newCaller(t, Options{Address: address}).say(t.Context(), "")
	if failure.RetryAfter != 250*time.Millisecond || calls.Load() != 1 {
		t.Errorf("after %d calls: %+v", calls.Load(), failure)
	}
}

func TestOversizedReply(t *testing.T) {
	c := newCaller(t, Options{MaxReplySize: 100, Address: serve(t, func(ctx context.Context, _ string) (string, error) {
		return strings.Repeat("a", 200), grpcgo.SetTrailer(ctx, metadata.Pairs("x-cost", "1"))
	})})
	if failure := c.wantFailure(t.Context(), tooLarge); failure.Retryable || !strings.Contains(failure.Message, "100 bytes") {
		t.Errorf("%+v", failure)
	}
}

func TestAServersLimitOnSizesIsNoQuota(t *testing.T) {
	for message, want := range map[string]verdict{
		"grpc: received message larger than max (5000000 vs. 4194304)": {"RESOURCE_EXHAUSTED", errmap.OriginGateway, errmap.NotApplied},
		"trying to send message larger than max (200 vs. 100)":         tooLarge,
		"SERVER: Sent message larger than max (200 vs. 100)":           tooLarge,
	} {
		address := serve(t, func(context.Context, string) (string, error) {
			return "", status.Error(codes.ResourceExhausted, message)
		})
		if failure := newCaller(t, Options{Address: address}).wantFailure(t.Context(), want); failure.Retryable {
			t.Errorf("%s is retryable", message)
		}
	}
}

func TestRefusedConnectionWasNeverSent(t *testing.T) {
	listener := listen(t)
	must(t, listener.Close())
	newCaller(t, Options{Address: listener.Addr().String()}).wantFailure(t.Context(), neverSent)
}

// tap hands over each connection that it accepts.
type tap struct {
	net.Listener
	accepted chan net.Conn
}

func (l tap) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	if err == nil {
		l.accepted <- conn
	}
	return conn, err
}

func newTap(t *testing.T) tap { return tap{listen(t), make(chan net.Conn, 100)} }

func TestConnectionLostAfterTheRequestWasRead(t *testing.T) {
	var calls atomic.Int32
	listener := newTap(t)
	address := serveOn(t, listener, echoServer(func(context.Context, string) (string, error) {
		calls.Add(1)
		return "", (<-listener.accepted).Close()
	}))
	failure := newCaller(t, Options{Address: address}).wantFailure(t.Context(), lost)
	if !failure.ForWrite().OutcomeUnknown || calls.Load() != 1 {
		t.Errorf("after %d calls: %+v", calls.Load(), failure)
	}
}

func TestCancellation(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	c := newCaller(t, Options{Address: serve(t, func(ctx context.Context, _ string) (string, error) {
		cancel()
		<-ctx.Done()
		return "", ctx.Err()
	})})
	c.wantFailure(ctx, verdict{"CANCELLED", errmap.OriginRequestEnded, errmap.MaybeApplied})
	c.wantFailure(ctx, verdict{"CANCELLED", errmap.OriginRequestEnded, errmap.NotSent})
}

// serveHTTP answers every call as a proxy or a faulty server might.
func serveHTTP(t *testing.T, answer http.HandlerFunc) (address string) {
	listener := listen(t)
	server := &http.Server{Protocols: new(http.Protocols), Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body) // The answer does not depend on it.
		answer(w, r)
	})}
	server.Protocols.SetUnencryptedHTTP2(true)
	go func() { _ = server.Serve(listener) }() // It ends when the server is closed.
	t.Cleanup(func() { server.Close() })
	return listener.Addr().String()
}

func TestProxyErrorPages(t *testing.T) {
	for httpStatus, want := range map[int]verdict{
		http.StatusOK:         badReply,
		http.StatusForbidden:  {"PERMISSION_DENIED", errmap.OriginUpstream, errmap.NotApplied},
		http.StatusNotFound:   {"UNIMPLEMENTED", errmap.OriginUpstream, errmap.NotApplied},
		http.StatusBadGateway: {"UNAVAILABLE", errmap.OriginUpstream, errmap.MaybeApplied},
	} {
		address := serveHTTP(t, func(w http.ResponseWriter, _ *http.Request) { http.Error(w, "edge-7 says no", httpStatus) })
		failure := newCaller(t, Options{Address: address, Errors: errmap.Upstream{Messages: errmap.MessagesTrust}}).wantFailure(t.Context(), want)
		if !strings.HasPrefix(failure.Message, "echo ") || !strings.Contains(failure.Cause.Error(), "edge-7") {
			t.Errorf("%d: the page belongs in the cause alone: %v", httpStatus, failure)
		}
	}
}

func TestFaultyReplies(t *testing.T) {
	const emptyMessage = "\x00\x00\x00\x00\x00"
	for name, c := range map[string]struct{ body, status, encoding string }{
		"not protobuf":     {body: "\x00\x00\x00\x00\x01\xff", status: "0"},
		"not UTF-8":        {body: "\x00\x00\x00\x00\x03\x0a\x01\xff", status: "0"},
		"no message":       {status: "0"},
		"two messages":     {body: emptyMessage + emptyMessage, status: "0"},
		"cut short":        {body: "\x00\x00\x00\x00\x09\x0a", status: "0"},
		"no trailers":      {body: emptyMessage},
		"bad status":       {body: emptyMessage, status: "fine"},
		"bad gzip":         {body: "\x01\x00\x00\x00\x01a", status: "0", encoding: "gzip"},
		"unknown encoding": {body: "\x01\x00\x00\x00\x01a", status: "0", encoding: "other"},
	} {
		t.Run(name, func(t *testing.T) {
			address := serveHTTP(t, func(w http.ResponseWriter, _ *http.Request) {
				w.Header().Set("Content-Type", "application/grpc")
				w.Header().Set("Grpc-Encoding", c.encoding)
				_, _ = io.WriteString(w, c.body) // The client may have hung up.
				w.(http.Flusher).Flush()
				if c.status != "" {
					w.Header().Set(http.TrailerPrefix+"Grpc-Status", c.status)
				}
			})
			newCaller(t, Options{Address: address}).wantFailure(t.Context(), badReply)
		})
	}
}

func TestResetStreamIsALostConnection(t *testing.T) {
	address := serveHTTP(t, func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) })
	newCaller(t, Options{Address: address}).wantFailure(t.Context(), lost)
}
