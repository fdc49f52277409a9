package errmap

import (
	"cmp"
	"fmt"
	"net/http"
	"regexp"
	"slices"
)

// graphQLCodes has the codes of Apollo Server and gqlgen, and some that services
// often add. A code that is a category's name needs no entry.
var graphQLCodes = map[string]Category{
	CodeBadUserInput:            InvalidArgument,
	CodeBadRequest:              InvalidArgument,
	"COMPLEXITY_LIMIT_EXCEEDED": InvalidArgument,
	"UNAUTHORIZED":              Unauthenticated,
	"FORBIDDEN":                 PermissionDenied,
	"CONFLICT":                  FailedPrecondition,
	"RATE_LIMITED":              ResourceExhausted,
	"THROTTLED":                 ResourceExhausted,
	"TOO_MANY_REQUESTS":         ResourceExhausted,
	"INTERNAL_ERROR":            Internal,
	"INTERNAL_SERVER_ERROR":     Internal,
	"SERVICE_UNAVAILABLE":       Unavailable,
	"GATEWAY_TIMEOUT":           DeadlineExceeded,
	"TIMEOUT":                   DeadlineExceeded,
}

// documentCodes find fault with the document, which the gateway wrote and its client did not.
var documentCodes = []string{
	CodeParseFailed, CodeValidationFailed, "OPERATION_RESOLUTION_FAILURE", "PERSISTED_QUERY_NOT_FOUND", "PERSISTED_QUERY_NOT_SUPPORTED",
}

// refusedVariable is all that graphql-js and its ports have to show that nothing was run.
var refusedVariable = regexp.MustCompile(`^Variable ["']\$\w+["'] (got|has) invalid value`)

var traceIDForm = regexp.MustCompile(`^[0-9a-f]{32}$`)

// FromGraphQL classifies one entry, as JSON, of a GraphQL response's errors. The
// response's status decides where the entry does not, and reading overrules both.
//
// An entry in this package's own shape has been made safe already, and keeps its
// message even for a server fault.
func (u Upstream) FromGraphQL(status int, header http.Header, entry []byte, reading Reading) *Error {
	members := decodeObject(entry)
	extensions := asObject(members["extensions"])
	r := &report{category: Unknown}
	r.readProblem(extensions)
	// graphql-java, DGS and GitHub have names of their own for a code.
	r.code = cmp.Or(r.code, extensions.text("classification", "errorType"), members.text("type"))
	r.message, r.domain = members.text("message"), extensions.text("domain")

	stated, isStated := ParseCategory(extensions.text("category"))
	named, isNamed := ParseCategory(r.code)
	_, saysRetryable := extensions["retryable"].(bool)
	isOwnShape := isStated && saysRetryable && traceIDForm.MatchString(extensions.text("traceId"))
	switch {
	case isStated:
		r.category = stated
	case isNamed:
		r.category = named
	case graphQLCodes[r.code] != 0:
		r.category = graphQLCodes[r.code]
	case refusedVariable.MatchString(r.message):
		r.category = InvalidArgument
	case status >= http.StatusMultipleChoices:
		r.category, r.transient = httpCategory(status), isTransientStatus(status)
	}
	// Whatever a resolver throws becomes a message. A code shows that it was meant.
	r.forCallers = r.code != ""
	if isOwnShape {
		r.metadata = asObject(extensions["metadata"])
	}
	isOurFault := slices.Contains(documentCodes, r.code)
	if isOurFault {
		r.category = Internal
	}
	r.readRetryAfter(header)
	r.overlay(reading, header)

	e := u.classify(r, fmt.Errorf("GraphQL error: %s", excerpt(entry)))
	switch {
	case isOurFault: // any client could ask for that field, so it must not open a breaker
		e.Origin, e.Outcome = OriginGateway, NotApplied
		e.Message = u.Name + " does not accept what the gateway's schema asks of it"
	case isOwnShape:
		e.OutcomeUnknown, e.Applied = extensions["outcomeUnknown"] == true, extensions["applied"] == true
		if e.Outcome = NotApplied; e.OutcomeUnknown || e.Applied {
			e.Outcome = MaybeApplied
		}
		if u.Messages != MessagesHide {
			e.Message = u.publicText(r.message, e.Message)
		}
	}
	return e
}

// Unanswered is a part of a GraphQL request whose data was lost to the failure of
// another part.
func (u Upstream) Unanswered(other *Error) *Error {
	e := u.failure(Aborted, OriginUpstream, MaybeApplied, other)
	e.Message = u.Name + " gave no answer, since another item of the same request failed"
	return e
}
