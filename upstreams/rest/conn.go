package rest

import (
	"context"
	"crypto/tls"
	"errors"
	"net"
	"os"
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
	// overdue, if not nil, is called when a read times out, which then goes on.
	overdue func()
}

func dial(ctx context.Context, network, address string) (net.Conn, error) {
	conn, err := (&net.Dialer{Timeout: connectTimeout}).DialContext(ctx, network, address)
	if err != nil {
		return nil, err
	}
	return &watchedConn{Conn: conn}, nil
}

func (c *watchedConn) Read(p []byte) (int, error) {
	n, err := c.Conn.Read(p)
	if n == 0 && c.overdue != nil && errors.Is(err, os.ErrDeadlineExceeded) {
		c.overdue()
		n, err = c.Conn.Read(p)
	}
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
