package breakwater

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"sync"
	"time"

	"github.com/breakwater-graphql/breakwater/internal/config"
	"github.com/breakwater-graphql/breakwater/internal/server"
)

// Address is the config's `listen`.
func (g *Gateway) Address() string { return g.initial.Listen }

// URL is the root of what [Gateway.Serve] serves on listener.
func (g *Gateway) URL(listener net.Listener) string {
	if g.initial.TLSConfig() != nil {
		return "https://" + listener.Addr().String()
	}
	return "http://" + listener.Addr().String()
}

// Serve answers requests on listener, and on the config's `admin`, and runs the
// consumers, until ctx ends. It then finishes the requests in flight, and fails
// if that takes longer than shutdown.timeout. Behind a load balancer, call
// [Gateway.Drain] first.
func (g *Gateway) Serve(ctx context.Context, listener net.Listener) error {
	limits := g.initial.Limits
	settings := server.Settings{
		MaxHeaderSize: int(limits.HeaderSize),
		HeaderTimeout: limits.HeaderTimeout,
		WriteTimeout:  writeTimeout(limits),
		IdleTimeout:   limits.IdleTimeout,
		Log:           g.log,
	}
	if g.initial.Admin != "" {
		adminListener, err := net.Listen("tcp", g.initial.Admin)
		if err != nil {
			return errors.Join(fmt.Errorf("admin: %w", err), listener.Close())
		}
		admin := func(w http.ResponseWriter, r *http.Request) { g.current.Load().admin.ServeHTTP(w, r) }
		defer server.Start(adminListener, http.HandlerFunc(admin), settings).Close()
		g.log.Info("serving admin", "address", adminListener.Addr().String())
	}
	if settings.TLS = g.initial.TLSConfig(); settings.TLS != nil {
		settings.TLS.Certificates, settings.TLS.GetCertificate = nil, g.certificate
	}
	public := server.Start(listener, g, settings)
	g.log.Info("listening", "address", listener.Addr().String())
	var consumers sync.WaitGroup
	consuming, stopConsuming := context.WithCancel(ctx)
	consumers.Go(func() { g.Consume(consuming) })
	defer consumers.Wait()
	defer stopConsuming()
	if err := public.Wait(ctx); err != nil {
		return errors.Join(err, public.Close())
	}

	g.traffic.Drain()
	g.endStreams()
	g.log.Info("stopping", "requests", g.traffic.InFlight())
	timeout := g.current.Load().config.Shutdown.Timeout
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), timeout)
	defer cancel()
	if err := errors.Join(public.Shutdown(ctx), g.traffic.AwaitStreams(ctx)); err != nil {
		return fmt.Errorf("finish the requests in flight within shutdown.timeout (%v): %w", timeout, err)
	}
	return nil
}

// writeTimeout is for net/http, which counts from the end of the request's headers.
func writeTimeout(l config.Limits) time.Duration {
	return l.BodyTimeout + l.RequestTimeout + l.WriteTimeout
}

// certificate is the latest one, so that a reload can renew it.
func (g *Gateway) certificate(*tls.ClientHelloInfo) (*tls.Certificate, error) {
	return &g.current.Load().config.TLSConfig().Certificates[0], nil
}

// Drain makes /readyz fail, and waits for shutdown.drain_delay or the end of
// ctx, so that load balancers can turn away. The gateway goes on serving, but
// then closes its sockets and subscriptions, whose clients connect elsewhere.
func (g *Gateway) Drain(ctx context.Context) {
	g.traffic.Drain()
	delay := g.current.Load().config.Shutdown.DrainDelay
	defer g.endStreams()
	g.log.Info("draining", "delay", delay.String())
	select {
	case <-ctx.Done():
	case <-time.After(delay):
	}
}
