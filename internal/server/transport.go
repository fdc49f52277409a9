package server

import (
	"bytes"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/99designs/gqlgen/graphql"
	"github.com/vektah/gqlparser/v2/ast"

	"github.com/breakwater-graphql/breakwater/errmap"
	"github.com/breakwater-graphql/breakwater/internal/telemetry"
	"github.com/breakwater-graphql/breakwater/internal/value"
)

// post and get take the place of gqlgen's transports, which scan a response
// again to send it, echo a bad body, and depart from GraphQL over HTTP.
type (
	post struct {
		maxBodySize int
		bodyTimeout time.Duration
	}
	get struct{}
)

var requests value.Pool

func (post) Supports(r *http.Request) bool { return r.Method == http.MethodPost }

func (t post) Do(w http.ResponseWriter, r *http.Request, executor graphql.GraphExecutor) {
	if !isJSON(r.Header.Get("Content-Type")) {
		refuse(w, r, http.StatusUnsupportedMediaType, badRequest("the Content-Type of a POST must be application/json"))
		return
	}
	doc := requests.Get()
	defer doc.Release()
	body := bytes.NewBuffer(doc.Bytes)
	_, err := body.ReadFrom(http.MaxBytesReader(w, r.Body, int64(t.maxBodySize)))
	doc.Bytes = body.Bytes()
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		message := fmt.Sprintf("the request is too large (limits.body_size is %d)", t.maxBodySize)
		refuse(w, r, http.StatusRequestEntityTooLarge, errmap.Invalid(errmap.CodeLimitExceeded, message))
		return
	}
	if errors.Is(err, os.ErrDeadlineExceeded) {
		message := fmt.Sprintf("the request's body took too long to arrive (limits.body_timeout is %v)", t.bodyTimeout)
		refuse(w, r, http.StatusRequestTimeout, errmap.Invalid(errmap.CodeLimitExceeded, message))
		return
	}
	if err != nil {
		refuse(w, r, http.StatusBadRequest, badRequest("the request's body was cut off"))
		return
	}
	if err := doc.ParseJSON(); err != nil {
		refuse(w, r, http.StatusBadRequest, badRequest("the request's "+err.Error()))
		return
	}
	execute(w, r, executor, doc.Root)
}

func (get) Supports(r *http.Request) bool { return r.Method == http.MethodGet }

func (get) Do(w http.ResponseWriter, r *http.Request, executor graphql.GraphExecutor) {
	query, err := url.ParseQuery(r.URL.RawQuery)
	if err != nil || !utf8.ValidString(query.Get("query")) || !utf8.ValidString(query.Get("operationName")) {
		refuse(w, r, http.StatusBadRequest, badRequest("the URL's parameters are not percent-encoded UTF-8"))
		return
	}
	doc := requests.Get()
	defer doc.Release()
	request := doc.Object()
	for _, name := range []string{"query", "operationName"} {
		if query.Has(name) {
			request.Set(name, doc.String(query.Get(name)))
		}
	}
	for _, name := range []string{"variables", "extensions"} {
		if text := strings.TrimSpace(query.Get(name)); text != "" {
			parsed, err := doc.AddJSON(text)
			if err != nil {
				refuse(w, r, http.StatusBadRequest, badRequest("in "+name+", the "+err.Error()))
				return
			}
			request.Set(name, parsed)
		}
	}
	execute(w, r, executor, request)
}

func execute(w http.ResponseWriter, r *http.Request, executor graphql.GraphExecutor, request value.Value) {
	params, fault := readParams(request)
	if fault != "" {
		refuse(w, r, http.StatusBadRequest, badRequest(fault))
		return
	}
	params.Headers = r.Header
	ctx, media := r.Context(), negotiate(r.Header["Accept"])
	observed := telemetry.RequestIn(ctx)
	answer := func(status int, response *graphql.Response) {
		observed.Answers(response.Errors)
		respond(w, media, status, response)
	}
	opCtx, errs := executor.CreateOperationContext(ctx, params)
	switch {
	case errs != nil && media == graphQLResponse:
		answer(http.StatusBadRequest, executor.DispatchError(ctx, errs))
	case errs != nil:
		answer(http.StatusOK, executor.DispatchError(ctx, errs))
	case r.Method == http.MethodGet && opCtx.Operation.Operation != ast.Query:
		w.Header().Set("Allow", http.MethodPost)
		refuse(w, r, http.StatusMethodNotAllowed, badRequest("only a query may be sent with GET; use POST"))
	default:
		observed.Executes(string(opCtx.Operation.Operation), opCtx.Operation.Name)
		next, ctx := executor.DispatchOperation(ctx, opCtx)
		answer(http.StatusOK, next(ctx))
		next(ctx) // ends the iteration, which frees the response
	}
}

// readParams returns what is wrong with a request, or "".
func readParams(request value.Value) (params *graphql.RawParams, fault string) {
	query, name := request.Lookup("query"), request.Lookup("operationName")
	variables, extensions := request.Lookup("variables"), request.Lookup("extensions")
	switch {
	case request.Kind() != value.Object:
		return nil, `the request must be one JSON object, as in {"query": "…"}`
	case query.Kind() != value.String:
		return nil, "the request must have a query, which is a string"
	case !name.IsNil() && name.Kind() != value.String:
		return nil, "operationName must be a string"
	case !variables.IsNil() && variables.Kind() != value.Object:
		return nil, "variables must be an object"
	case !extensions.IsNil() && extensions.Kind() != value.Object:
		return nil, "extensions must be an object"
	}
	return &graphql.RawParams{
		Query:         string(query.Text()),
		OperationName: string(name.Text()),
		Variables:     members(variables),
		Extensions:    members(extensions),
	}, ""
}

// members leaves the values undecoded, so numbers keep every digit.
func members(object value.Value) map[string]any {
	var all map[string]any
	for key, member := range object.Members() {
		if all == nil {
			all = map[string]any{}
		}
		all[string(key)] = member
	}
	return all
}
