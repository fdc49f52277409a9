package harness

import (
	"net"
	"sync"
	"testing"
)

// listener is a loopback listener that can cut its connections.
type listener struct {
	net.Listener

	mu    sync.Mutex
	down  bool
	conns []net.Conn
}

func listen(t testing.TB) *listener {
	t.Helper()
	socket, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	t.Cleanup(func() { socket.Close() })
	return &listener{Listener: socket}
}

func (l *listener) Accept() (net.Conn, error) {
	for {
		conn, err := l.Listener.Accept()
		if err != nil || l.admit(conn) {
			return conn, err
		}
		conn.Close()
	}
}

func (l *listener) admit(conn net.Conn) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	if !l.down {
		l.conns = append(l.conns, conn)
	}
	return !l.down
}

func (l *listener) setDown(down bool) {
	l.mu.Lock()
	l.down = down
	l.mu.Unlock()
	if down {
		l.cut()
	}
}

func (l *listener) cut() {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, conn := range l.conns {
		conn.Close()
	}
	l.conns = nil
}

// RefusingAddress returns a loopback host:port that refuses connections. It is
// the near end of a connection of the test's own, so no server can take it, as
// one might take the port of a listener that was closed.
func RefusingAddress(t testing.TB) string {
	t.Helper()
	dialer := net.Dialer{LocalAddr: &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)}}
	conn, err := dialer.DialContext(t.Context(), "tcp", listen(t).Addr().String())
	must(t, err)
	t.Cleanup(func() { conn.Close() })
	return conn.LocalAddr().String()
}
