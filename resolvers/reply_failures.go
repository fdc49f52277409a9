package resolvers

import (
	"github.com/breakwater-graphql/breakwater/errmap"
	"github.com/breakwater-graphql/breakwater/internal/value"
)

// replaceFailures calls replace once for each distinct failure within a reply, which may be nil.
func replaceFailures(reply *value.Doc, replace func(*errmap.Error) *errmap.Error) {
	if reply == nil || !reply.HasFailures() {
		return
	}
	replaced := map[error]*errmap.Error{}
	for failure := range reply.Failures() {
		if replaced[failure.Err] == nil {
			replaced[failure.Err] = replace(errmap.From(failure.Err))
		}
		failure.Err = replaced[failure.Err]
	}
}

// worstFailure returns nil if a reply has none within it.
func worstFailure(reply *value.Doc) (worst *errmap.Error) {
	for failure := range reply.Failures() {
		worst = errmap.Worse(worst, errmap.From(failure.Err))
	}
	return worst
}
