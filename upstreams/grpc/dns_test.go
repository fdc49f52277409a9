package grpc

import (
	"context"
	"errors"
	"net"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	grpcgo "google.golang.org/grpc"
	"google.golang.org/grpc/test/bufconn"
)

// containers is a network in memory with its own DNS, for one service's name.
type containers struct {
	t *testing.T
	// silent makes an address with no server swallow connections, and not refuse them.
	silent bool

	mu        sync.Mutex
	records   []string
	lookups   int
	listeners map[string]*bufconn.Listener
}

func newContainers(t *testing.T) *containers {
	return &containers{t: t, listeners: map[string]*bufconn.Listener{}}
}

func (n *containers) LookupHost(_ context.Context, host string) ([]string, error) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.lookups++
	if host != "inventory" || len(n.records) == 0 {
		return nil, &net.DNSError{Err: "no such host", Name: host, IsNotFound: true}
	}
	return n.records, nil
}

func (n *containers) publish(ips ...string) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.records = ips
}

// start runs a server that answers with its own address.
func (n *containers) start(ip string) (stop func()) {
	address, listener := net.JoinHostPort(ip, "9003"), bufconn.Listen(1<<16)
	server := echoServer(func(context.Context, string) (string, error) { return ip, nil })
	serveOn(n.t, listener, server)
	n.mu.Lock()
	defer n.mu.Unlock()
	n.listeners[address] = listener
	return func() {
		n.mu.Lock()
		delete(n.listeners, address)
		n.mu.Unlock()
		server.Stop()
	}
}

func (n *containers) dial(ctx context.Context, address string) (net.Conn, error) {
	n.mu.Lock()
	listener := n.listeners[address]
	n.mu.Unlock()
	if listener != nil {
		return listener.DialContext(ctx)
	}
	if n.silent {
		<-ctx.Done()
	}
	return nil, errors.New("no route to host")
}

func (n *containers) caller() caller {
	return newCaller(n.t, Options{Address: "inventory:9003", hosts: n}, grpcgo.WithContextDialer(n.dial))
}

func wantAnswerFrom(c caller, ip string) {
	c.Helper()
	ctx, cancel := context.WithTimeout(c.Context(), time.Millisecond)
	defer cancel()
	if got, failure := c.say(ctx, ""); got != ip {
		c.Errorf("got %q (%v), want an answer from %s", got, failure, ip)
	}
}

func TestRestartedContainerIsFoundInSeconds(t *testing.T) {
	for _, outage := range []time.Duration{0, 3 * time.Second, 10 * time.Minute} {
		for _, silent := range []bool{false, true} {
			synctest.Test(t, func(t *testing.T) {
				n := newContainers(t)
				n.silent = silent
				stop := n.start("127.0.0.2")
				n.publish("127.0.0.2")
				c := n.caller()
				wantAnswerFrom(c, "127.0.0.2")

				n.publish()
				stop()
				time.Sleep(outage)
				n.start("127.0.0.3")
				n.publish("127.0.0.3")
				time.Sleep(1100 * time.Millisecond)
				wantAnswerFrom(c, "127.0.0.3")

				n.mu.Lock()
				defer n.mu.Unlock()
				if most := int(outage.Seconds()) + 2; n.lookups > most {
					t.Errorf("made %d lookups, want at most %d", n.lookups, most)
				}
			})
		}
	}
}

func TestNameThatAppearsLateIsFound(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		n := newContainers(t)
		c := n.caller()
		time.Sleep(10 * time.Minute)
		c.wantFailure(t.Context(), neverSent)
		n.start("::1")
		n.publish("::1")
		time.Sleep(1100 * time.Millisecond)
		wantAnswerFrom(c, "::1")
	})
}

func TestConnectionOutlivesDNSAndFollowsItsNextAnswer(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		n := newContainers(t)
		n.start("127.0.0.2")
		n.start("127.0.0.3")
		n.publish("127.0.0.2")
		c := n.caller()
		wantAnswerFrom(c, "127.0.0.2")

		n.publish()
		time.Sleep(time.Minute)
		wantAnswerFrom(c, "127.0.0.2")

		for _, ip := range []string{"127.0.0.3", "127.0.0.2"} {
			n.publish(ip)
			time.Sleep(5100 * time.Millisecond)
			wantAnswerFrom(c, ip)
		}
	})
}
