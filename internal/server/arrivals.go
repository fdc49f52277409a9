package server

import (
	"context"
	"net"
	"net/http"
	"sync"
	"time"
)

// arrivals are the connections whose first request has not been answered. A
// client can repeat a request that fails on a used connection, which it knows
// may have gone stale, but takes a failure on a new one as final.
type arrivals struct {
	mu     sync.Mutex
	states map[net.Conn]http.ConnState
}

func (a *arrivals) track(conn net.Conn, state http.ConnState) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if _, known := a.states[conn]; state == http.StateNew || known && state == http.StateActive {
		a.states[conn] = state
	} else if known {
		delete(a.states, conn)
	}
}

// await returns when no connection is in state, or when ctx ends.
func (a *arrivals) await(ctx context.Context, state http.ConnState) {
	ticker := time.NewTicker(5 * time.Millisecond)
	defer ticker.Stop()
	for len(a.in(state)) > 0 && ctx.Err() == nil {
		<-ticker.C
	}
}

func (a *arrivals) closeSilent() {
	for _, conn := range a.in(http.StateNew) {
		_ = conn.Close() // there is nothing on it to lose
	}
}

func (a *arrivals) in(state http.ConnState) []net.Conn {
	a.mu.Lock()
	defer a.mu.Unlock()
	var conns []net.Conn
	for conn, s := range a.states {
		if s == state {
			conns = append(conns, conn)
		}
	}
	return conns
}
