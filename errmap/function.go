package errmap

import (
	"cmp"
	"context"
	"errors"
)

// FromFunc classifies the error of a Go function that stands in for an upstream.
// An [Error] in its chain keeps all that clients see. Any other is hidden.
func (u Upstream) FromFunc(ctx context.Context, err error) *Error {
	known, _ := errors.AsType[*Error](err)
	switch {
	case known == nil && ctx.Err() != nil:
		return u.Interrupted(ctx, MaybeApplied)
	case known == nil || known.Category == 0:
		return u.failure(Internal, OriginUpstream, MaybeApplied, err)
	}
	e := *known
	e.Code = cmp.Or(e.Code, e.Category.String())
	if e.Upstream == "" {
		e.Upstream, e.Origin = u.Name, OriginUpstream
	}
	if err != error(known) { //nolint:errorlint // the log wants what was wrapped around it
		e.Cause = err
	}
	// That one of its own calls was never sent says nothing of what it did before.
	if e.Outcome = max(e.Outcome, NotApplied); !e.Category.CallerFault() {
		e.Outcome = MaybeApplied
	}
	return &e
}
