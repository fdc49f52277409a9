package server

import (
	"context"
	"fmt"
	"net/http"

	"github.com/99designs/gqlgen/graphql"
	"github.com/vektah/gqlparser/v2/ast"

	"github.com/breakwater-graphql/breakwater/errmap"
	"github.com/breakwater-graphql/breakwater/internal/engine"
	"github.com/breakwater-graphql/breakwater/internal/telemetry"
	"github.com/breakwater-graphql/breakwater/internal/value"
)

// socketOperation is one operation on a socket.
type socketOperation struct {
	*socket
	id     string
	cancel context.CancelFunc
}

// start returns false if id is in use.
func (s *socket) start(id string, payload value.Value) bool {
	s.busy <- struct{}{}
	ctx, cancel := context.WithCancel(s.request.Context())
	op := &socketOperation{s, id, cancel}
	s.mu.Lock()
	isFree, isFull, closing := s.operations[id] == nil, len(s.operations) >= s.options.Streams.PerSocket, s.closing
	if isFree && !isFull && !closing {
		s.operations[id] = op
		s.running.Go(func() {
			op.run(ctx, payload)
			<-s.busy
		})
	} else {
		<-s.busy
		cancel()
	}
	s.mu.Unlock()

	// While closing, the client will send it again on its next connection.
	if isFree && isFull && !closing {
		ctx, observed := s.options.Telemetry.StartRequest(s.request, graphQLPath)
		message := fmt.Sprintf("the socket has too many operations (limits.socket_operations is %d)", s.options.Streams.PerSocket)
		op.send("error", failed(ctx, errmap.Invalid(errmap.CodeLimitExceeded, message)))
		observed.End(http.StatusOK)
	}
	return isFree
}

// forget ends the operation with this id, unless only is another one. It reports
// whether there was one.
func (s *socket) forget(id string, only *socketOperation) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	op := s.operations[id]
	if op == nil || only != nil && op != only {
		return false
	}
	delete(s.operations, id)
	op.cancel()
	return true
}

func (op *socketOperation) run(ctx context.Context, payload value.Value) {
	r := op.request.WithContext(ctx)
	ctx, observed := op.options.Telemetry.StartRequest(r, graphQLPath)
	defer observed.End(http.StatusOK)
	var failure *graphql.Response
	var interrupted bool
	defer func() {
		if recovered := recover(); recovered != nil {
			failure = failed(ctx, op.panicked(ctx, recovered))
		}
		// The id is free before the client hears of the end, as it may reuse it.
		switch wanted := op.forget(op.id, op); {
		case !wanted || interrupted:
		case failure != nil:
			observed.Answers(failure.Errors)
			op.send("error", failure)
		default:
			op.send("complete", nil)
		}
	}()
	failure, interrupted = op.execute(ctx, r, payload)
}

// execute returns the response that ends the operation if it fails. It is
// interrupted if the socket is about to close, after which the client resumes it.
func (op *socketOperation) execute(ctx context.Context, r *http.Request, payload value.Value) (failure *graphql.Response, interrupted bool) {
	params, err := readParams(payload, r.Header)
	if err == nil && op.options.RateLimit != nil {
		err = op.options.RateLimit.Take(r)
	}
	if err == nil && !op.admit() {
		err = overloaded()
	}
	if err != nil {
		return failed(ctx, err), false
	}
	defer op.options.Traffic.inFlight.Add(-1)
	setExtension(params, engine.StreamsKey, engine.Streams{Events: true})
	opCtx, errs := op.executor.CreateOperationContext(ctx, params)
	if errs != nil {
		return op.executor.DispatchError(ctx, errs), false
	}
	observed := telemetry.RequestIn(ctx)
	observed.Executes(string(opCtx.Operation.Operation), opCtx.Operation.Name)
	if opCtx.Operation.Operation == ast.Subscription {
		leave, err := op.becomeStream(ctx)
		if err != nil {
			return failed(ctx, err), false
		}
		defer leave()
		var cancel context.CancelFunc
		ctx, cancel = op.lasting(ctx)
		defer cancel()
	}

	next, ctx := op.executor.DispatchOperation(ctx, opCtx)
	for response := next(ctx); response != nil; response = next(ctx) {
		if response.Data == nil {
			failure = response
		} else if ctx.Err() == nil {
			observed.Answers(response.Errors)
			op.send("next", response)
		}
	}
	return failure, ctx.Err() != nil
}

func (op *socketOperation) send(kind string, response *graphql.Response) {
	message := object("{").text("id", op.id).text("type", kind)
	switch kind {
	case "next":
		message = appendResponse(message.key("payload"), response, "")
	case "error":
		message = errmap.AppendJSON(message.key("payload"), response.Errors)
	}
	op.write(value.Close(message, '}'))
}
