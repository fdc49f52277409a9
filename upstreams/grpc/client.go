// Package grpc calls gRPC services whose types are known only at run time, from
// proto files, a descriptor set or reflection.
package grpc

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"

	grpcgo "google.golang.org/grpc"
	"google.golang.org/grpc/backoff"
	"google.golang.org/grpc/connectivity"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/credentials/insecure"
	_ "google.golang.org/grpc/encoding/gzip" // Lets replies be compressed.
	"google.golang.org/grpc/keepalive"

	"github.com/breakwater-graphql/breakwater/errmap"
)

// Options say where a service is, and how its failures are reported.
type Options struct {
	// Address is host:port. The port defaults to 443 with TLS, and else to 80.
	Address string
	// TLS is nil for a connection in plain text.
	TLS    *tls.Config
	Errors errmap.Upstream
	// MaxReplySize bounds a reply, before and after decompression. Zero is 4 MiB.
	MaxReplySize int
	// UserAgent starts the user-agent header, which gRPC sets for a connection
	// rather than a call.
	UserAgent string

	// hosts is nil for the system's resolver.
	hosts hostResolver
}

const (
	defaultMaxReplySize = 4 << 20

	// With gRPC's own backoff, calls go on failing long after an outage is over.
	firstReconnectDelay = 100 * time.Millisecond
	maxReconnectDelay   = time.Second
	connectTimeout      = 10 * time.Second

	// A connection that has calls and stays silent for pingAfter is pinged, and
	// dropped if pingTimeout passes with no answer. On Linux, pingTimeout also
	// bounds how long sent data may go unacknowledged. A stock server hangs up at
	// the fourth ping in a row, so pingAfter must be long beside any call.
	pingAfter   = 30 * time.Second
	pingTimeout = 10 * time.Second

	// Fixed windows spare the ping that gRPC otherwise sends after a reply, to
	// size them.
	streamWindow     = 4 << 20
	connectionWindow = 16 << 20

	// A subscription may be silent for any time, so its pings must be as rare as
	// a stock server demands. Its window is all that a slow reader can hold up.
	subscriptionPingAfter = 5*time.Minute + 10*time.Second
	subscriptionWindow    = 64 << 10
)

// Client is a connection to every address of one service. It is safe for
// concurrent use.
type Client struct {
	classifier
	conn *grpcgo.ClientConn
	// streams is for subscriptions, and connects at the first. Kept apart, they
	// cannot use up the streams that a server allows one connection.
	streams   *grpcgo.ClientConn
	exchanges sync.Pool
}

// Dial starts connecting, and returns at once. A service that is down is not an
// error: calls fail until it is up.
func Dial(options Options) (*Client, error) { return dial(options) }

func dial(options Options, extra ...grpcgo.DialOption) (*Client, error) {
	security := insecure.NewCredentials()
	if options.TLS != nil {
		security = credentials.NewTLS(options.TLS)
	}
	shared := slices.Clip(append(extra,
		grpcgo.WithTransportCredentials(security),
		grpcgo.WithUserAgent(cmp.Or(options.UserAgent, "breakwater")),
		grpcgo.WithResolvers(dnsBuilder{cmp.Or[hostResolver](options.hosts, net.DefaultResolver)}),
		grpcgo.WithNoProxy(),
		grpcgo.WithDisableRetry(),
		grpcgo.WithDisableServiceConfig(),
		grpcgo.WithDefaultServiceConfig(`{"loadBalancingConfig": [{"round_robin": {}}]}`),
		grpcgo.WithIdleTimeout(0),
		grpcgo.WithConnectParams(grpcgo.ConnectParams{
			Backoff: backoff.Config{
				BaseDelay:  firstReconnectDelay,
				MaxDelay:   maxReconnectDelay,
				Multiplier: backoff.DefaultConfig.Multiplier,
				Jitter:     backoff.DefaultConfig.Jitter,
			},
			MinConnectTimeout: connectTimeout,
		}),
		grpcgo.WithStaticConnWindowSize(connectionWindow),
	))
	connect := func(pingAfter time.Duration, window int32) (*grpcgo.ClientConn, error) {
		return grpcgo.NewClient(options.target(), append(shared,
			grpcgo.WithKeepaliveParams(keepalive.ClientParameters{Time: pingAfter, Timeout: pingTimeout}),
			grpcgo.WithStaticStreamWindowSize(window),
		)...)
	}
	conn, err := connect(pingAfter, streamWindow)
	if err != nil {
		return nil, fmt.Errorf("set up the connection to %s: %w", options.Address, err)
	}
	streams, err := connect(subscriptionPingAfter, subscriptionWindow)
	if err != nil {
		return nil, errors.Join(fmt.Errorf("set up the connection to %s: %w", options.Address, err), conn.Close())
	}
	conn.Connect()
	c := &Client{conn: conn, streams: streams, classifier: classifier{options.Errors, cmp.Or(options.MaxReplySize, defaultMaxReplySize)}}
	c.exchanges.New = func() any { return newExchange(c.maxReplySize) }
	return c, nil
}

// target names the resolver, so that a host called "unix" is still a host.
func (o Options) target() string {
	host, port, err := net.SplitHostPort(o.Address)
	if err != nil {
		host = strings.Trim(o.Address, "[]")
	}
	if o.TLS != nil {
		port = cmp.Or(port, "443")
	}
	return (&url.URL{Scheme: "dns", Path: "/" + net.JoinHostPort(host, cmp.Or(port, "80"))}).String()
}

// Close drops the connections, and fails the calls that are under way.
func (c *Client) Close() error { return errors.Join(c.conn.Close(), c.streams.Close()) }

// WatchConnection calls onReady whenever the service becomes reachable, at first
// and after each loss, until ctx ends. Calls never overlap, and a reconnection
// during one causes another.
func (c *Client) WatchConnection(ctx context.Context, onReady func()) {
	ready := make(chan struct{}, 1)
	go func() {
		defer close(ready)
		for {
			state := c.conn.GetState()
			if state == connectivity.Ready {
				select {
				case ready <- struct{}{}:
				default:
				}
			}
			if !c.conn.WaitForStateChange(ctx, state) {
				return
			}
		}
	}()
	for range ready {
		if ctx.Err() == nil {
			onReady()
		}
	}
}
