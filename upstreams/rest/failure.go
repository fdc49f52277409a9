package rest

import (
	"context"
	"errors"
	"time"

	"github.com/breakwater-graphql/breakwater/errmap"
)

var errTooLarge = errors.New("the reply is too large")

// malformedError is a reply that arrived, and cannot be read.
type malformedError struct{ error }

// errNotHTTP stands for a parser's error, which quotes the reply, cookies and all.
var errNotHTTP = malformedError{errors.New("the reply is not valid HTTP")}

// classify is for a call that brought no whole reply.
func (c *Client) classify(ctx context.Context, x *exchange, err error) *errmap.Error {
	classifier, outcome := c.options.Errors, errmap.NotSent
	if x.connected {
		outcome = errmap.MaybeApplied
	}
	_, malformed := errors.AsType[malformedError](err)
	switch {
	case errors.Is(err, errTooLarge):
		return classifier.ReplyTooLarge(c.options.MaxReplySize)
	case malformed:
		return classifier.BadReply(err)
	case ctx.Err() != nil:
		return classifier.Interrupted(ctx, outcome)
	}
	failure := classifier.Unreachable(err, outcome)
	if x.connected && x.status == 0 && c.blameIdleness(x.reused) {
		failure.Origin = errmap.OriginIdleConnection
	}
	return failure
}

// blameIdleness decides whether a connection that died before any reply had
// only lain idle too long. That looks just like a service dropping requests,
// except that such a service drops new connections too.
func (c *Client) blameIdleness(reused bool) bool {
	now := time.Now().UnixNano()
	if !reused {
		c.lastFreshDrop.Store(now)
	}
	return time.Duration(now-c.lastFreshDrop.Load()) > time.Second
}
