package resolvers

import (
	"context"
	"slices"
	"sync"

	"github.com/breakwater-graphql/breakwater/errmap"
)

// These bound the further calls that splitting one call may make. The lower
// holds until one of them succeeds, since no key may be to blame at all.
const (
	maxSplitCalls          = 100
	maxFruitlessSplitCalls = 16
)

// keyRange is some neighbouring keys of a batch, and where their matches go.
type keyRange struct {
	first   int
	matches []match
}

// fetchSplitting finds the bad keys of a call that one of them fails as a whole,
// by halving it. Keys that it cannot single out keep the call's failure.
func (o *fanOut) fetchSplitting(ctx context.Context, b *batch, all keyRange) []match {
	if o.fetchPages(ctx, b, all); !all.matches[0].callFailed {
		return all.matches
	}
	spent, limit := 0, maxFruitlessSplitCalls
	var singledOut []*match
	defer func() {
		// If every call failed, the route may be what is missing or forbidden,
		// and nullOn must not hide that. Nor does it cover what lies beneath a field.
		for _, m := range singledOut {
			m.callFailed = limit != maxSplitCalls && len(all.matches) > 1 || m.culprit == aFieldOfAnItem
		}
	}()
	for ranges := []keyRange{all}; ; {
		var halves []keyRange
		for _, keys := range ranges {
			switch m, half := &keys.matches[0], len(keys.matches)/2; {
			case !m.callFailed:
				limit = maxSplitCalls
			case !o.resolver.mayBeOneKey(m):
			case half == 0:
				singledOut = append(singledOut, m)
			default:
				halves = append(halves, keyRange{keys.first, keys.matches[:half]}, keyRange{keys.first + half, keys.matches[half:]})
			}
		}
		halves = halves[:min(len(halves), limit-spent)]
		if len(halves) == 0 || o.allowance.spendCalls(len(halves)) != nil {
			return all.matches
		}
		var calls sync.WaitGroup
		for _, keys := range halves {
			calls.Go(func() { o.fetchPages(ctx, b, keys) })
		}
		calls.Wait()
		ranges, spent = halves, spent+len(halves)
	}
}

// mayBeOneKey is false for a failure that names a delay: some services report a
// rate limit as a 403, and more calls would make it worse.
func (r *resolver) mayBeOneKey(m *match) bool {
	if !r.idempotent || m.err.Origin != errmap.OriginUpstream || m.err.RetryAfter > 0 {
		return false
	}
	return slices.Contains(r.Batch.SplitOn, m.err.Category) || m.culprit != noCulprit && len(r.Batch.SplitOn) > 0 && !asksForRest(m.err)
}
