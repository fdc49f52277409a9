package engine

import (
	"github.com/maypok86/otter/v2"
	"github.com/vektah/gqlparser/v2/ast"
)

// What a cached operation weighs, estimated from the structures that hold it.
const (
	cacheBytes        = 64 << 20
	bytesPerSelection = 500
	bytesPerField     = 350
	bytesPerJoin      = 100
)

// cache holds operations and their plans, bounded in bytes.
type cache = otter.Cache[cacheKey, cached]

type cacheKey struct {
	query, name string
	// conditions has one byte for each of the operation's conditions. An
	// operation that has variants is also kept under "", with no plan.
	conditions string
	// incremental says that the plan honours @defer.
	incremental bool
}

// cached holds a plan's operation too, since a plan points into its document.
type cached struct {
	op   *operation
	plan *plan
}

func newCache() *cache {
	return otter.Must(&otter.Options[cacheKey, cached]{
		MaximumWeight: cacheBytes,
		Weigher: func(key cacheKey, c cached) uint32 {
			weight := 1024 + 2*len(key.query) + bytesPerSelection*c.op.size
			if c.plan != nil {
				weight += c.plan.bytes
			}
			return uint32(min(weight, cacheBytes))
		},
		// Upkeep is brief, and cheaper in line than on a goroutine of its own.
		Executor: func(upkeep func()) { upkeep() },
	})
}

// prepare returns the plan for a request, and its coerced variables.
func (e *Engine) prepare(query, name string, given map[string]any, canStream bool) (*request, []refusal) {
	key := cacheKey{query: query, name: name}
	entry, found := e.cache.GetIfPresent(key)
	var refusals []refusal
	if !found {
		if entry.op, refusals = e.load(query, name); refusals != nil {
			return nil, refusals
		}
		if entry.op.hasVariants() {
			e.cache.Set(key, entry)
		}
	}
	op := entry.op
	r := &request{op: op}
	if refusals = r.inputs.coerceVariables(op, given); refusals != nil {
		return nil, refusals
	}
	if op.hasVariants() {
		key.conditions, key.incremental = conditionKey(op, r.inputs.variables), op.defers && canStream && op.def.Operation != ast.Subscription
		entry, found = e.cache.GetIfPresent(key)
	}
	if !found {
		if entry.plan, refusals = newPlan(op, r.inputs.variables, key.incremental, e.limits); refusals != nil {
			return nil, refusals
		}
		e.cache.Set(key, cached{op, entry.plan})
	}
	r.plan = entry.plan
	return r, nil
}

func (op *operation) hasVariants() bool { return len(op.conditions) > 0 || op.defers }

func conditionKey(op *operation, vars variables) string {
	key := make([]byte, len(op.conditions)+1) // never empty
	for i, name := range op.conditions {
		if key[i] = byte(vars[name].Kind()); vars[name].IsTrue() {
			key[i] = 't'
		}
	}
	return string(key)
}
