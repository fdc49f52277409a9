package resolvers

import (
	"crypto/sha256"
	"fmt"
	"math"
	"time"

	"github.com/maypok86/otter/v2"

	"github.com/breakwater-graphql/breakwater/errmap"
	"github.com/breakwater-graphql/breakwater/internal/value"
)

// StaleStore keeps the last good reply to each call of the fields that have
// policy.stale. A reply is used only when that very call fails.
type StaleStore struct {
	replies *otter.Cache[staleKey, staleReply]
}

// staleKey is a digest of all that a call sends, the client's credentials
// included, so one client never gets another's reply.
type staleKey [sha256.Size]byte

type staleReply struct {
	doc *value.Doc
	at  time.Time
}

// NewStaleStore returns a store that holds about maxBytes at most.
func NewStaleStore(maxBytes int) *StaleStore {
	const overhead = 400
	return &StaleStore{otter.Must(&otter.Options[staleKey, staleReply]{
		MaximumWeight: uint64(maxBytes),
		Weigher: func(_ staleKey, r staleReply) uint32 {
			return uint32(min(r.doc.Size()+overhead, math.MaxInt32))
		},
		Executor: func(upkeep func()) { upkeep() }, // so that the bound holds at once
	})}
}

// Resize changes the bound, and evicts what no longer fits.
func (store *StaleStore) Resize(maxBytes int) { store.replies.SetMaximum(uint64(maxBytes)) }

func (r *resolver) keepsStale() bool { return r.policy.Stale.MaxAge > 0 && !r.write }

// update remembers a flight's reply, or puts an earlier one in place of its failure.
func (store *StaleStore) update(r *resolver, f *flight, reply *value.Doc) {
	key := staleKey(sha256.Sum256(fmt.Appendf(nil, "%q %q %q %t %t %q %q %q", r.Upstream, r.upstream.Identity, r.operation, f.key.readsResponse, f.key.isBatch, f.key.target, f.key.headers, f.key.body)))
	switch {
	case f.err != nil && revokes(f.err), reply != nil && revokesPart(reply):
		if !r.isolated {
			store.replies.Invalidate(key)
		}
	case f.err == nil && reply.HasFailures():
	case f.err == nil:
		if _, misfit := r.body(f).Follow(r.Select); misfit == nil {
			store.replies.Set(key, staleReply{doc: reply.Clone(), at: time.Now()})
		}
	default:
		if old, found := store.replies.GetIfPresent(key); found {
			if age := max(time.Since(old.at), 1); age <= r.policy.Stale.MaxAge {
				f.reply, f.err, f.staleAge = old.doc.Root, nil, age
			}
		}
	}
}

// revokes reports whether a thing is gone, or is no longer this client's to see.
func revokes(err *errmap.Error) bool {
	return err.Category.CallerFault() && err.Category != errmap.ResourceExhausted && err.Category != errmap.Aborted
}

func revokesPart(reply *value.Doc) bool {
	for failure := range reply.Failures() {
		if revokes(errmap.From(failure.Err)) {
			return true
		}
	}
	return false
}
