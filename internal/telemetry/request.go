package telemetry

import (
	"context"
	"errors"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/vektah/gqlparser/v2/gqlerror"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/trace"

	"github.com/breakwater-graphql/breakwater/errmap"
)

const (
	// maxErrorEvents bounds a span, since one failure may null a whole list.
	maxErrorEvents = 16
	maxNameLength  = 128
)

// Request records one request. A nil one records nothing.
type Request struct {
	span    trace.Span
	metrics *metrics
	route   string
	began   time.Time
	lasts   bool
	// outcome is the category of the gravest error so far.
	outcome errmap.Category
}

type requestKey struct{}

// StartRequest returns a context that continues the trace in r's headers, or
// else begins one. The route is a label, so it must be one of a fixed few.
func (t *Telemetry) StartRequest(r *http.Request, route string) (context.Context, *Request) {
	ctx := continueTrace(r.Context(), r.Header)
	request := Request{metrics: t.metrics, route: route}
	if t.tracer == nil {
		ctx = ensureTrace(ctx)
		if t.metrics == nil {
			return ctx, nil
		}
	} else {
		method := knownMethod(r.Method)
		ctx, request.span = t.tracer.Start(ctx, method+" "+route, trace.WithSpanKind(trace.SpanKindServer),
			trace.WithAttributes(attribute.String("http.request.method", method), attribute.String("http.route", route)))
	}
	started := request // only this copy is on the heap
	started.began = time.Now()
	return context.WithValue(ctx, requestKey{}, &started), &started
}

func knownMethod(method string) string {
	switch method {
	case http.MethodGet, http.MethodPost, http.MethodHead, http.MethodOptions:
		return method
	default:
		return "_OTHER"
	}
}

// RequestIn returns the request that ctx belongs to, or nil.
func RequestIn(ctx context.Context) *Request {
	r, _ := ctx.Value(requestKey{}).(*Request)
	return r
}

func (r *Request) isTraced() bool { return r != nil && r.span != nil && r.span.IsRecording() }

// Executes names the GraphQL operation. Its document and variables are never
// recorded, since they may hold passwords.
func (r *Request) Executes(kind, name string) {
	if r.isTraced() {
		r.span.SetAttributes(attribute.String("graphql.operation.type", kind),
			attribute.String("graphql.operation.name", name[:min(len(name), maxNameLength)]))
	}
}

// Answers records the errors of a response.
func (r *Request) Answers(errs gqlerror.List) {
	if r == nil {
		return
	}
	for i, entry := range errs {
		err, ok := errors.AsType[*errmap.Error](entry.Err)
		if !ok {
			err = errmap.From(entry)
		}
		if r.outcome == 0 || r.outcome.CallerFault() && !err.Category.CallerFault() {
			r.outcome = err.Category
		}
		if i < maxErrorEvents && r.isTraced() {
			r.addEvent(entry, err)
		}
	}
	if len(errs) > 0 && r.isTraced() {
		r.span.SetAttributes(attribute.Int("breakwater.errors", len(errs)))
	}
}

func (r *Request) addEvent(entry *gqlerror.Error, err *errmap.Error) {
	attributes := append(errorAttributes(err), attribute.String("breakwater.error.path", entry.Path.String()))
	if !err.Category.CallerFault() { // whose message may quote the request
		attributes = append(attributes, attribute.String("breakwater.error.cause", cause(err)))
	}
	r.span.AddEvent("error", trace.WithAttributes(attributes...))
}

// Shed counts a request that was turned away for lack of room.
func (r *Request) Shed() {
	if r != nil && r.metrics != nil {
		r.metrics.shed.Inc()
	}
}

// Lasts marks a socket or a subscription, whose length is no measure of latency.
func (r *Request) Lasts() {
	if r != nil {
		r.lasts = true
	}
}

// End records the request's status and time. Its span has failed if it had an
// error that was not the caller's fault.
func (r *Request) End(status int) {
	if r == nil {
		return
	}
	if r.metrics != nil {
		r.metrics.requests.WithLabelValues(r.route, strconv.Itoa(status), outcomeLabel(r.outcome)).Inc()
		if !r.lasts {
			r.metrics.requestTime.WithLabelValues(r.route).Observe(time.Since(r.began).Seconds())
		}
	}
	if !r.isTraced() {
		return
	}
	r.span.SetAttributes(attribute.Int("http.response.status_code", status))
	if r.outcome != 0 && !r.outcome.CallerFault() {
		r.span.SetAttributes(attribute.String("error.type", r.outcome.String()))
		r.span.SetStatus(codes.Error, r.outcome.String())
	}
	r.span.End()
}

func validText(text string) string { return strings.ToValidUTF8(text, "\uFFFD") }
