package breakwater

import (
	"context"
	"errors"
	"fmt"

	"github.com/breakwater-graphql/breakwater/internal/problem"
)

// Reload reads the files again, and serves new requests from them. Requests under
// way finish as they began, and upstreams that have not changed keep their
// connections, tokens, breakers and budgets.
//
// If the files have any problem, nothing changes, and the error lists them all.
// A setting of the listeners keeps its value until a restart. Both are logged.
func (g *Gateway) Reload(ctx context.Context) error {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.life.Err() != nil {
		return errors.New("the gateway is closed")
	}
	f, problems := readFiles(g.initial.File, g.options)
	if f.config == nil {
		return g.refuse(problems)
	}
	old := g.current.Load()
	unapplied := f.config.KeepListeners(old.config)
	next := g.newSnapshot(f, g.connect(ctx, f, old.upstreams, &problems), &problems)
	if err := ctx.Err(); err != nil {
		return errors.Join(fmt.Errorf("reload: %w", err), next.disconnect())
	}
	if problems != nil {
		return errors.Join(g.refuse(problems), next.disconnect())
	}

	g.stale.Resize(int(f.config.Limits.StaleSize))
	g.describeToLab(next)
	g.watchDescriptors(next)
	g.swap(next)
	for _, p := range unapplied {
		g.options.Logger.Warn("a change needs a restart", "at", p.At.String(), "key", p.Message)
	}
	g.log.Info("reloaded", "config", f.config.File)
	return nil
}

// refuse logs past the sampler, since each problem has to be read.
func (g *Gateway) refuse(problems problem.List) error {
	for _, p := range problems {
		g.options.Logger.Error("not reloaded", "at", p.At.String(), "cause", p.Message)
	}
	return problems
}

// swap retires the current snapshot when its last request ends. g.mu must be held.
func (g *Gateway) swap(next *snapshot) {
	old := g.current.Swap(next)
	close(old.replaced)
	old.endStreams()
	old.leave()
	g.background.Go(func() {
		select {
		case <-old.idle:
		case <-g.life.Done():
		}
		if err := old.disconnect(); err != nil {
			g.log.Warn("cannot close a connection", "cause", err)
		}
	})
}

func (g *Gateway) describeToLab(s *snapshot) {
	if g.lab == nil {
		return
	}
	protocols := map[string]string{}
	for name, u := range s.upstreams {
		protocols[name] = u.Protocol()
	}
	for _, b := range s.schema.Bindings {
		if b.GraphQL != nil {
			protocols[b.Upstream] = "GraphQL"
		}
	}
	for _, dropped := range g.lab.Describe(s.schema, protocols) {
		g.log.Info("dropped a fault whose target is gone", "fault", dropped.String())
	}
}
