package auth

import (
	"net/http"
	"net/netip"
	"strings"
	"time"

	"github.com/maypok86/otter/v2"
	"golang.org/x/time/rate"

	"github.com/breakwater-graphql/breakwater/errmap"
	"github.com/breakwater-graphql/breakwater/internal/identity"
)

// codeRateLimited is the code for a client that is over its rate.
const codeRateLimited = "RATE_LIMITED"

const (
	maxClients   = 100_000
	maxKeyLength = 256
)

// RateLimit gives each client a bucket of operations. It is safe for concurrent use.
type RateLimit struct {
	perSecond rate.Limit
	burst     int
	header    string
	buckets   *otter.Cache[client, *rate.Limiter]
}

// client has a subject or an address, so that neither can pose as the other.
type client struct{ subject, address string }

// NewRateLimit tells clients apart by their token's subject, or else by the last
// value of header, or else by their address. header may be empty.
func NewRateLimit(perSecond float64, burst int, header string) *RateLimit {
	buckets := otter.Must(&otter.Options[client, *rate.Limiter]{MaximumSize: maxClients, Executor: func(upkeep func()) { upkeep() }})
	return &RateLimit{rate.Limit(perSecond), burst, header, buckets}
}

// Take spends one operation of r's client, or says when there will be one.
func (l *RateLimit) Take(r *http.Request) *errmap.Error {
	bucket, _ := l.buckets.ComputeIfAbsent(l.clientOf(r), func() (*rate.Limiter, bool) {
		return rate.NewLimiter(l.perSecond, l.burst), false
	})
	if bucket.Allow() {
		return nil
	}
	err := errmap.New(errmap.ResourceExhausted, "this client has sent too many requests")
	wait := time.Duration((1 - bucket.Tokens()) / float64(l.perSecond) * float64(time.Second))
	err.Code, err.RetryAfter = codeRateLimited, max(wait, 0).Truncate(time.Millisecond)+time.Millisecond
	return err
}

func (l *RateLimit) clientOf(r *http.Request) client {
	if id := identity.From(r.Context()); id != nil && id.Subject != "" {
		return client{subject: id.Subject}
	}
	address := r.RemoteAddr
	if values := r.Header.Values(l.header); len(values) > 0 {
		// Only the last is the proxy's own word. A client can write the others.
		last := values[len(values)-1]
		address = strings.TrimSpace(last[strings.LastIndexByte(last, ',')+1:])
	}
	ip, err := netip.ParseAddr(address)
	if withPort, notOne := netip.ParseAddrPort(address); notOne == nil {
		ip, err = withPort.Addr(), nil
	}
	if ip = ip.Unmap(); err != nil {
		return client{address: address[:min(len(address), maxKeyLength)]}
	}
	network, _ := ip.Prefix(min(ip.BitLen(), 64)) // one IPv6 host has a whole /64
	return client{address: network.String()}
}
