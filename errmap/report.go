package errmap

import (
	"encoding/json"
	"regexp"
	"strings"
	"time"
)

// report is what an upstream said about a failure, in no particular protocol.
// Nothing in it has been checked or bounded.
type report struct {
	category     Category
	code, domain string
	message      string
	// forCallers says that the upstream showed that it wrote message for callers.
	forCallers bool
	violations []Violation
	metadata   map[string]any

	// transient marks a fault that may pass although its category does not say so.
	transient bool
	delay     time.Duration
	hasDelay  bool
	advice    advice
}

// advice is an upstream's express word on whether to send a call again.
type advice uint8

const (
	noAdvice advice = iota
	adviseRetry
	adviseStop
)

// maxDelay keeps an absurd delay from overflowing a Duration.
const maxDelay = 365 * 24 * time.Hour

// noteDelay records a delay. Of several, the longest is the one that honours all.
func (r *report) noteDelay(seconds float64) {
	if seconds >= 0 {
		delay := time.Duration(min(seconds, maxDelay.Seconds()) * float64(time.Second))
		r.delay, r.hasDelay = max(r.delay, delay.Round(time.Microsecond)), true
	}
}

func (r *report) outcome() Outcome {
	if r.advice == adviseRetry || r.category.CallerFault() || r.category == Unimplemented {
		return NotApplied
	}
	return MaybeApplied
}

var (
	machineCode = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9_.-]{0,62}$`)
	domainName  = regexp.MustCompile(`^[\w./-]+$`)
)

// classify decides what of a report clients see, and whether they may retry.
func (u Upstream) classify(r *report, cause error) *Error {
	e := u.failure(r.category, OriginUpstream, r.outcome(), cause)
	if machineCode.MatchString(r.code) {
		e.Code = r.code
	}
	if len(r.domain) <= maxName && domainName.MatchString(r.domain) && !holdsIP(r.domain) {
		e.Domain = r.domain
	}
	e.Metadata = u.allowedMetadata(r.metadata)

	retryable := e.Retryable || r.transient || r.advice == adviseRetry
	e.Retryable = (retryable || r.hasDelay) && r.advice != adviseStop
	e.onlyDelayed = r.hasDelay && !retryable
	e.RetryAfter = r.delay

	if !r.category.CallerFault() || u.Messages == MessagesHide {
		return e
	}
	if r.forCallers || u.Messages == MessagesTrust {
		e.Message = u.publicText(r.message, e.Message)
	}
	for _, v := range r.violations[:min(len(r.violations), maxViolations)] {
		e.Violations = append(e.Violations, Violation{
			Field:   u.publicField(v.Field),
			Message: u.publicText(v.Message, u.Name+" rejected this value"),
		})
	}
	return e
}

// publicText returns an upstream's text if clients may see it, and else fallback.
func (u Upstream) publicText(text, fallback string) string {
	// The filter reads past the limit, so that the cut cannot disguise a leak.
	text = clip(strings.TrimSpace(text), 2*maxMessage)
	if text == "" || u.Messages != MessagesTrust && leaks(text) {
		return fallback
	}
	return clip(text, maxMessage)
}

// publicField is publicText for a field's path, which may well look like a
// qualified class name.
func (u Upstream) publicField(field string) string {
	field = clip(field, 2*maxName)
	if u.Messages != MessagesTrust && leaksBesidesClass(field) {
		return ""
	}
	return clip(field, maxName)
}

// allowedMetadata picks the listed keys. Part of a value would mislead a
// program, so one that is too large is left out.
func (u Upstream) allowedMetadata(all map[string]any) map[string]any {
	var allowed map[string]any
	for _, key := range u.Metadata {
		value, ok := all[key]
		if !ok {
			continue
		}
		if encoded, err := json.Marshal(value); err != nil || len(encoded) > maxMetadataValue {
			continue
		}
		if allowed == nil {
			allowed = map[string]any{}
		}
		allowed[key] = value
	}
	return allowed
}
