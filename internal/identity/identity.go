// Package identity carries who a client has proved to be.
package identity

import (
	"context"
	"slices"
	"time"

	"github.com/breakwater-graphql/breakwater/errmap"
	"github.com/breakwater-graphql/breakwater/internal/value"
)

// Identity is the content of a verified token. It never changes, so requests may
// share it. A nil Identity is an anonymous client.
type Identity struct {
	// Claims is an object, in a Doc that is never released.
	Claims  value.Value
	Subject string
	Scopes  []string
	Expires time.Time

	hasAllScopes bool
}

// Consumer is who runs the operations that the config itself names. It passes
// every guard, and has no claims.
func Consumer() *Identity { return &Identity{hasAllScopes: true} }

type key struct{}

// With returns a context for the requests of id.
func With(ctx context.Context, id *Identity) context.Context {
	return context.WithValue(ctx, key{}, id)
}

// From returns nil for an anonymous client.
func From(ctx context.Context) *Identity {
	id, _ := ctx.Value(key{}).(*Identity)
	return id
}

// HasScopes reports whether id has all the scopes of at least one alternative.
func (id *Identity) HasScopes(alternatives [][]string) bool {
	return id != nil && slices.ContainsFunc(alternatives, func(all []string) bool {
		return id.hasAllScopes || !slices.ContainsFunc(all, func(scope string) bool { return !slices.Contains(id.Scopes, scope) })
	})
}

// Deny is the error for a field that needs what id lacks.
func (id *Identity) Deny(field, lacking string) *errmap.Error {
	if id == nil {
		return errmap.New(errmap.Unauthenticated, field+" needs a signed-in client")
	}
	return errmap.New(errmap.PermissionDenied, field+" needs "+lacking)
}
