package resolvers

import (
	"context"

	"github.com/breakwater-graphql/breakwater/internal/value"
	"github.com/breakwater-graphql/breakwater/policy"
)

// Record is the Kafka record that a consumer runs an operation for.
type Record struct {
	// Value is what $record reads.
	Value value.Value
	// Request lets the consumer bound the attempts at each call, and count them.
	Request *policy.Request
}

type recordKey struct{}

// WithRecord returns a context for the operation of one record.
func WithRecord(ctx context.Context, record Record) context.Context {
	return context.WithValue(ctx, recordKey{}, record)
}
