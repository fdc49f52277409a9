package resolvers

import (
	"context"
	"time"

	"github.com/graph-gophers/dataloader/v7"
)

// load fetches the matches of every key, in concurrent calls of at most
// batch.max keys each. A loader's keys are positions in batch.keys.
func (s *session) load(ctx context.Context, r *resolver, batches []*batch) {
	var thunks []dataloader.Thunk[match]
	o, slots := s.newFanOut(r), make(chan struct{}, r.policy.Bulkhead.Window)
	for _, b := range batches {
		fetch := func(ctx context.Context, keys []int) []*dataloader.Result[match] {
			slots <- struct{}{}
			defer func() { <-slots }()
			return loaderResults(o.fetchSplitting(ctx, b, keyRange{keys[0], make([]match, len(keys))}))
		}
		// A loader dispatches only when full, so the last few keys get their own.
		inFullCalls := len(b.keys) - len(b.keys)%r.Batch.Max
		var loader *dataloader.Loader[int, match]
		for key := range b.keys {
			if key == 0 || key == inFullCalls {
				loader = newLoader(fetch, min(len(b.keys)-key, r.Batch.Max))
			}
			thunks = append(thunks, loader.Load(ctx, key))
		}
	}
	for _, b := range batches {
		b.matches = make([]match, len(b.keys))
		for i := range b.matches {
			b.matches[i], _ = thunks[i]() // failures are in the match
		}
		thunks = thunks[len(b.keys):]
	}
}

// newLoader dispatches as soon as it has size keys. The keys are all known and
// distinct, so it needs no cache, and its timer must never cut a batch short.
func newLoader(fetch dataloader.BatchFunc[int, match], size int) *dataloader.Loader[int, match] {
	return dataloader.NewBatchedLoader(fetch,
		dataloader.WithBatchCapacity[int, match](size),
		dataloader.WithInputCapacity[int, match](size),
		dataloader.WithCache[int, match](&dataloader.NoCache[int, match]{}),
		dataloader.WithWait[int, match](time.Hour),
	)
}

func loaderResults(matches []match) []*dataloader.Result[match] {
	results, pointers := make([]dataloader.Result[match], len(matches)), make([]*dataloader.Result[match], len(matches))
	for i := range matches {
		results[i].Data, pointers[i] = matches[i], &results[i]
	}
	return pointers
}
