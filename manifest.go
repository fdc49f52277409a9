package breakwater

import (
	"context"
	"maps"
	"slices"

	"github.com/99designs/gqlgen/graphql"

	"github.com/breakwater-graphql/breakwater/errmap"
	"github.com/breakwater-graphql/breakwater/internal/problem"
)

// checkManifest reports the documents that would be refused whatever their variables.
// It is no part of [Load]: one old client's document must not keep the gateway from all others.
func (s *snapshot) checkManifest(ctx context.Context, problems *problem.List) {
	if s.clients.manifest == nil || s.executor == nil {
		return
	}
	documents := s.clients.manifest.Documents()
	for _, id := range slices.Sorted(maps.Keys(documents)) {
		_, refusals := s.executor.CreateOperationContext(ctx, &graphql.RawParams{Query: documents[id]})
		for _, refusal := range refusals {
			// These two are about what a request adds: variables, an operation's name and a transport.
			if code := refusal.Extensions["code"]; code != errmap.CodeBadUserInput && code != errmap.CodeBadRequest {
				problems.Addf(problem.Position{File: s.config.PersistedQueries.Manifest}, "the document %q: %s", id, refusal.Message)
			}
		}
	}
}
