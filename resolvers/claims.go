package resolvers

import (
	"bytes"

	"github.com/breakwater-graphql/breakwater/errmap"
	"github.com/breakwater-graphql/breakwater/internal/identity"
	"github.com/breakwater-graphql/breakwater/internal/value"
	"github.com/breakwater-graphql/breakwater/schema"
)

// claim reads by exact names. One that is a URL has dots of its own, so the whole
// path is tried as a name first.
func claim(id *identity.Identity, r *schema.Reference) value.Value {
	if id == nil {
		return value.Value{}
	}
	if len(r.Path) > 1 {
		if v := id.Claims.Lookup(r.Path.String()); !v.IsNil() {
			return v
		}
	}
	return exactlyAt(id.Claims, r.Path)
}

// refusal returns why a field makes no call at all for a client, or nil. An empty
// claim counts as missing, since a service may take it for no filter.
func (r *resolver) refusal(id *identity.Identity) *errmap.Error {
	for _, reference := range r.claims {
		if isBlank(claim(id, reference)) {
			return id.Deny(r.name, "the claim "+reference.Path.String())
		}
	}
	return r.unusable
}

// isBlank reports whether v has nothing in it but nulls and white space.
func isBlank(v value.Value) bool {
	for item := range v.Items() {
		if !isBlank(item) {
			return false
		}
	}
	for _, member := range v.Members() {
		if !isBlank(member) {
			return false
		}
	}
	return !v.IsScalar() || v.Kind() == value.String && len(bytes.TrimSpace(v.Text())) == 0
}
