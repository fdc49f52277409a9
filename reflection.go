package breakwater

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/breakwater-graphql/breakwater/internal/problem"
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

// isReflected says that the upstream's descriptors come from itself.
func (u *upstream) isReflected() bool {
	return u.GRPC != nil && len(u.config.Protos) == 0 && u.config.DescriptorSet == ""
}

func (u *upstream) reflectOnce(ctx context.Context, timeout time.Duration) (*grpc.Descriptors, error) {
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

// reflectAll asks each upstream once, before it is in any snapshot.
func reflectAll(ctx context.Context, all map[string]*upstream) {
	var asking sync.WaitGroup
	for _, u := range all {
		if !u.isReflected() {
			continue
		}
		asking.Go(func() {
			var descriptors *grpc.Descriptors
			if descriptors, u.unreflected = u.reflectOnce(ctx, firstReflectionTimeout); u.unreflected == nil {
				u.Descriptors = descriptors
			}
		})
	}
	asking.Wait()
}

// watchDescriptors reflects again whenever an upstream of s is connected to, since
// it may have come back as another version. It ends the earlier watch. g.mu must
// be held.
func (g *Gateway) watchDescriptors(s *snapshot) {
	g.stopReflecting()
	var ctx context.Context
	ctx, g.stopReflecting = context.WithCancel(g.life)
	for name, u := range s.upstreams {
		if u.unreflected != nil {
			g.log.Warn("cannot read descriptors by reflection yet", "upstream", name, "cause", u.unreflected)
		}
		if u.isReflected() {
			g.background.Go(func() {
				u.GRPC.WatchConnection(ctx, func() { g.refresh(ctx, name, u) })
			})
		}
	}
}

// refresh keeps trying, since an upstream may accept connections before it is
// ready to answer.
func (g *Gateway) refresh(ctx context.Context, name string, u *upstream) {
	for delay := firstReflectionRetry; ; delay = min(2*delay, lastReflectionRetry) {
		descriptors, err := u.reflectOnce(ctx, reflectionTimeout)
		if err == nil {
			g.adopt(ctx, name, descriptors)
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

// adopt swaps in a snapshot with new descriptors, unless a reload has ended ctx.
// It cannot refuse them as a reload would, since the old ones are no longer true.
func (g *Gateway) adopt(ctx context.Context, name string, descriptors *grpc.Descriptors) {
	g.mu.Lock()
	defer g.mu.Unlock()
	old := g.current.Load()
	if ctx.Err() != nil || old.upstreams[name].Descriptors.Equal(descriptors) {
		return
	}
	changed, all := *old.upstreams[name], maps.Clone(old.upstreams)
	changed.Descriptors, changed.unreflected, all[name] = descriptors, nil, &changed
	var problems problem.List
	g.swap(g.newSnapshot(old.files, all, &problems))
	for _, p := range problems {
		g.log.Error("the schema does not match an upstream", "at", p.At.String(), "cause", p.Message)
	}
	g.log.Info("read new descriptors", "upstream", name)
}
