// Package waterfall records when each of a request's calls ran and how it ended,
// private causes included. It is for development only.
//
// The methods of a nil Waterfall, and of what it returns, do nothing.
package waterfall

import (
	"encoding/json"
	"fmt"
	"sync"
	"time"

	"github.com/vektah/gqlparser/v2/gqlerror"

	"github.com/breakwater-graphql/breakwater/errmap"
)

// Waterfall is the record of one request. It is safe for concurrent use.
type Waterfall struct {
	start time.Time
	mu    sync.Mutex
	calls []*Call
}

// Call is one upstream call, with all its attempts.
type Call struct {
	waterfall *Waterfall

	Upstream  string `json:"upstream"`
	Operation string `json:"operation"`
	Field     string `json:"field"`
	// Target is the path and query of a REST call.
	Target string `json:"target,omitempty"`
	Span
	Attempts []*Attempt `json:"attempts"`
	// Stale says that an earlier reply covered the failure.
	Stale bool `json:"stale,omitempty"`
}

// Attempt is one try that the policies let through.
type Attempt struct {
	waterfall *Waterfall

	Span
	// Injected lists the faults that it met.
	Injected string `json:"injected,omitempty"`
}

// Span is in milliseconds since the request began.
type Span struct {
	Start float64 `json:"start"`
	// End is zero for an attempt that lost a hedge, and had not yet returned.
	End     float64  `json:"end"`
	Failure *Failure `json:"failure,omitempty"`
}

// Failure is an error with its private cause.
type Failure struct {
	Code     string `json:"code"`
	Category string `json:"category"`
	Cause    string `json:"cause"`
}

// New starts the clock.
func New() *Waterfall { return &Waterfall{start: time.Now(), calls: []*Call{}} }

func (w *Waterfall) now() float64 { return float64(time.Since(w.start).Microseconds()) / 1000 }

func failure(err *errmap.Error) *Failure {
	if err == nil {
		return nil
	}
	f := &Failure{err.Code, err.Category.String(), err.Message}
	if err.Cause != nil {
		f.Cause = err.Cause.Error()
	}
	return f
}

// Call notes that a call begins.
func (w *Waterfall) Call(upstream, operation, field, target string) *Call {
	if w == nil {
		return nil
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	c := &Call{waterfall: w, Upstream: upstream, Operation: operation, Field: field, Target: target, Attempts: []*Attempt{}}
	c.Start, w.calls = w.now(), append(w.calls, c)
	return c
}

// Finish notes that the call is over.
func (c *Call) Finish(err *errmap.Error, stale bool) {
	if c == nil {
		return
	}
	c.waterfall.mu.Lock()
	defer c.waterfall.mu.Unlock()
	c.End, c.Failure, c.Stale = c.waterfall.now(), failure(err), stale
}

// Attempt notes that an attempt begins.
func (c *Call) Attempt() *Attempt {
	if c == nil {
		return nil
	}
	c.waterfall.mu.Lock()
	defer c.waterfall.mu.Unlock()
	a := &Attempt{waterfall: c.waterfall, Span: Span{Start: c.waterfall.now()}}
	c.Attempts = append(c.Attempts, a)
	return a
}

// Finish notes that the attempt is over.
func (a *Attempt) Finish(err *errmap.Error, injected string) {
	if a == nil {
		return
	}
	a.waterfall.mu.Lock()
	defer a.waterfall.mu.Unlock()
	a.End, a.Failure, a.Injected = a.waterfall.now(), failure(err), injected
}

// Report returns the record as JSON, with the cause of each of errs, in order.
func (w *Waterfall) Report(errs gqlerror.List) json.RawMessage {
	causes := make([]string, len(errs))
	for i, entry := range errs {
		if f := failure(errmap.From(entry.Err)); f != nil {
			causes[i] = f.Cause
		}
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	report, err := json.Marshal(struct {
		Duration float64  `json:"duration"`
		Calls    []*Call  `json:"calls"`
		Causes   []string `json:"causes"`
	}{w.now(), w.calls, causes})
	if err != nil {
		panic(fmt.Errorf("encode the waterfall: %w", err)) // it holds only text and finite numbers
	}
	return report
}
