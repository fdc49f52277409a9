package consumer

import (
	"context"

	"github.com/vektah/gqlparser/v2/gqlerror"

	"github.com/breakwater-graphql/breakwater/errmap"
	"github.com/breakwater-graphql/breakwater/internal/value"
	"github.com/breakwater-graphql/breakwater/policy"
	"github.com/breakwater-graphql/breakwater/resolvers"
	"github.com/breakwater-graphql/breakwater/upstreams/kafka"
)

// failure is why one run of the operation did not do a record's work.
type failure struct {
	// Error has Retryable as it is for the operation as a whole.
	*errmap.Error
	// attempts counts the policies' own retries too.
	attempts                int
	wasSent, metOpenBreaker bool
}

// isOutage reports whether the failure tells nothing about the record: its calls
// were never sent, or only probed an open breaker. A live record that breaks the
// service may have opened that itself, and no other would ever get to close it.
func (f *failure) isOutage(isLive bool) bool {
	return !f.wasSent || f.metOpenBreaker && (!isLive || f.Category != errmap.Internal)
}

var scratch value.Pool

// try returns nil if the operation's root fields succeeded.
func (w *worker) try(ctx context.Context, l *letter, maxAttempts int) (f *failure) {
	defer func() {
		if recovered := recover(); recovered != nil {
			f = &failure{Error: errmap.Panic(recovered), attempts: 1}
			w.log.ErrorContext(ctx, "panic", "cause", f.Cause)
		}
	}()
	doc := scratch.Get()
	defer doc.Release()
	doc.Bytes = append(doc.Bytes, l.Value...)
	if err := doc.ParseJSON(); err != nil {
		return badValue("is not JSON: " + err.Error())
	}
	if doc.Root.Kind() != value.Object {
		return badValue("must be an object of variables, not " + doc.Root.Kind().String())
	}
	request := &policy.Request{MaxAttempts: maxAttempts}
	ctx = resolvers.WithRecord(ctx, resolvers.Record{Value: kafka.Describe(doc, l.origin, l.Key), Request: request})
	return judge(w.Execute(ctx, doc.Root, l.requestHeaders()), request)
}

func badValue(fault string) *failure {
	return &failure{Error: errmap.Invalid(errmap.CodeBadUserInput, "the record's value "+fault), attempts: 1}
}

func judge(errs gqlerror.List, request *policy.Request) *failure {
	if len(errs) == 0 {
		return nil
	}
	var worst *errmap.Error
	var violations []errmap.Violation
	retryable, wasSent, outcomeUnknown := true, false, false
	for _, entry := range errs {
		err := errmap.From(entry.Err)
		if worst == nil || worst.Retryable && (!err.Retryable || err.RetryAfter > worst.RetryAfter) {
			worst = err
		}
		retryable, wasSent = retryable && entry.Extensions["retryable"] == true, wasSent || err.Outcome != errmap.NotSent
		violations, outcomeUnknown = append(violations, err.Violations...), outcomeUnknown || err.OutcomeUnknown
	}
	whole := *worst
	whole.Retryable, whole.Violations, whole.OutcomeUnknown = retryable, violations, outcomeUnknown
	attempts, metOpenBreaker := request.Failures()
	return &failure{&whole, max(attempts, 1), wasSent, metOpenBreaker}
}
