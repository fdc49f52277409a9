package errmap

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"google.golang.org/genproto/googleapis/rpc/errdetails"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"
)

// FromStatus classifies a status that the upstream sent. A status made by the
// gRPC client itself is for [Upstream.Unreachable] or [Upstream.Interrupted].
func (u Upstream) FromStatus(st *status.Status, trailer metadata.MD) *Error {
	details := st.Details()
	r := statusReport(categoryOf(int32(st.Code())), st.Message(), details)
	if values := trailer.Get("grpc-retry-pushback-ms"); len(values) > 0 {
		// In gRPC, a negative or unreadable pushback means "do not retry".
		if ms, err := strconv.ParseInt(values[0], 10, 64); err == nil && ms >= 0 {
			r.noteDelay(float64(ms) / 1000)
		} else {
			r.advice = adviseStop
		}
	}

	var cause strings.Builder
	fmt.Fprintf(&cause, "gRPC %s: %s", st.Code(), st.Message())
	for _, detail := range details {
		fmt.Fprintf(&cause, "; %T{%v}", detail, detail)
	}
	return u.classify(r, errors.New(clip(cause.String(), maxCause)))
}

// statusReport reads a google.rpc.Status. Details of other types, DebugInfo
// among them, are left for the log.
func statusReport(category Category, message string, details []any) *report {
	r := &report{category: category, message: message}
	for _, detail := range details {
		switch detail := detail.(type) {
		case *errdetails.ErrorInfo:
			r.forCallers = true
			r.code, r.domain = detail.GetReason(), detail.GetDomain()
			r.metadata = make(map[string]any, len(detail.GetMetadata()))
			for key, value := range detail.GetMetadata() {
				r.metadata[key] = value
			}
		case *errdetails.BadRequest:
			r.forCallers = true
			for _, v := range detail.GetFieldViolations() {
				text := cmp.Or(v.GetLocalizedMessage().GetMessage(), v.GetDescription())
				r.violations = append(r.violations, Violation{v.GetField(), text})
			}
		case *errdetails.PreconditionFailure:
			r.forCallers = true
		case *errdetails.LocalizedMessage:
			r.forCallers = true
			r.message = cmp.Or(detail.GetMessage(), r.message)
		case *errdetails.RetryInfo:
			r.advice = adviseRetry
			r.noteDelay(detail.GetRetryDelay().AsDuration().Seconds())
		}
	}
	return r
}
