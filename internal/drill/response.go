package drill

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"time"

	"github.com/breakwater-graphql/breakwater/internal/fault"
	"github.com/breakwater-graphql/breakwater/internal/lab"
	"github.com/breakwater-graphql/breakwater/internal/operation"
	"github.com/breakwater-graphql/breakwater/internal/waterfall"
)

// grace is how long past limits.request_timeout a busy machine may take to answer.
const grace = 2 * time.Second

// response is the gateway's answer to one run.
type response struct {
	took time.Duration
	// unreadable says why there is no GraphQL response, if there is none.
	unreadable error
	status     int
	// executed is false if the request was refused, and so has no data key.
	executed bool
	data     any
	errors   []entry
	calls    []waterfall.Call
}

// entry is an item of a response's errors.
type entry struct {
	Message    string         `json:"message"`
	Path       operation.Path `json:"path"`
	Extensions struct {
		Code       string                            `json:"code"`
		Category   string                            `json:"category"`
		TraceID    string                            `json:"traceId"`
		Retryable  *bool                             `json:"retryable"`
		Upstream   string                            `json:"upstream"`
		Violations []struct{ Field, Message string } `json:"violations"`
	} `json:"extensions"`
	cause string
}

// send gives up on a gateway that is still silent after patience.
func send(ctx context.Context, gateway http.Handler, patience time.Duration, header http.Header, op *operation.Operation, faults fault.List) *response {
	body, _ := json.Marshal(map[string]any{"query": op.Query, "variables": op.Variables}) // text, and JSON that has been parsed
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	request := httptest.NewRequestWithContext(ctx, http.MethodPost, "http://localhost/graphql", bytes.NewReader(body))
	maps.Copy(request.Header, header)
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set(lab.InspectHeader, "1")
	request.Header.Set(lab.FaultHeader, faults.String())

	recorder, answered, start := httptest.NewRecorder(), make(chan struct{}), time.Now()
	go func() {
		defer close(answered)
		gateway.ServeHTTP(recorder, request)
	}()
	select {
	case <-answered:
		r := &response{took: time.Since(start), status: recorder.Code}
		if err := r.decode(recorder.Body.Bytes()); err != nil {
			r.unreadable = fmt.Errorf("the answer, with HTTP %d, is not a GraphQL response: %w", r.status, err)
		}
		return r
	case <-time.After(patience):
		return &response{took: time.Since(start), unreadable: fmt.Errorf("no answer within %v, which is past limits.request_timeout", patience)}
	}
}

func (r *response) decode(text []byte) error {
	var body struct {
		Data       json.RawMessage
		Errors     []entry
		Extensions struct {
			Inspect struct {
				Calls  []waterfall.Call
				Causes []string
			}
		}
	}
	if err := json.Unmarshal(text, &body); err != nil {
		return err
	}
	r.errors, r.calls = body.Errors, body.Extensions.Inspect.Calls
	for i, cause := range body.Extensions.Inspect.Causes[:min(len(r.errors), len(body.Extensions.Inspect.Causes))] {
		r.errors[i].cause = cause
	}
	if r.executed = body.Data != nil; !r.executed {
		return nil
	}
	decoder := json.NewDecoder(bytes.NewReader(body.Data))
	decoder.UseNumber() // a custom scalar may hold a number that no float64 does
	return decoder.Decode(&r.data)
}

// landing returns the null that an error left: at its own path, or further up.
func (r *response) landing(e entry) (operation.Path, bool) {
	value, at, ok := follow(r.data, e.Path)
	return at, ok && value == nil
}

func (r *response) called(upstream string) bool {
	return slices.ContainsFunc(r.calls, func(c waterfall.Call) bool { return c.Upstream == upstream })
}

// struck reports whether any call met an injected fault.
func (r *response) struck() bool {
	return slices.ContainsFunc(r.calls, func(c waterfall.Call) bool {
		return slices.ContainsFunc(c.Attempts, func(a *waterfall.Attempt) bool { return a.Injected != "" })
	})
}

// summary lists the errors, once for all the items of a list.
func (r *response) summary() []Error {
	var errs []Error
	for _, e := range r.errors {
		own := Error{Code: e.Extensions.Code, Upstream: e.Extensions.Upstream, Message: e.Message, Cause: e.cause}
		if e.Path != nil {
			own.Path = e.Path.General().String()
		}
		if !slices.ContainsFunc(errs, func(old Error) bool {
			return cmp.Or(own.Path, own.Message) == cmp.Or(old.Path, old.Message) && old.Code == own.Code
		}) {
			errs = append(errs, own)
		}
	}
	return errs
}
