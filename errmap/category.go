package errmap

import (
	"net/http"
	"slices"
)

// Category is the kind of a failure, whatever protocol reported it. Categories
// are the canonical gRPC codes, and are numbered as those are.
type Category uint8

// The categories. Zero is gRPC's OK, which is not a failure.
const (
	Cancelled Category = iota + 1
	Unknown
	InvalidArgument
	DeadlineExceeded
	NotFound
	AlreadyExists
	PermissionDenied
	ResourceExhausted
	FailedPrecondition
	Aborted
	OutOfRange
	Unimplemented
	Internal
	Unavailable
	DataLoss
	Unauthenticated
)

const statusClientClosedRequest = 499

type categoryTraits struct {
	name   string
	status int
	// predicate ends the gateway's own sentence, whose subject is the upstream.
	predicate string
}

var categories = [...]categoryTraits{
	Cancelled:          {"CANCELLED", statusClientClosedRequest, "cancelled the request"},
	Unknown:            {"UNKNOWN", http.StatusInternalServerError, "failed"},
	InvalidArgument:    {"INVALID_ARGUMENT", http.StatusBadRequest, "rejected the request as invalid"},
	DeadlineExceeded:   {"DEADLINE_EXCEEDED", http.StatusGatewayTimeout, "did not answer in time"},
	NotFound:           {"NOT_FOUND", http.StatusNotFound, "did not find what was asked for"},
	AlreadyExists:      {"ALREADY_EXISTS", http.StatusConflict, "reports that this already exists"},
	PermissionDenied:   {"PERMISSION_DENIED", http.StatusForbidden, "denied permission"},
	ResourceExhausted:  {"RESOURCE_EXHAUSTED", http.StatusTooManyRequests, "has reached a rate limit or quota"},
	FailedPrecondition: {"FAILED_PRECONDITION", http.StatusBadRequest, "cannot do this in the current state"},
	Aborted:            {"ABORTED", http.StatusConflict, "aborted the request because of a conflict"},
	OutOfRange:         {"OUT_OF_RANGE", http.StatusBadRequest, "rejected a value as out of range"},
	Unimplemented:      {"UNIMPLEMENTED", http.StatusNotImplemented, "does not support this operation"},
	Internal:           {"INTERNAL", http.StatusInternalServerError, "had an internal error"},
	Unavailable:        {"UNAVAILABLE", http.StatusServiceUnavailable, "is unavailable"},
	DataLoss:           {"DATA_LOSS", http.StatusInternalServerError, "reports lost or corrupt data"},
	Unauthenticated:    {"UNAUTHENTICATED", http.StatusUnauthorized, "requires valid credentials"},
}

// categoryOf reads a gRPC code. As in gRPC, one outside the table is UNKNOWN.
func categoryOf(code int32) Category {
	if code < int32(Cancelled) || code > int32(Unauthenticated) {
		return Unknown
	}
	return Category(code)
}

func (c Category) traits() categoryTraits { return categories[categoryOf(int32(c))] }

// String returns the name that clients see, such as NOT_FOUND.
func (c Category) String() string { return c.traits().name }

// ParseCategory is the inverse of [Category.String].
func ParseCategory(name string) (Category, bool) {
	i := slices.IndexFunc(categories[Cancelled:], func(t categoryTraits) bool { return t.name == name })
	return Category(i + 1), i >= 0
}

// CategoryNames lists the names of all categories, in the order of their numbers.
func CategoryNames() []string {
	names := make([]string, 0, Unauthenticated)
	for _, traits := range categories[Cancelled:] {
		names = append(names, traits.name)
	}
	return names
}

// HTTPStatus returns the status that google.rpc.Code gives the category.
func (c Category) HTTPStatus() int { return c.traits().status }

// CallerFault reports whether the category blames the request, as a 4xx status
// does, rather than the service. CANCELLED blames neither.
func (c Category) CallerFault() bool {
	return c != Cancelled && c.HTTPStatus() < http.StatusInternalServerError
}

// transient reports whether the same request may succeed later.
func (c Category) transient() bool {
	return c == Unavailable || c == DeadlineExceeded || c == Aborted || c == ResourceExhausted
}
