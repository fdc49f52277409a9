package main

import (
	"context"
	"net"
	"net/http"
	"strings"
	"sync"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/types/known/emptypb"
)

const anyLoopbackPort = "127.0.0.1:0"

type protocol string

const (
	overREST protocol = "REST"
	overGRPC protocol = "gRPC"
)

func protocols() []protocol { return []protocol{overREST, overGRPC} }

// behaviour takes as long as a call should, and says whether it succeeds.
type behaviour func(context.Context) bool

func succeed(context.Context) bool { return true }

func fail(context.Context) bool { return false }

func hang(ctx context.Context) bool {
	<-ctx.Done()
	return false
}

// fixedCapacity serves perSecond calls in the order of their arrival. Like most
// servers, it spends as much on a call whose caller has gone.
func fixedCapacity(perSecond int) behaviour {
	var mu sync.Mutex
	var free time.Time
	return func(ctx context.Context) bool {
		mu.Lock()
		if now := time.Now(); free.Before(now) {
			free = now
		}
		free = free.Add(time.Second / time.Duration(perSecond))
		done := free
		mu.Unlock()
		return sleepUntil(ctx, done) == nil
	}
}

// upstream is a server that answers every call with one list of items.
type upstream struct {
	url     string
	stop    func()
	network *network

	mu       sync.Mutex
	behave   behaviour
	arrivals []time.Time
}

const upstreamProto = `syntax = "proto3";
service Store { rpc List(Request) returns (Items); }
message Request { string id = 1; }
message Items { repeated Item items = 1; }
message Item { string id = 1; Item next = 2; }`

func startUpstream(p protocol, items int) (*upstream, error) {
	listener, err := net.Listen("tcp", anyLoopbackPort)
	if err != nil {
		return nil, err
	}
	u := &upstream{behave: succeed, network: &network{Listener: listener}}
	if p == overGRPC {
		u.serveGRPC(u.network, items)
	} else {
		u.serveREST(u.network, items)
	}
	return u, nil
}

func (u *upstream) serveREST(listener net.Listener, items int) {
	reply := []byte(`{"items":[` + strings.Repeat(`{"id":"1"},`, items-1) + `{"id":"1"}]}`)
	server := &http.Server{ReadHeaderTimeout: time.Minute, Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !u.call(r.Context()) {
			w.WriteHeader(http.StatusServiceUnavailable)
			return
		}
		w.Header().Set("Content-Type", "application/json")
		_, _ = w.Write(reply) // The gateway may have hung up.
	})}
	go server.Serve(listener) //nolint:errcheck // It fails only when stopped.
	u.url, u.stop = "http://"+listener.Addr().String(), func() { server.Close() }
}

func (u *upstream) serveGRPC(listener net.Listener, items int) {
	var encoded []byte
	for range items {
		encoded = firstField(encoded, firstField(nil, []byte("1")))
	}
	// Unknown fields are sent as they are, which spares generated code.
	reply := &emptypb.Empty{}
	reply.ProtoReflect().SetUnknown(encoded)
	server := grpc.NewServer(grpc.UnknownServiceHandler(func(_ any, stream grpc.ServerStream) error {
		if err := stream.RecvMsg(&emptypb.Empty{}); err != nil {
			return err
		}
		if !u.call(stream.Context()) {
			return status.Error(codes.Unavailable, "down")
		}
		return stream.SendMsg(reply)
	}))
	go server.Serve(listener) //nolint:errcheck // It fails only when stopped.
	u.url, u.stop = "grpc://"+listener.Addr().String(), server.Stop
}

func (u *upstream) call(ctx context.Context) bool {
	u.mu.Lock()
	u.arrivals = append(u.arrivals, time.Now())
	behave := u.behave
	u.mu.Unlock()
	return behave(ctx)
}

func (u *upstream) set(b behaviour) {
	u.mu.Lock()
	defer u.mu.Unlock()
	u.behave = b
}

// breakFor schedules an outage.
func (u *upstream) breakFor(fault behaviour, from, to time.Time) {
	u.set(func(ctx context.Context) bool {
		now := time.Now()
		return now.Before(from) || now.After(to) || fault(ctx)
	})
}

// calls returns when each call so far arrived.
func (u *upstream) calls() []time.Time {
	u.mu.Lock()
	defer u.mu.Unlock()
	return u.arrivals
}

// countBetween counts the times in [from, to).
func countBetween(times []time.Time, from, to time.Time) (n int) {
	for _, t := range times {
		if !t.Before(from) && t.Before(to) {
			n++
		}
	}
	return n
}
