package errmap

import (
	"fmt"
	"time"
)

// Error is a classified failure. Everything in it but Cause, Origin and
// Outcome is safe to show to a client.
//
// One Error may stand behind many fields and many requests, so it is never
// changed once it has been returned: copy it instead.
type Error struct {
	Category Category
	// Code is the upstream's own machine code, or else the category's name.
	Code    string
	Message string
	// Upstream is the failed service's name in the config, if one failed.
	Upstream string
	Domain   string
	// Retryable says that sending the same request again is safe and may help.
	// Classification assumes an idempotent call; see [Error.ForWrite].
	Retryable bool
	// RetryAfter is how long to wait first; zero if unknown.
	RetryAfter time.Duration
	Violations []Violation
	Metadata   map[string]any
	// OutcomeUnknown says that a write may or may not have happened.
	OutcomeUnknown bool
	// Applied is an upstream's own word that this lies beneath a write that succeeded.
	Applied bool

	Origin  Origin
	Outcome Outcome
	// Cause is for logs and traces only.
	Cause error

	// onlyDelayed says that Retryable rests on a bare delay, such as a
	// Retry-After header, which is not the upstream's leave to repeat a write.
	onlyDelayed bool
}

// Violation is a fault in one input field.
type Violation struct {
	Field   string `json:"field"`
	Message string `json:"message"`
}

// Origin says who decided that a call failed. Policies treat an upstream's
// answer, a broken network and the gateway's own refusal differently.
type Origin uint8

const (
	// OriginGateway is a bad request, a limit, a panic or a refusal to call.
	OriginGateway Origin = iota
	// OriginUpstream is an error that the upstream sent, or a bad reply.
	OriginUpstream
	// OriginNetwork is a connection that failed or was lost.
	OriginNetwork
	// OriginIdleConnection is a kept-alive connection that died before any
	// reply, which says nothing about the upstream's health.
	OriginIdleConnection
	// OriginTimeout is an attempt that used up its own time.
	OriginTimeout
	// OriginRequestEnded is a call cut short by the request's deadline, or by
	// the client hanging up.
	OriginRequestEnded
)

// Outcome is what is known about the effect of a failed call.
type Outcome uint8

const (
	// NotSent means that the call never left the gateway.
	NotSent Outcome = iota
	// NotApplied means that the upstream turned the call down.
	NotApplied
	// MaybeApplied means that the upstream may have acted on the call.
	MaybeApplied
)

// Error includes the private cause, so it is not for clients.
func (e *Error) Error() string {
	if e.Cause == nil {
		return fmt.Sprintf("%s: %s", e.Code, e.Message)
	}
	return fmt.Sprintf("%s: %s: %v", e.Code, e.Message, e.Cause)
}

// Unwrap returns the private cause.
func (e *Error) Unwrap() error { return e.Cause }

// ForWrite returns the copy of e that applies to a call that is not idempotent.
// Such a call is retryable only if it was never sent, or if the upstream said
// that it was not applied and may be repeated.
func (e *Error) ForWrite() *Error {
	write := *e
	write.OutcomeUnknown = e.OutcomeUnknown || e.Outcome == MaybeApplied
	write.Retryable = e.Retryable && !e.onlyDelayed && !write.OutcomeUnknown
	return &write
}

// Worse picks the one of two failures that should speak for both: a fault of the
// service before one of the caller, and otherwise the first. first may be nil.
func Worse(first, second *Error) *Error {
	if first == nil || first.Category.CallerFault() && !second.Category.CallerFault() {
		return second
	}
	return first
}
