package breakwater

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"github.com/breakwater-graphql/breakwater/errmap"
	"github.com/breakwater-graphql/breakwater/internal/config"
	"github.com/breakwater-graphql/breakwater/internal/problem"
	"github.com/breakwater-graphql/breakwater/upstreams/local"
)

// Resolver is Go code that answers the fields whose @go directive names it.
// Make one with [Batch], and name it in [Options].
type Resolver struct{ call local.Func }

// Result is the answer to one input. With an Err, only the fields that had that
// input fail.
type Result[T any] struct {
	Value T
	Err   error
}

// Batch makes a [Resolver] of a function that answers many parents at once. It
// gets each distinct value of the directive's input, and must return a result for
// each, in the same order. In and Out are converted by encoding/json.
//
// An error that it returns fails all the inputs, and is subject to retries and
// the breaker. Here and in a [Result], clients see an [errmap.Error] as it is;
// any other error, and any panic, is logged and shown as INTERNAL.
//
// The function is called concurrently. When ctx ends, the response goes ahead
// without it, and whatever it returns later is dropped.
func Batch[In, Out any](resolve func(ctx context.Context, inputs []In) ([]Result[Out], error)) Resolver {
	return Resolver{func(ctx context.Context, encoded []json.RawMessage) ([]local.Result, error) {
		results := make([]local.Result, len(encoded))
		inputs, places := make([]In, 0, len(encoded)), make([]int, 0, len(encoded))
		for i, text := range encoded {
			var input In
			if err := json.Unmarshal(text, &input); err != nil {
				results[i].Err = fmt.Errorf("decode the input: %w", err)
				continue
			}
			inputs, places = append(inputs, input), append(places, i)
		}
		if len(inputs) == 0 {
			return results, nil
		}
		answers, err := resolve(ctx, inputs)
		if err != nil {
			return nil, err
		}
		if len(answers) != len(inputs) {
			return nil, fmt.Errorf("the resolver returned %d results for %d inputs", len(answers), len(inputs))
		}
		for i, answer := range answers {
			result := &results[places[i]]
			if result.Err = answer.Err; answer.Err == nil {
				result.Value, result.Err = json.Marshal(&answer.Value)
			}
		}
		return results, nil
	}}
}

// addResolvers makes an upstream of each resolver that the schema names, so that
// it has policies, metrics and faults like any other.
func (g *Gateway) addResolvers(all map[string]*upstream, f files, running map[string]*upstream, problems *problem.List) {
	if f.schema == nil {
		return
	}
	for _, b := range f.schema.Bindings {
		name := b.Upstream
		if b.Go == nil || name == "" || all[name] != nil {
			continue
		}
		call := g.options.Resolvers[name].call
		switch {
		case call != nil || g.options.skipResolvers:
		case len(g.options.Resolvers) == 0:
			problems.Addf(b.At("resolver"), "this program has no Go resolvers; serve this schema from one that has %q in breakwater.Options.Resolvers", name)
		default:
			problems.Addf(b.At("resolver"), "Options.Resolvers has no %q; %s", name, problem.Suggest(name, slices.Collect(maps.Keys(g.options.Resolvers))))
		}
		u := newUpstream(&config.Upstream{Name: name, Policy: f.config.Policy})
		u.link, u.Go = new(link), local.New(call, errmap.Upstream{Name: name})
		if old := running[name]; old != nil && old.Go != nil {
			u.inherit(old)
			u.Go = old.Go
		}
		all[name] = u
	}
}
