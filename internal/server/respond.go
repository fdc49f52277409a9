package server

import (
	"encoding/json"
	"net/http"
	"strconv"
	"sync"

	"github.com/99designs/gqlgen/graphql"
	"github.com/vektah/gqlparser/v2/gqlerror"

	"github.com/breakwater-graphql/breakwater/errmap"
	"github.com/breakwater-graphql/breakwater/internal/telemetry"
	"github.com/breakwater-graphql/breakwater/internal/value"
)

const (
	maxPooledBody = 8 << 20
	// net/http works out the length of a body this short, and more cheaply.
	measuredByServer = 1 << 10
)

var (
	bodies = sync.Pool{New: func() any { return new([]byte) }}

	contentTypes = map[mediaType][]string{
		plainJSON:       {string(plainJSON) + "; charset=utf-8"},
		graphQLResponse: {string(graphQLResponse) + "; charset=utf-8"},
	}
)

// respond leaves data out for a request that was never executed.
func respond(w http.ResponseWriter, media mediaType, status int, response *graphql.Response) {
	buffer, _ := bodies.Get().(*[]byte)
	body := (*buffer)[:0]
	body = append(body, '{')
	if response.Data != nil {
		body = append(append(append(body, `"data":`...), response.Data...), ',')
	}
	if len(response.Errors) > 0 {
		body = append(errmap.AppendJSON(append(body, `"errors":`...), response.Errors), ',')
	}
	if len(response.Extensions) > 0 {
		extensions, err := json.Marshal(response.Extensions)
		if err != nil {
			panic(err) // they are all the gateway's own
		}
		body = append(append(body, `"extensions":`...), extensions...)
	}
	body = value.Close(body, '}')

	header := w.Header()
	if header["Content-Type"] = contentTypes[media]; len(body) > measuredByServer {
		header["Content-Length"] = []string{strconv.Itoa(len(body))}
	}
	w.WriteHeader(status)
	_, _ = w.Write(body) // only a client that has gone makes this fail
	if cap(body) <= maxPooledBody {
		*buffer = body
		bodies.Put(buffer)
	}
}

// refuse answers with err alone, in the form that the route's clients read.
func refuse(w http.ResponseWriter, r *http.Request, status int, err *errmap.Error) {
	traceID := telemetry.TraceID(r.Context())
	errs := gqlerror.List{err.GraphQL(errmap.Context{TraceID: traceID})}
	telemetry.RequestIn(r.Context()).Answers(errs)
	if r.URL.Path != graphQLPath {
		err.WriteProblem(w, status, traceID)
		return
	}
	respond(w, negotiate(r.Header["Accept"]), status, &graphql.Response{Errors: errs})
}

func badRequest(message string) *errmap.Error {
	return errmap.Invalid(errmap.CodeBadRequest, message)
}
