package breakwater

import (
	"context"
	"maps"
	"net/http"
	"net/url"
	"slices"

	"golang.org/x/oauth2/clientcredentials"

	"github.com/breakwater-graphql/breakwater/errmap"
	"github.com/breakwater-graphql/breakwater/internal/config"
	"github.com/breakwater-graphql/breakwater/internal/problem"
	"github.com/breakwater-graphql/breakwater/policy"
	"github.com/breakwater-graphql/breakwater/resolvers"
	"github.com/breakwater-graphql/breakwater/upstreams"
	"github.com/breakwater-graphql/breakwater/upstreams/grpc"
	"github.com/breakwater-graphql/breakwater/upstreams/oauth"
	"github.com/breakwater-graphql/breakwater/upstreams/rest"
)

// connect sets g.upstreams, and returns why reflection failed where it did.
func (g *Gateway) connect(ctx context.Context, problems *problem.List) map[string]error {
	g.upstreams = map[string]*resolvers.Upstream{}
	for name, c := range g.config.Upstreams {
		g.upstreams[name] = newUpstream(ctx, c, int(g.config.Limits.ReplySize), problems)
	}
	return g.reflectAll(ctx)
}

func newUpstream(ctx context.Context, c *config.Upstream, maxReplySize int, problems *problem.List) *resolvers.Upstream {
	u := &resolvers.Upstream{
		Errors:         errmap.Upstream{Name: c.Name, Messages: c.Errors.Messages, Metadata: c.Errors.Metadata},
		Cookies:        c.Cookies.Forward,
		Return:         c.Headers.Return,
		SnakeCase:      c.Names == "snake_case",
		Form:           c.Encoding == "form",
		Forward:        c.Headers.Forward,
		HasCertificate: c.TLS.Cert != "",
	}
	u.Policy = policy.NewUpstream(u.Errors, c.Policy)
	for _, name := range slices.Sorted(maps.Keys(c.Headers.Set)) {
		u.Set = append(u.Set, upstreams.Header{Name: name, Value: c.Headers.Set[name]})
	}
	if client := c.Auth.OAuth2; client != nil && client.TokenURL != nil {
		u.Tokens = newTokenSource(c, u.Errors)
	}
	if c.URL == nil {
		return u
	}
	for name, values := range c.URL.Query() {
		if resolvers.IsCredentialName(name) {
			u.URLSecrets = append(u.URLSecrets, values...)
		}
	}
	if !c.IsGRPC() {
		u.REST = rest.New(rest.Options{URL: c.URL, TLS: c.TLSConfig(), Errors: u.Errors, ErrorFormat: c.Errors.Format, MaxReplySize: maxReplySize})
		return u
	}

	var err error
	u.GRPC, err = grpc.Dial(grpc.Options{
		Address:      c.URL.Host,
		TLS:          c.TLSConfig(),
		Errors:       u.Errors,
		MaxReplySize: maxReplySize,
		UserAgent:    c.Headers.Set["user-agent"],
	})
	if err != nil {
		problems.Addf(c.At, "%v", err)
		return u
	}
	switch {
	case len(c.Protos) > 0:
		var found problem.List
		u.Descriptors, found = grpc.Compile(ctx, c.Protos, c.ImportPaths)
		*problems = append(*problems, found...)
	case c.DescriptorSet != "":
		if u.Descriptors, err = grpc.ReadDescriptorSet(c.DescriptorSet); err != nil {
			problems.Addf(c.At, "%v", err)
		}
	}
	return u
}

func newTokenSource(c *config.Upstream, classifier errmap.Upstream) *oauth.Source {
	client, params := c.Auth.OAuth2, url.Values{}
	for name, text := range client.Params {
		params.Set(name, text)
	}
	// Tokens are rare enough to need no kept connection.
	transport := &http.Transport{DisableKeepAlives: true}
	if c.URL != nil && client.TokenURL.Hostname() == c.URL.Hostname() {
		transport.TLSClientConfig = c.TLSConfig()
	}
	return oauth.New(clientcredentials.Config{
		ClientID:       client.ClientID,
		ClientSecret:   client.ClientSecret,
		TokenURL:       client.TokenURL.String(),
		Scopes:         client.Scopes,
		EndpointParams: params,
	}, transport, classifier)
}

// upstreamStatus returns that of every operation, by upstream and name.
func (g *Gateway) upstreamStatus() []policy.Status {
	g.mu.Lock()
	defer g.mu.Unlock()
	var all []policy.Status
	for _, name := range slices.Sorted(maps.Keys(g.upstreams)) {
		all = append(all, g.upstreams[name].Policy.Status()...)
	}
	return all
}
