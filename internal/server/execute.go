package server

import (
	"context"
	"net/http"

	"github.com/99designs/gqlgen/graphql"
	"github.com/vektah/gqlparser/v2/ast"

	"github.com/breakwater-graphql/breakwater/internal/engine"
	"github.com/breakwater-graphql/breakwater/internal/telemetry"
	"github.com/breakwater-graphql/breakwater/internal/value"
)

// execute answers a request that came over HTTP, in the form that suits both the
// operation and the client.
func (h *Handler) execute(w http.ResponseWriter, r *http.Request, executor graphql.GraphExecutor, request value.Value) {
	params, err := readParams(request, r.Header)
	if err != nil {
		refuse(w, r, http.StatusBadRequest, err)
		return
	}
	ctx, accepts := r.Context(), negotiate(r.Header["Accept"])
	if accepts.events || accepts.parts != "" {
		setExtension(params, engine.StreamsKey, engine.Streams{Deferred: accepts.parts != "", Events: accepts.events})
	}
	opCtx, errs := executor.CreateOperationContext(ctx, params)
	if errs != nil {
		h.answerRefusal(w, r, accepts, executor.DispatchError(ctx, errs))
		return
	}
	kind := opCtx.Operation.Operation
	if r.Method == http.MethodGet && kind == ast.Mutation {
		w.Header().Set("Allow", http.MethodPost)
		refuse(w, r, http.StatusMethodNotAllowed, badRequest("a mutation may not be sent with GET; use POST"))
		return
	}
	telemetry.RequestIn(ctx).Executes(string(kind), opCtx.Operation.Name)

	cancel := context.CancelFunc(func() {})
	switch {
	case kind == ast.Subscription:
		leave, err := h.becomeStream(ctx)
		if err != nil {
			refuse(w, r, http.StatusServiceUnavailable, err)
			return
		}
		defer leave()
		ctx, cancel = h.lasting(ctx)
	case accepts.parts != "" || accepts.onlyEvents():
		ctx, cancel = context.WithCancel(ctx)
	}
	next, ctx := executor.DispatchOperation(ctx, opCtx)
	defer drain(ctx, next)
	defer cancel()
	if kind == ast.Subscription || accepts.onlyEvents() {
		h.sendEvents(ctx, cancel, w, next)
	} else if first := next(ctx); first.HasNext != nil {
		h.sendParts(ctx, cancel, w, accepts.parts, first, next)
	} else if len(first.Errors) > 0 {
		h.answer(w, r, accepts.single, h.options.PartialStatus, first)
	} else {
		h.answer(w, r, accepts.single, http.StatusOK, first)
	}
}

// answerRefusal follows GraphQL over HTTP, and over SSE, for a request that is
// never executed.
func (h *Handler) answerRefusal(w http.ResponseWriter, r *http.Request, accepts acceptable, response *graphql.Response) {
	switch {
	case accepts.onlyEvents():
		ctx, cancel := context.WithCancel(r.Context())
		h.sendEvents(ctx, cancel, w, graphql.OneShot(response))
	case accepts.single == graphQLResponse:
		h.answer(w, r, accepts.single, http.StatusBadRequest, response)
	default:
		h.answer(w, r, accepts.single, http.StatusOK, response)
	}
}
