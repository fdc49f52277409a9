package engine

import (
	"context"
	"net/http"

	"github.com/99designs/gqlgen/graphql"
	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/gqlerror"

	"github.com/breakwater-graphql/breakwater/errmap"
	"github.com/breakwater-graphql/breakwater/internal/value"
	"github.com/breakwater-graphql/breakwater/schema"
)

// subscription executes its plan once for each event. Each execution has limits
// and calls of its own, so nothing builds up however long the stream lasts.
type subscription struct {
	*Engine
	*request
	headers http.Header

	// One of stream and refusal is set.
	stream  Stream
	refusal *errmap.Error
	current *execution
	ended   bool
}

// open comes before the response begins, so that a client which has seen that
// misses no later event.
func (s *subscription) open(ctx context.Context) {
	f := s.plan.root.fields[0]
	args := Result{Value: f.args}
	if f.argsIndex >= 0 {
		args = s.forEvent().admitFields(ctx)[f.argsIndex]
	}
	if s.refusal = args.Err; s.refusal == nil {
		s.stream = s.backend.Subscribe(ctx, s.headers, f.def.binding, Input{Parent: value.EmptyObject(), Args: args.Value})
	}
}

// next is the subscription's graphql.ResponseHandler.
func (s *subscription) next(ctx context.Context) *graphql.Response {
	if s.current != nil {
		s.current.next(ctx)
		s.current = nil
	}
	if s.ended {
		return nil
	}
	if s.refusal != nil {
		return s.end(ctx, s.refusal)
	}
	event, more := s.stream.Next()
	if !more {
		s.stream.Close()
		return s.end(ctx, event.Err)
	}
	s.current = &execution{Engine: s.Engine, request: s.forEvent(), session: eventSession{s.backend.Open(ctx, s.headers), event}}
	return s.current.next(ctx)
}

// forEvent returns the request with somewhere new to coerce arguments into.
func (s *subscription) forEvent() *request {
	r := *s.request
	r.inputs.doc = nil
	return &r
}

func (s *subscription) end(ctx context.Context, err *errmap.Error) *graphql.Response {
	if s.ended = true; err == nil || ctx.Err() != nil {
		return nil
	}
	f := s.plan.root.fields[0]
	entry := err.GraphQL(errmap.Context{TraceID: traceID(ctx)})
	entry.Path, entry.Locations = ast.Path{f.pathName}, f.locations
	return &graphql.Response{Errors: gqlerror.List{entry}}
}

// eventSession resolves a subscription's own field to an event.
type eventSession struct {
	Session
	event Event
}

func (s eventSession) Resolve(ctx context.Context, binding *schema.Binding, inputs []Input, results []Result) {
	if binding.IsSubscription {
		results[0], inputs[0].Carried = s.event.Result, s.event.Carried
	} else {
		s.Session.Resolve(ctx, binding, inputs, results)
	}
}
