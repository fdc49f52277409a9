package resolvers

import (
	"sync/atomic"

	"github.com/breakwater-graphql/breakwater/errmap"
	"github.com/breakwater-graphql/breakwater/internal/engine"
)

// allowance is what one request may still spend on calls.
type allowance struct {
	maxCalls, maxBytes int
	calls, bytes       atomic.Int64
}

func (a *allowance) reset(options Options) {
	*a = allowance{maxCalls: options.MaxCalls, maxBytes: options.MaxTransfer}
}

// spendCalls takes all of count or none.
func (a *allowance) spendCalls(count int) *errmap.Error {
	if a.calls.Add(int64(count)) > int64(a.maxCalls) {
		a.calls.Add(-int64(count))
		return a.tooManyCalls()
	}
	return nil
}

func (a *allowance) tooManyCalls() *errmap.Error {
	return engine.Exceeded("calls", a.maxCalls, engine.TooManyCalls)
}

// spendBytes goes on failing once it has failed.
func (a *allowance) spendBytes(count int) *errmap.Error {
	if a.bytes.Add(int64(count)) > int64(a.maxBytes) {
		return engine.Exceeded("transfer_size", a.maxBytes, "the operation's calls and their replies are too large")
	}
	return nil
}
