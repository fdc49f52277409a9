package rest

import (
	"context"
	"crypto/tls"
	"net"
	"sync/atomic"
	"time"
)

// connectTimeout ends a dial, which may outlive the call that began it.
const connectTimeout = 10 * time.Second

// watchedConn tells a reply that was cut off from one that is not HTTP. To a
// parser, half of a header line looks like the second.
type watchedConn struct {
	net.Conn
	readErr atomic.Pointer[error]
	// abort ends any read or write, now and later.
	abort func()
}

func dial(ctx context.Context, network, address string) (net.Conn, error) {
	conn, err := (&net.Dialer{Timeout: connectTimeout}).DialContext(ctx, network, address)
	if err != nil {
		return nil, err
	}
	return &watchedConn{Conn: conn, abort: func() { _ = conn.SetDeadline(time.Unix(1, 0)) }}, nil
}

func (c *watchedConn) Read(p []byte) (int, error) {
	n, err := c.Conn.Read(p)
	if err != nil {
		c.readErr.CompareAndSwap(nil, new(err))
	}
	return n, err
}

// broken returns the first error that reading from a dialled connection met.
func broken(conn net.Conn) error {
	if secure, ok := conn.(*tls.Conn); ok {
		conn = secure.NetConn()
	}
	if err := conn.(*watchedConn).readErr.Load(); err != nil {
		return *err
	}
	return nil
}
