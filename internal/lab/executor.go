package lab

import (
	"context"
	"strings"

	"github.com/99designs/gqlgen/graphql"
	"github.com/vektah/gqlparser/v2/gqlerror"

	"github.com/breakwater-graphql/breakwater/errmap"
	"github.com/breakwater-graphql/breakwater/internal/telemetry"
	"github.com/breakwater-graphql/breakwater/internal/waterfall"
	"github.com/breakwater-graphql/breakwater/resolvers"
)

const (
	// FaultHeader injects faults into one request.
	FaultHeader = "X-Fault"
	// InspectHeader asks for extensions.inspect, the request's waterfall.
	InspectHeader = "X-Inspect"

	experimentKey = "experiment"
)

// Executor makes next obey the standing faults and the lab's headers.
func (l *Lab) Executor(next graphql.GraphExecutor) graphql.GraphExecutor { return executor{next, l} }

type executor struct {
	graphql.GraphExecutor
	lab *Lab
}

func (e executor) CreateOperationContext(ctx context.Context, params *graphql.RawParams) (*graphql.OperationContext, gqlerror.List) {
	opCtx, errs := e.GraphExecutor.CreateOperationContext(ctx, params)
	own, err := e.lab.parse(strings.Join(params.Headers.Values(FaultHeader), ","))
	if err != nil {
		refusal := errmap.Invalid(errmap.CodeBadRequest, FaultHeader+": "+err.Error())
		return opCtx, gqlerror.List{refusal.GraphQL(errmap.Context{TraceID: telemetry.TraceID(ctx)})}
	}
	experiment := &resolvers.Experiment{Own: own, Standing: *e.lab.standing.Load()}
	if params.Headers.Get(InspectHeader) != "" {
		experiment.Waterfall = waterfall.New()
	}
	opCtx.Stats.SetExtension(experimentKey, experiment)
	return opCtx, errs
}

func (e executor) DispatchOperation(ctx context.Context, opCtx *graphql.OperationContext) (graphql.ResponseHandler, context.Context) {
	experiment, _ := opCtx.Stats.GetExtension(experimentKey).(*resolvers.Experiment)
	next, ctx := e.GraphExecutor.DispatchOperation(resolvers.WithExperiment(ctx, experiment), opCtx)
	return func(ctx context.Context) *graphql.Response {
		response := next(ctx)
		if response != nil && experiment.Waterfall != nil {
			if response.Extensions == nil {
				response.Extensions = map[string]any{}
			}
			response.Extensions["inspect"] = experiment.Waterfall.Report(response.Errors)
		}
		return response
	}, ctx
}
