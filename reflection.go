package breakwater

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/breakwater-graphql/breakwater/internal/telemetry"
	"github.com/breakwater-graphql/breakwater/resolvers"
	"github.com/breakwater-graphql/breakwater/upstreams"
	"github.com/breakwater-graphql/breakwater/upstreams/grpc"
)

const (
	// firstReflectionTimeout is how long a silent upstream can hold up start-up.
	firstReflectionTimeout = 3 * time.Second
	reflectionTimeout      = 30 * time.Second
	firstReflectionRetry   = 250 * time.Millisecond
	lastReflectionRetry    = 10 * time.Second
)

// reflected returns the upstreams whose descriptors come from themselves.
func (g *Gateway) reflected() map[string]*resolvers.Upstream {
	found := map[string]*resolvers.Upstream{}
	for name, u := range g.upstreams {
		if c := g.config.Upstreams[name]; u.GRPC != nil && len(c.Protos) == 0 && c.DescriptorSet == "" {
			found[name] = u
		}
	}
	return found
}

func reflect(ctx context.Context, u *resolvers.Upstream, timeout time.Duration) (*grpc.Descriptors, error) {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	headers := u.Set
	var secrets []string
	if u.Tokens != nil {
		secrets = []string{u.Tokens.Secret()}
		token, err := u.Tokens.Token(ctx)
		if err != nil {
			return nil, telemetry.RedactCause(err, secrets)
		}
		headers = append(slices.Clip(headers), upstreams.Header{Name: "authorization", Value: "Bearer " + token})
	}
	descriptors, err := u.GRPC.Reflect(ctx, headers)
	if err == nil {
		return descriptors, nil
	}
	for _, h := range headers {
		if resolvers.IsCredentialName(h.Name) {
			secrets = append(secrets, h.Value)
		}
	}
	return nil, telemetry.RedactCause(err, secrets)
}

// reflectAll asks each upstream once, before there is any snapshot.
func (g *Gateway) reflectAll(ctx context.Context) map[string]error {
	failures := map[string]error{}
	var asking sync.WaitGroup
	for name, u := range g.reflected() {
		asking.Go(func() {
			var err error
			if u.Descriptors, err = reflect(ctx, u, firstReflectionTimeout); err != nil {
				g.mu.Lock()
				defer g.mu.Unlock()
				failures[name] = err
			}
		})
	}
	asking.Wait()
	return failures
}

// watchDescriptors reflects again whenever an upstream is connected to, since it
// may have come back as another version.
func (g *Gateway) watchDescriptors(ctx context.Context) {
	ctx, g.stop = context.WithCancel(context.WithoutCancel(ctx))
	for name, u := range g.reflected() {
		g.watchers.Go(func() {
			u.GRPC.WatchConnection(ctx, func() { g.refresh(ctx, name, u) })
		})
	}
}

// refresh keeps trying, since an upstream may accept connections before it is
// ready to answer.
func (g *Gateway) refresh(ctx context.Context, name string, u *resolvers.Upstream) {
	for delay := firstReflectionRetry; ; delay = min(2*delay, lastReflectionRetry) {
		descriptors, err := reflect(ctx, u, reflectionTimeout)
		if err == nil {
			g.adopt(name, descriptors)
			return
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(delay):
			g.log.Warn("cannot read descriptors by reflection yet", "upstream", name, "cause", err)
		}
	}
}

func (g *Gateway) adopt(name string, descriptors *grpc.Descriptors) {
	g.mu.Lock()
	defer g.mu.Unlock()
	changed := *g.upstreams[name]
	if changed.Descriptors.Equal(descriptors) {
		return
	}
	changed.Descriptors = descriptors
	g.upstreams = maps.Clone(g.upstreams)
	g.upstreams[name] = &changed
	for _, p := range g.rebuild() {
		g.log.Error("the schema does not match an upstream", "at", p.At.String(), "cause", p.Message)
	}
	g.log.Info("read new descriptors", "upstream", name)
}
