package errmap

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"
)

// Upstream classifies the failures of one service.
type Upstream struct {
	// Name is what clients know the service by.
	Name     string
	Messages Messages
	// Metadata lists the keys of ErrorInfo.metadata, and the members of problem
	// details, that clients may see.
	Metadata []string
}

// Messages says which of an upstream's texts clients see. It concerns caller
// faults only: the text of a server fault is never passed.
type Messages string

const (
	// MessagesSafe is the default. It passes a text that the upstream shows to be
	// written for callers, unless it holds something internal.
	MessagesSafe Messages = "safe"
	// MessagesTrust passes every text.
	MessagesTrust Messages = "trust"
	// MessagesHide passes no text and no violations.
	MessagesHide Messages = "hide"
)

// Unreachable is a connection that was refused or lost, or a DNS or TLS failure.
func (u Upstream) Unreachable(cause error, outcome Outcome) *Error {
	return u.failure(Unavailable, OriginNetwork, outcome, cause)
}

// Interrupted is a call cut short because ctx has ended. A transport may notice
// a deadline just before ctx does, so a live ctx counts as past its deadline.
func (u Upstream) Interrupted(ctx context.Context, outcome Outcome) *Error {
	cause := cmp.Or(context.Cause(ctx), context.DeadlineExceeded)
	if !errors.Is(ctx.Err(), context.Canceled) {
		e := u.failure(DeadlineExceeded, OriginRequestEnded, outcome, cause)
		if outcome == NotSent {
			e.Message = "time ran out before " + u.Name + " could be reached"
		}
		return e
	}
	e := u.failure(Cancelled, OriginRequestEnded, outcome, cause)
	e.Message = "the call to " + u.Name + " was cancelled"
	return e
}

// Refused is a call that the gateway chose not to make. Only the log shows why.
func (u Upstream) Refused(reason string) *Error {
	return u.failure(Unavailable, OriginGateway, NotSent, errors.New(reason))
}

// BreakerOpen is a call that is refused because of cause, until the next probe.
// It keeps the code of an UNAVAILABLE cause, so that none changes in mid-outage.
func (u Upstream) BreakerOpen(cause *Error, untilProbe time.Duration) *Error {
	e := u.failure(Unavailable, OriginGateway, NotSent, openBreakerError{cause})
	if cause.Category == Unavailable {
		e.Code, e.Domain = cause.Code, cause.Domain
	}
	e.RetryAfter = max(untilProbe.Round(time.Millisecond), time.Millisecond)
	return e
}

// openBreakerError leaves out the upstream's words, which may be about another
// client, and are in the log under that client's trace.
type openBreakerError struct{ opener *Error }

func (e openBreakerError) Error() string {
	return "the circuit breaker is open, after " + e.opener.Code
}

// RateLimited is a call that is over the gateway's own limit for the upstream.
func (u Upstream) RateLimited(retryAfter time.Duration) *Error {
	e := u.failure(ResourceExhausted, OriginGateway, NotSent, errors.New("policy.rate_limit is reached"))
	e.RetryAfter = retryAfter
	return e
}

// BadReply is a reply that cannot be read.
func (u Upstream) BadReply(cause error) *Error {
	e := BadValue(u.Name, u.Name+" sent a reply that could not be read")
	e.Cause = cause
	return e
}

// ReplyTooLarge is a reply of more than limit bytes.
func (u Upstream) ReplyTooLarge(limit int) *Error {
	e := BadValue(u.Name, fmt.Sprintf("%s sent a reply larger than limits.reply_size (%d bytes)", u.Name, limit))
	e.Origin, e.Cause = OriginGateway, fmt.Errorf("the reply is over %d bytes", limit)
	return e
}

// BadValue is a value in a reply that its field cannot hold: one of the wrong
// type, an unknown enum value, or a null. Clients see message, so it must not
// quote the value. upstream is empty if it is not known.
func BadValue(upstream, message string) *Error {
	e := Upstream{Name: upstream}.failure(Internal, OriginUpstream, MaybeApplied, nil)
	e.Code, e.Message = CodeBadUpstreamResponse, clip(message, maxMessage)
	return e
}

// MissingKey is a key that a batch reply left out.
func (u Upstream) MissingKey() *Error {
	return u.failure(NotFound, OriginUpstream, NotApplied, errors.New("the batch reply has no item for the key"))
}

// AuthFailed replaces an UNAUTHENTICATED error for a call that carried only the
// gateway's own credentials. Passed on, it would make a frontend log its user out.
func (u Upstream) AuthFailed(cause *Error) *Error {
	e := u.failure(Internal, OriginUpstream, NotApplied, cause)
	e.Code, e.Message = CodeUpstreamAuthFailed, u.Name+" did not accept the gateway's credentials"
	e.Applied = cause.Applied
	return e
}

// failure returns an error that holds nothing of the upstream's own words.
func (u Upstream) failure(category Category, origin Origin, outcome Outcome, cause error) *Error {
	e := New(category, u.Name+" "+category.traits().predicate)
	e.Upstream, e.Origin, e.Outcome, e.Cause = u.Name, origin, outcome, cause
	return e
}
