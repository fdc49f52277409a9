package grpc

import (
	"context"
	"errors"
	"net"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	grpcgo "google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/grpc/test/bufconn"
)

// These tests are about time, so they run on synctest's clock, which needs a
// network in memory.
type network struct {
	down atomic.Bool
	// era ends for every open connection at once: its bytes vanish from then on.
	era atomic.Int32
}

type mortalConn struct {
	net.Conn
	network *network
	era     int32
}

func (c mortalConn) Write(p []byte) (int, error) {
	if c.network.era.Load() != c.era {
		return len(p), nil
	}
	return c.Conn.Write(p)
}

func (n *network) serve(t *testing.T, say handler) caller {
	listener := bufconn.Listen(1 << 16)
	serveOn(t, listener, echoServer(say))
	return newCaller(t, Options{Address: "127.0.0.1"}, grpcgo.WithContextDialer(func(ctx context.Context, _ string) (net.Conn, error) {
		if n.down.Load() {
			return nil, errors.New("connection refused")
		}
		conn, err := listener.DialContext(ctx)
		return mortalConn{conn, n, n.era.Load()}, err
	}))
}

func TestRecoversSoonAfterALongOutage(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var n network
		n.down.Store(true)
		c := n.serve(t, echo)
		time.Sleep(5 * time.Minute)
		c.wantFailure(t.Context(), neverSent)
		n.down.Store(false)
		time.Sleep(1300 * time.Millisecond)
		c.mustSay("back")
	})
}

func TestSilentPeerIsReplaced(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var n network
		c := n.serve(t, echo)
		c.mustSay("alive")
		n.era.Add(1)
		for start := time.Now(); time.Since(start) < time.Minute; {
			ctx, cancel := context.WithTimeout(t.Context(), 3*time.Second)
			_, failure := c.say(ctx, "anyone?")
			cancel()
			if failure == nil {
				return
			}
			time.Sleep(time.Second)
		}
		t.Error("calls still fail after a minute")
	})
}

func TestPingsDoNotCostASlowCallItsConnection(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := new(network).serve(t, func(_ context.Context, text string) (string, error) {
			time.Sleep(80 * time.Second)
			return text, nil
		})
		for range 5 {
			time.Sleep(time.Hour)
			c.mustSay("slowly")
		}
	})
}

func TestDeadlineReachesTheServerAndItsEchoIsOurs(t *testing.T) {
	for _, code := range []codes.Code{codes.DeadlineExceeded, codes.Canceled} {
		for _, early := range []time.Duration{-time.Second, 0, 2 * time.Millisecond} {
			synctest.Test(t, func(t *testing.T) {
				start := time.Now()
				c := new(network).serve(t, func(ctx context.Context, _ string) (string, error) {
					deadline, _ := ctx.Deadline()
					if got := deadline.Sub(start); got != 3*time.Second {
						t.Errorf("the server was given %v", got)
					}
					time.Sleep(time.Until(deadline) - early)
					return "", status.Error(code, "out of time")
				})
				ctx, cancel := context.WithTimeout(t.Context(), 3*time.Second)
				defer cancel()
				c.wantFailure(ctx, timedOut)
				if took := time.Since(start); took != 3*time.Second || ctx.Err() == nil {
					t.Errorf("the call took %v, and its context says %v", took, ctx.Err())
				}
				time.Sleep(time.Second) // The handler must end within the test.
			})
		}
	}
}
