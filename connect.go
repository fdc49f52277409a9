package breakwater

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/breakwater-graphql/breakwater/errmap"
	"github.com/breakwater-graphql/breakwater/internal/config"
	"github.com/breakwater-graphql/breakwater/internal/problem"
	"github.com/breakwater-graphql/breakwater/policy"
	"github.com/breakwater-graphql/breakwater/resolvers"
	"github.com/breakwater-graphql/breakwater/upstreams"
	"github.com/breakwater-graphql/breakwater/upstreams/grpc"
)

// upstream is a service as one snapshot sees it.
type upstream struct {
	resolvers.Upstream
	config *config.Upstream
	link   *link
	// unreflected says why reflection failed, if it did.
	unreflected error
}

// connect makes the upstreams of f, keeping what it can of those that are running.
func (g *Gateway) connect(ctx context.Context, f files, running map[string]*upstream, problems *problem.List) map[string]*upstream {
	c, all := f.config, map[string]*upstream{}
	for name, settings := range c.Upstreams {
		u := newUpstream(settings)
		maxReplySize := int(c.Limits.ReplySize)
		if old := running[name]; old != nil && old.config.SameConnection(settings) && old.link.maxReplySize == maxReplySize {
			u.inherit(old)
		} else {
			u.link = newLink(settings, u.Errors, maxReplySize, problems)
		}
		u.REST, u.GRPC, u.Kafka = u.link.rest, u.link.grpc, u.link.kafka
		u.readDescriptors(ctx, problems)
		all[name] = u
	}
	g.addResolvers(all, f, running, problems)
	reflectAll(ctx, all)
	return all
}

// inherit takes the state that an upstream's unchanged settings still describe.
func (u *upstream) inherit(old *upstream) {
	u.link = old.link
	if u.config.Policy == old.config.Policy {
		u.Policy = old.Policy
	}
	if u.config.SameAuth(old.config) {
		u.Tokens = old.Tokens
	}
	if old.isReflected() { // in case it is down just now
		u.Descriptors = old.Descriptors
	}
}

func newUpstream(c *config.Upstream) *upstream {
	u := &upstream{config: c, Upstream: resolvers.Upstream{
		Errors:         errmap.Upstream{Name: c.Name, Messages: c.Errors.Messages, Metadata: c.Errors.Metadata},
		Cookies:        c.Cookies.Forward,
		Return:         c.Headers.Return,
		SnakeCase:      c.Names == "snake_case",
		Form:           c.Encoding == "form",
		Forward:        c.Headers.Forward,
		HasCertificate: c.TLS.Cert != "",
		Identity:       fmt.Sprintf("%v %q %v", c.URL, c.TLS.Cert, c.Auth.OAuth2),
	}}
	u.Policy = policy.NewUpstream(u.Errors, c.Policy)
	for _, name := range slices.Sorted(maps.Keys(c.Headers.Set)) {
		u.Set = append(u.Set, upstreams.Header{Name: name, Value: c.Headers.Set[name]})
	}
	u.Tokens = c.TokenSource(u.Errors)
	if c.URL == nil {
		return u
	}
	for name, values := range c.URL.Query() {
		if resolvers.IsCredentialName(name) {
			u.URLSecrets = append(u.URLSecrets, values...)
		}
	}
	return u
}

func (u *upstream) readDescriptors(ctx context.Context, problems *problem.List) {
	switch c := u.config; {
	case u.GRPC == nil:
	case len(c.Protos) > 0:
		var found problem.List
		u.Descriptors, found = grpc.Compile(ctx, c.Protos, c.ImportPaths)
		*problems = append(*problems, found...)
	case c.DescriptorSet != "":
		var err error
		if u.Descriptors, err = grpc.ReadDescriptorSet(c.DescriptorSet); err != nil {
			problems.Addf(c.At, "%v", err)
		}
	}
}
