package importer

import (
	"context"
	"fmt"
	"maps"
	"time"

	"github.com/breakwater-graphql/breakwater/errmap"
	"github.com/breakwater-graphql/breakwater/internal/config"
	"github.com/breakwater-graphql/breakwater/internal/importer/graphql"
	"github.com/breakwater-graphql/breakwater/internal/telemetry"
	"github.com/breakwater-graphql/breakwater/upstreams"
	"github.com/breakwater-graphql/breakwater/upstreams/grpc"
)

// askTimeout bounds reflection and introspection.
const askTimeout = 20 * time.Second

// settingsFor gives the credentials of an upstream that is already in the
// config, but only at that upstream's own address.
func settingsFor(given, existing *config.Upstream) *config.Upstream {
	if existing != nil && existing.URL != nil && existing.URL.Scheme == given.URL.Scheme && existing.URL.Host == given.URL.Host {
		return existing
	}
	return given
}

// headersFor returns those that the gateway would send of its own accord.
func headersFor(ctx context.Context, settings *config.Upstream) (map[string]string, error) {
	tokens := settings.TokenSource(errmap.Upstream{Name: settings.Name})
	if tokens == nil {
		return settings.Headers.Set, nil
	}
	token, err := tokens.Token(ctx)
	if err != nil {
		return nil, fmt.Errorf("%s: auth.oauth2: %w", settings.At, telemetry.RedactCause(err, []string{tokens.Secret()}))
	}
	headers := map[string]string{"authorization": "Bearer " + token}
	maps.Copy(headers, settings.Headers.Set)
	return headers, nil
}

func introspectService(ctx context.Context, given, existing *config.Upstream) (*graphql.Schema, error) {
	ctx, cancel := context.WithTimeout(ctx, askTimeout)
	defer cancel()
	settings := settingsFor(given, existing)
	headers, err := headersFor(ctx, settings)
	if err != nil {
		return nil, err
	}
	return graphql.Service{URL: given.URL, TLS: settings.TLSConfig(), Headers: headers}.Introspect(ctx)
}

func reflectService(ctx context.Context, given, existing *config.Upstream) (*grpc.Descriptors, error) {
	ctx, cancel := context.WithTimeout(ctx, askTimeout)
	defer cancel()
	settings, address := settingsFor(given, existing), given.URL
	set, err := headersFor(ctx, settings)
	if err != nil {
		return nil, err
	}
	client, err := grpc.Dial(grpc.Options{Address: address.Host, TLS: settings.TLSConfig(), UserAgent: set["user-agent"]})
	if err != nil {
		return nil, err
	}
	defer client.Close()
	var headers []upstreams.Header
	for name, text := range set {
		headers = append(headers, upstreams.Header{Name: name, Value: text})
	}
	descriptors, err := client.Reflect(ctx, headers)
	if err != nil {
		return nil, fmt.Errorf("%s: %w\nTo import without asking the service, give its files with --proto. "+
			"For REST or GraphQL, begin the URL with http:// or https://", address.Host, err)
	}
	return descriptors, nil
}
