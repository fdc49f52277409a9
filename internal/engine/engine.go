// Package engine executes GraphQL, and knows no upstream protocol.
//
// An operation is parsed, validated and planned once, and then cached. It runs
// in two phases. The first fetches in breadth: a field is resolved once for all
// its parents, so a batch never waits for more keys. The second writes in
// depth, copying values from the replies into the response.
package engine

import (
	"context"
	"log/slog"
	"net/http"
	"time"

	"github.com/breakwater-graphql/breakwater/errmap"
	"github.com/breakwater-graphql/breakwater/internal/value"
	"github.com/breakwater-graphql/breakwater/schema"
)

// Backend makes the calls of bound fields.
type Backend interface {
	// Open starts the calls of one operation. headers are the client's.
	Open(ctx context.Context, headers http.Header) Session
	// Subscribe starts the stream of a subscription's field. It ends with ctx.
	Subscribe(ctx context.Context, headers http.Header, binding *schema.Binding, input Input) Stream
}

// Stream is the events of one subscription.
type Stream interface {
	// Next waits for an event, which is valid until the next call. At the end more
	// is false, and the event holds the failure if there was one.
	Next() (event Event, more bool)
	Close()
}

// Event is what a subscription's field resolves to, one time.
type Event struct {
	Result
	// Carried is as in [Input].
	Carried value.Value
}

// Session makes the calls of one operation.
type Session interface {
	// Resolve sets results[i] for each inputs[i]. It is called concurrently, and
	// returns promptly when ctx ends.
	Resolve(ctx context.Context, binding *schema.Binding, inputs []Input, results []Result)
	// Close is called once no value of any Result is in use.
	Close()
}

// Input is one place where a bound field is needed.
type Input struct {
	Parent value.Value
	Args   value.Value
	// Carried is what the ancestors have handed down. A binding that has a carry
	// replaces it, for the fields beneath.
	Carried value.Value
	// Subquery is nil unless the field is bound to a GraphQL upstream.
	Subquery *Subquery
}

// Result is a bound field's value, or why it has none.
type Result struct {
	Value value.Value
	Err   *errmap.Error
	// Remark is an error to report beside Value, which it does not null.
	Remark *errmap.Error
	// Applied says that the call was a write, and succeeded.
	Applied bool
	// Unrepeatable says that the call was not idempotent, and has or may have
	// been applied.
	Unrepeatable bool
	// StaleAge is the age of a Value that stands in for a failed call, or zero.
	StaleAge time.Duration
}

// Engine executes operations on one schema. It is a gqlgen GraphExecutor.
type Engine struct {
	schema  *schema.Schema
	types   *typeSet
	backend Backend
	limits  Limits
	log     *slog.Logger
	cache   *cache
}

// New returns an engine whose bound fields are resolved by backend.
func New(s *schema.Schema, backend Backend, limits Limits, log *slog.Logger) *Engine {
	return &Engine{schema: s, types: newTypeSet(s), backend: backend, limits: limits, log: log, cache: newCache()}
}
