package errmap

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"mime"
	"net/http"
	"strconv"
	"strings"
	"time"
)

const problemMediaType = "application/problem+json"

// FromHTTP classifies an HTTP reply that is not a success. It reads RFC 9457
// problem details and the JSON forms of google.rpc.Status; for any other body
// the status alone decides.
func (u Upstream) FromHTTP(status int, header http.Header, body []byte) *Error {
	return u.FromOwnFormat(status, header, body, Reading{})
}

// Reading is what has been read from a reply in a service's own error format.
// Whatever is zero is left to [Upstream.FromHTTP].
type Reading struct {
	Category Category
	Code     string
	// Message is taken as written for callers, and filtered like any other.
	Message    string
	Violations []Violation
	RetryAt    time.Time
}

// FromOwnFormat is [Upstream.FromHTTP] with reading laid over it. With a
// category, it takes any status.
func (u Upstream) FromOwnFormat(status int, header http.Header, body []byte, reading Reading) *Error {
	// A bad parameter is an error that still comes with the media type.
	mediaType, _, _ := mime.ParseMediaType(header.Get("Content-Type"))
	members := decodeObject(body)

	r, ok := jsonStatusReport(status, members)
	if !ok {
		r = &report{
			category:  httpCategory(status),
			transient: isTransientStatus(status),
		}
		switch {
		case mediaType == problemMediaType:
			r.readProblem(members)
		case members != nil:
			r.message = cmp.Or(members.text("detail", "message", "error", "title"), asObject(members["error"]).text("message"))
		case mediaType == "text/plain":
			r.message = string(body)
		}
	}
	r.readRetryAfter(header)
	r.overlay(reading, header)

	return u.classify(r, fmt.Errorf("HTTP %d: %s", status, excerpt(body)))
}

func excerpt(body []byte) string { return clip(string(body[:min(len(body), maxCause+1)]), maxCause) }

func isTransientStatus(status int) bool {
	return status >= http.StatusInternalServerError && status != http.StatusNotImplemented
}

func httpCategory(status int) Category {
	switch status {
	case http.StatusUnauthorized:
		return Unauthenticated
	case http.StatusForbidden:
		return PermissionDenied
	case http.StatusNotFound, http.StatusGone:
		return NotFound
	case http.StatusPaymentRequired, http.StatusConflict, http.StatusPreconditionFailed, http.StatusPreconditionRequired:
		return FailedPrecondition
	case http.StatusTooManyRequests:
		return ResourceExhausted
	case http.StatusMethodNotAllowed, http.StatusNotImplemented:
		return Unimplemented
	case http.StatusBadGateway, http.StatusServiceUnavailable:
		return Unavailable
	case http.StatusRequestTimeout, http.StatusGatewayTimeout:
		return DeadlineExceeded
	}
	if status >= http.StatusBadRequest && status < http.StatusInternalServerError {
		return InvalidArgument
	}
	return Internal
}

func (r *report) readRetryAfter(header http.Header) {
	value := header.Get("Retry-After")
	if value == "" {
		return
	}
	// Some services send a fraction, but "Infinity" or "1e9" is no delay.
	if seconds, err := strconv.ParseFloat(value, 64); err == nil && strings.Trim(value, "0123456789.") == "" {
		r.noteDelay(seconds)
	} else if at, err := http.ParseTime(value); err == nil {
		r.noteRetryAt(at, header)
	}
}

func (r *report) noteRetryAt(at time.Time, header http.Header) {
	// The upstream's own clock, where it gives it, takes skew out.
	now, err := http.ParseTime(header.Get("Date"))
	if err != nil {
		now = time.Now()
	}
	r.noteDelay(max(0, at.Sub(now).Seconds()))
}

func (r *report) overlay(reading Reading, header http.Header) {
	if reading.Category != 0 {
		r.category, r.transient = reading.Category, false
	}
	r.code = cmp.Or(reading.Code, r.code)
	if reading.Message != "" {
		r.message, r.forCallers = reading.Message, true
	}
	if reading.Violations != nil {
		r.violations = reading.Violations
	}
	if !reading.RetryAt.IsZero() {
		r.noteRetryAt(reading.RetryAt, header)
	}
}

// object is a JSON object from an upstream. Its accessors treat a member of the
// wrong type as absent, so that one odd member does not cost the others.
type object map[string]any

// decodeObject returns nil if body is not a JSON object.
func decodeObject(body []byte) object {
	decoder := json.NewDecoder(bytes.NewReader(bytes.TrimPrefix(body, []byte("\uFEFF"))))
	decoder.UseNumber()
	var members object
	if decoder.Decode(&members) != nil {
		return nil
	}
	return members
}

func asObject(value any) object {
	members, _ := value.(map[string]any)
	return members
}

// text returns the first of the named members that is a string with content.
func (o object) text(names ...string) string {
	for _, name := range names {
		if text, _ := o[name].(string); text != "" {
			return text
		}
	}
	return ""
}

func (o object) number(name string) (float64, bool) {
	literal, _ := o[name].(json.Number)
	number, err := literal.Float64()
	return number, err == nil
}
