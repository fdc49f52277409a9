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
	// Upstreams are the names in the config, sorted.
	Upstreams []string
	// RequestTimeout and Concurrency are the config's limits of those names.
	RequestTimeout time.Duration
	Concurrency    int
}

// Describe returns what the gateway was built from.
func (g *Gateway) Describe() Description {
	return Description{
		Schema:         g.schema,
		Upstreams:      slices.Sorted(maps.Keys(g.config.Upstreams)),
		RequestTimeout: g.config.Limits.RequestTimeout,
		Concurrency:    g.config.Limits.Concurrency,
	}
}
