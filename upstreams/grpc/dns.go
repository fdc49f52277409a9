package grpc

import (
	"context"
	"fmt"
	"net"
	"slices"
	"time"

	"google.golang.org/grpc/resolver"
)

const (
	// lookupPause is the least time between lookups, and all of it after a failed one.
	lookupPause = time.Second
	// lookupPeriod finds new replicas, and a move from an address that has gone silent.
	lookupPeriod = 5 * time.Second
)

// hostResolver is the part of [net.Resolver] that finds a service.
type hostResolver interface {
	LookupHost(ctx context.Context, host string) ([]string, error)
}

// dnsBuilder replaces gRPC's own resolver, which waits 30 seconds between
// lookups and up to two minutes after failed ones. A stopped container's name
// does not resolve, and it may start again at another address.
type dnsBuilder struct{ hosts hostResolver }

func (dnsBuilder) Scheme() string { return "dns" }

func (b dnsBuilder) Build(target resolver.Target, conn resolver.ClientConn, _ resolver.BuildOptions) (resolver.Resolver, error) {
	host, port, err := net.SplitHostPort(target.Endpoint())
	if err != nil {
		return nil, fmt.Errorf("read the address: %w", err)
	}
	ctx, cancel := context.WithCancel(context.Background())
	w := &dnsWatcher{hosts: b.hosts, conn: conn, host: host, port: port, asked: make(chan struct{}, 1), cancel: cancel}
	go w.watch(ctx)
	return w, nil
}

// dnsWatcher keeps a connection's addresses current.
type dnsWatcher struct {
	hosts      hostResolver
	conn       resolver.ClientConn
	host, port string
	asked      chan struct{}
	cancel     context.CancelFunc
	// known is what the last lookup found.
	known []string
}

// ResolveNow is called by gRPC when a connection is lost, or cannot be made.
func (w *dnsWatcher) ResolveNow(resolver.ResolveNowOptions) {
	select {
	case w.asked <- struct{}{}:
	default:
	}
}

func (w *dnsWatcher) Close() { w.cancel() }

func (w *dnsWatcher) watch(ctx context.Context) {
	for ctx.Err() == nil {
		err := w.lookUp(ctx)
		if err != nil {
			w.conn.ReportError(err) // gRPC keeps the addresses that it has.
		}
		select {
		case <-ctx.Done():
		case <-time.After(lookupPause):
		}
		if err == nil {
			select {
			case <-ctx.Done():
			case <-w.asked:
			case <-time.After(lookupPeriod - lookupPause):
			}
		}
	}
}

func (w *dnsWatcher) lookUp(ctx context.Context) error {
	found, err := w.hosts.LookupHost(ctx, w.host)
	if err != nil {
		w.known = nil
		return err
	}
	found = slices.Sorted(slices.Values(found))
	if slices.Equal(found, w.known) {
		return nil
	}
	w.known = found
	var state resolver.State
	for _, ip := range found {
		state.Addresses = append(state.Addresses, resolver.Address{Addr: net.JoinHostPort(ip, w.port)})
	}
	return w.conn.UpdateState(state)
}
