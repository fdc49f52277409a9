package breakwater

import (
	"maps"
	"slices"
	"time"

	"github.com/breakwater-graphql/breakwater/schema"
)

// Description is what a tool needs to know of a gateway to judge its answers.
type Description struct {
	Schema *schema.Schema
	// Upstreams are the names in the config and those of Go resolvers, sorted.
	Upstreams []string
	// RequestTimeout and Concurrency are the config's limits of those names.
	RequestTimeout time.Duration
	Concurrency    int
}

// Describe returns what the gateway is now built from.
func (g *Gateway) Describe() Description {
	s := g.current.Load()
	return Description{
		Schema:         s.schema,
		Upstreams:      slices.Sorted(maps.Keys(s.upstreams)),
		RequestTimeout: s.config.Limits.RequestTimeout,
		Concurrency:    s.config.Limits.Concurrency,
	}
}
