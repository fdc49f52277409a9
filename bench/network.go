package main

import (
	"net"
	"sync"
)

// network is a listener that can be cut off while it keeps its port.
type network struct {
	net.Listener

	mu    sync.Mutex
	isCut bool
	conns []net.Conn
}

func (n *network) Accept() (net.Conn, error) {
	for {
		conn, err := n.Listener.Accept()
		if err != nil {
			return nil, err
		}
		if n.admit(conn) {
			return conn, nil
		}
		conn.Close()
	}
}

func (n *network) admit(conn net.Conn) bool {
	n.mu.Lock()
	defer n.mu.Unlock()
	if !n.isCut {
		n.conns = append(n.conns, conn)
	}
	return !n.isCut
}

// cut closes every connection, old or new, until mend.
func (n *network) cut() {
	n.mu.Lock()
	defer n.mu.Unlock()
	for _, conn := range n.conns {
		conn.Close()
	}
	n.isCut, n.conns = true, nil
}

func (n *network) mend() {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.isCut = false
}
