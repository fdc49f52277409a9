package errmap

import (
	"errors"
	"fmt"
	"runtime/debug"
)

// Codes of the failures that the gateway finds itself, where the category
// alone would say too little.
const (
	// CodeBadRequest is an HTTP request that holds no usable GraphQL request.
	CodeBadRequest = "BAD_REQUEST"
	// CodeParseFailed is a document that is not GraphQL.
	CodeParseFailed = "GRAPHQL_PARSE_FAILED"
	// CodeValidationFailed is a document that does not fit the schema.
	CodeValidationFailed = "GRAPHQL_VALIDATION_FAILED"
	// CodeBadUserInput is a variable or argument with an unusable value.
	CodeBadUserInput = "BAD_USER_INPUT"
	// CodeLimitExceeded is a request that is past a configured limit.
	CodeLimitExceeded = "LIMIT_EXCEEDED"
	// CodeBadUpstreamResponse is a reply that is malformed, too large, or at
	// odds with the schema.
	CodeBadUpstreamResponse = "BAD_UPSTREAM_RESPONSE"
	// CodeUpstreamAuthFailed is an upstream's refusal of the gateway's own
	// credentials.
	CodeUpstreamAuthFailed = "UPSTREAM_AUTH_FAILED"
)

// New returns an error of the gateway's own. Clients see message as it is.
func New(category Category, message string) *Error {
	return &Error{
		Category:  category,
		Code:      category.String(),
		Message:   message,
		Retryable: category.transient(),
	}
}

// Invalid returns the error for a bad request. Its texts may quote the
// request, so they are cut to a limit.
func Invalid(code, message string, violations ...Violation) *Error {
	e := New(InvalidArgument, clip(message, maxMessage))
	e.Code = code
	for _, v := range violations[:min(len(violations), maxViolations)] {
		e.Violations = append(e.Violations, Violation{clip(v.Field, maxName), clip(v.Message, maxMessage)})
	}
	return e
}

// Panic returns the error for a recovered panic. Call it from the deferred
// function, while the stack still shows where the panic began.
func Panic(recovered any) *Error {
	return hidden(fmt.Errorf("panic: %v\n%s", recovered, debug.Stack()))
}

// From returns the [Error] in err's chain. Any other error is not known to be
// safe, so it becomes the private cause of an INTERNAL one. From(nil) is nil.
func From(err error) *Error {
	if err == nil {
		return nil
	}
	if e, ok := errors.AsType[*Error](err); ok {
		return e
	}
	return hidden(err)
}

func hidden(cause error) *Error {
	e := New(Internal, "the gateway had an internal error")
	e.Outcome, e.Cause = MaybeApplied, cause
	return e
}
