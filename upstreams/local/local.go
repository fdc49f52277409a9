// Package local calls a Go function as if it were an upstream. Only JSON passes
// between the two, so the function shares no memory with the request, and may
// safely outlive it.
package local

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"sync/atomic"

	"github.com/breakwater-graphql/breakwater/errmap"
	"github.com/breakwater-graphql/breakwater/internal/value"
	"github.com/breakwater-graphql/breakwater/upstreams"
)

// maxAbandoned bounds the calls that are still running after their context has
// ended, since a goroutine cannot be stopped from outside.
const maxAbandoned = 1024

// Func returns one result for each input, in order.
type Func func(ctx context.Context, inputs []json.RawMessage) ([]Result, error)

// Result is the value for one input, or its failure.
type Result struct {
	Value json.RawMessage
	Err   error
}

// Endpoint takes a JSON list of inputs, and replies with a list for [Item].
type Endpoint struct {
	call      Func
	errors    errmap.Upstream
	abandoned atomic.Int32
}

// New returns the endpoint of a function.
func New(call Func, errors errmap.Upstream) *Endpoint { return &Endpoint{call: call, errors: errors} }

// Do implements [upstreams.Endpoint], even if the function ignores its context.
func (e *Endpoint) Do(ctx context.Context, call *upstreams.Call, _ upstreams.Attempt) (*value.Doc, *errmap.Error) {
	if e.abandoned.Load() >= maxAbandoned {
		return nil, e.errors.Refused("too many of its calls have ignored their context and not returned")
	}
	var reply *value.Doc
	var failure *errmap.Error
	var settled atomic.Bool // by whichever comes first of the return and the end of ctx
	done := make(chan struct{})
	go func() {
		defer func() {
			if reply == nil && failure == nil { // a panic, or runtime.Goexit
				failure = errmap.Panic(recover())
				failure.Upstream = e.errors.Name
			}
			if settled.Swap(true) {
				e.abandoned.Add(-1)
			}
			close(done)
		}()
		reply, failure = e.run(ctx, call.Body)
	}()
	select {
	case <-done:
	case <-ctx.Done():
		if !settled.Swap(true) {
			e.abandoned.Add(1)
			return nil, e.errors.Interrupted(ctx, errmap.MaybeApplied)
		}
	}
	return reply, failure
}

// item is a result as it lies in a reply, where it can be kept as a stale value.
type item struct {
	Value   json.RawMessage `json:"value,omitempty"`
	Failure *errmap.Error   `json:"failure,omitempty"`
	Cause   string          `json:"cause,omitempty"`
}

func (e *Endpoint) run(ctx context.Context, body []byte) (*value.Doc, *errmap.Error) {
	var inputs []json.RawMessage
	if err := json.Unmarshal(body, &inputs); err != nil {
		return nil, errmap.From(err)
	}
	results, err := e.call(ctx, inputs)
	if err != nil {
		return nil, e.errors.FromFunc(ctx, err)
	}
	items := make([]item, len(results))
	for i, result := range results {
		if result.Err == nil {
			items[i].Value = result.Value
			continue
		}
		failure := e.errors.FromFunc(ctx, result.Err)
		failure.Cause = nil
		items[i] = item{Failure: failure, Cause: result.Err.Error()}
	}
	reply := value.NewDoc()
	if reply.Bytes, err = json.Marshal(items); err == nil {
		err = reply.ParseJSON()
	}
	if err != nil {
		return nil, e.errors.BadReply(err)
	}
	return reply, nil
}

// Item reads one entry of a reply.
func Item(entry value.Value) (value.Value, *errmap.Error) {
	if entry.Lookup("failure").IsNil() {
		return entry.Lookup("value"), nil
	}
	var failed item
	decoder := json.NewDecoder(bytes.NewReader(entry.AppendJSON(nil)))
	decoder.UseNumber()
	if err := decoder.Decode(&failed); err != nil {
		return value.Value{}, errmap.From(fmt.Errorf("read an item's failure: %w", err))
	}
	failed.Failure.Cause = errors.New(failed.Cause)
	return value.Value{}, failed.Failure
}
