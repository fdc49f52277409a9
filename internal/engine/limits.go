package engine

import (
	"fmt"
	"time"

	"github.com/breakwater-graphql/breakwater/errmap"
)

// Limits bound what one operation may cost. Each number must be above zero.
type Limits struct {
	// Timeout is when an operation answers with whatever it has.
	Timeout time.Duration
	// NoIntrospection refuses __schema and __type, and leaves names out of errors.
	NoIntrospection bool
	// Tokens is the length of a document.
	Tokens int
	// Depth is how far fields, and fragments, may nest.
	Depth int
	// Fragments counts a document's fragments, and its operations.
	Fragments int
	// Aliases counts the aliases written in a document.
	Aliases int
	// PlanSize counts an operation's fields with its fragments spread out. It
	// also bounds the work of validating and planning.
	PlanSize int
	// Objects counts the objects that have calls beneath them.
	Objects int
	// Calls is checked here only as far as the plan tells. The backend counts.
	Calls int
	// ResponseSize is in bytes.
	ResponseSize int
}

// TooManyCalls is what [Exceeded] says of limits.calls.
const TooManyCalls = "the operation needs too many upstream calls"

// Exceeded names a limit by its key in the config.
func Exceeded(key string, limit int, what string) *errmap.Error {
	return errmap.Invalid(errmap.CodeLimitExceeded, fmt.Sprintf("%s (limits.%s is %d)", what, key, limit))
}
