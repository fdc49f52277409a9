package server

import (
	"net/http"

	"github.com/99designs/gqlgen/graphql"

	"github.com/breakwater-graphql/breakwater/errmap"
	"github.com/breakwater-graphql/breakwater/internal/engine"
	"github.com/breakwater-graphql/breakwater/internal/persisted"
	"github.com/breakwater-graphql/breakwater/internal/value"
)

// readParams reads a GraphQL request, whichever way it came.
func readParams(request value.Value, header http.Header) (*graphql.RawParams, *errmap.Error) {
	query, name := request.Lookup("query"), request.Lookup("operationName")
	variables, extensions := request.Lookup("variables"), request.Lookup("extensions")
	isNamed := query.IsNil() && (request.Lookup(persisted.DocumentIDKey).Kind() == value.String || !extensions.Lookup(persisted.HashKey).IsNil())
	switch {
	case request.Kind() != value.Object:
		return nil, badRequest(`the request must be one JSON object, as in {"query": "…"}`)
	case query.Kind() != value.String && !isNamed:
		return nil, badRequest("the request must have a query, which is a string")
	case !name.IsNil() && name.Kind() != value.String:
		return nil, badRequest("operationName must be a string")
	case !variables.IsNil() && variables.Kind() != value.Object:
		return nil, badRequest("variables must be an object")
	case !extensions.IsNil() && extensions.Kind() != value.Object:
		return nil, badRequest("extensions must be an object")
	}
	params := &graphql.RawParams{
		Query:         string(query.Text()),
		OperationName: string(name.Text()),
		Variables:     engine.Params(variables),
		Extensions:    engine.Params(extensions),
		Headers:       header,
	}
	for _, key := range [...]string{persisted.DocumentIDKey, engine.OnErrorKey} {
		if v := request.Lookup(key); !v.IsNil() {
			setExtension(params, key, v)
		}
	}
	return params, nil
}

func setExtension(params *graphql.RawParams, key string, v any) {
	if params.Extensions == nil {
		params.Extensions = map[string]any{}
	}
	params.Extensions[key] = v
}
