package errmap

import (
	"encoding/json"
	"math"
	"net/http"
	"strconv"

	"github.com/vektah/gqlparser/v2/gqlerror"
)

// Context is what a request adds to an error when it is rendered.
type Context struct {
	// TraceID is the W3C trace id of the request.
	TraceID string
	// Applied says that the error lies beneath a write that succeeded.
	Applied bool
	// Written says that a non-idempotent write of the operation has, or may
	// have, been applied, so that nothing may invite the client to repeat it.
	Written bool
}

// Extensions returns the "extensions" member of e as a GraphQL error.
func (e *Error) Extensions(c Context) map[string]any {
	retryable := e.Retryable && !c.Written
	extensions := map[string]any{
		"code":      e.Code,
		"category":  e.Category.String(),
		"retryable": retryable,
		"traceId":   c.TraceID,
	}
	if retryable && e.RetryAfter > 0 {
		extensions["retryAfter"] = e.RetryAfter.Seconds()
	}
	if len(e.Violations) > 0 {
		extensions["violations"] = e.Violations
	}
	if e.Upstream != "" {
		extensions["upstream"] = e.Upstream
	}
	if e.Domain != "" {
		extensions["domain"] = e.Domain
	}
	if len(e.Metadata) > 0 {
		extensions["metadata"] = e.Metadata
	}
	if e.OutcomeUnknown {
		extensions["outcomeUnknown"] = true
	}
	if c.Applied || e.Applied {
		extensions["applied"] = true
	}
	return extensions
}

// GraphQL returns e as a GraphQL error with no path or locations. For an error
// at many positions, copy the result: [AppendJSON] encodes what copies share once.
func (e *Error) GraphQL(c Context) *gqlerror.Error {
	return &gqlerror.Error{Err: e, Message: e.Message, Extensions: e.Extensions(c)}
}

// WriteProblem answers an HTTP request with e as RFC 9457 problem details.
func (e *Error) WriteProblem(w http.ResponseWriter, status int, traceID string) {
	members := e.Extensions(Context{TraceID: traceID})
	members["type"] = "about:blank"
	members["title"] = http.StatusText(status)
	members["status"] = status
	members["detail"] = e.Message

	if seconds, ok := members["retryAfter"].(float64); ok {
		w.Header().Set("Retry-After", strconv.Itoa(int(math.Ceil(seconds))))
	}
	w.Header().Set("Content-Type", problemMediaType)
	w.Header().Set("X-Content-Type-Options", "nosniff")
	w.WriteHeader(status)
	// An error here means that the client has gone.
	_ = json.NewEncoder(w).Encode(members)
}
