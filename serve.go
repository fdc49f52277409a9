package breakwater

import (
	"context"
	"errors"
	"fmt"
	"net"
	"time"

	"github.com/breakwater-graphql/breakwater/internal/server"
)

// Address is the config's `listen`.
func (g *Gateway) Address() string { return g.config.Listen }

// URL is the root of what [Gateway.Serve] serves on listener.
func (g *Gateway) URL(listener net.Listener) string {
	if g.config.TLSConfig() != nil {
		return "https://" + listener.Addr().String()
	}
	return "http://" + listener.Addr().String()
}

// Serve answers requests on listener, and on the config's `admin`, until ctx
// ends. It then finishes the requests in flight, and fails if that takes longer
// than shutdown.timeout. Behind a load balancer, call [Gateway.Drain] first.
func (g *Gateway) Serve(ctx context.Context, listener net.Listener) error {
	limits := g.config.Limits
	settings := server.Settings{
		MaxHeaderSize: int(limits.HeaderSize),
		HeaderTimeout: limits.HeaderTimeout,
		// net/http counts from the end of the request's headers.
		WriteTimeout: limits.BodyTimeout + limits.RequestTimeout + limits.WriteTimeout,
		IdleTimeout:  limits.IdleTimeout,
		Log:          g.log,
	}
	if g.config.Admin != "" {
		adminListener, err := net.Listen("tcp", g.config.Admin)
		if err != nil {
			return errors.Join(fmt.Errorf("admin: %w", err), listener.Close())
		}
		defer server.Start(adminListener, g.admin, settings).Close()
		g.log.Info("serving admin", "address", adminListener.Addr().String())
	}
	settings.TLS = g.config.TLSConfig()
	public := server.Start(listener, g, settings)
	g.log.Info("listening", "address", listener.Addr().String())
	if err := public.Wait(ctx); err != nil {
		return errors.Join(err, public.Close())
	}

	g.handler.Drain()
	g.log.Info("stopping", "requests", g.handler.InFlight())
	timeout := g.config.Shutdown.Timeout
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), timeout)
	defer cancel()
	if err := public.Shutdown(ctx); err != nil {
		return fmt.Errorf("finish the requests in flight within shutdown.timeout (%v): %w", timeout, err)
	}
	return nil
}

// Drain makes /readyz fail, and waits for shutdown.drain_delay or the end of
// ctx, so that load balancers can turn away. The gateway goes on serving.
func (g *Gateway) Drain(ctx context.Context) {
	g.handler.Drain()
	g.log.Info("draining", "delay", g.config.Shutdown.DrainDelay.String())
	select {
	case <-ctx.Done():
	case <-time.After(g.config.Shutdown.DrainDelay):
	}
}
