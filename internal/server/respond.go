package server

import (
	"bytes"
	"context"
	"math"
	"net/http"
	"strconv"
	"sync"

	"github.com/99designs/gqlgen/graphql"
	"github.com/klauspost/compress/gzip"
	"github.com/vektah/gqlparser/v2/gqlerror"

	"github.com/breakwater-graphql/breakwater/errmap"
	"github.com/breakwater-graphql/breakwater/internal/telemetry"
)

const (
	maxPooledBody = 8 << 20
	// net/http works out the length of a body this short, and more cheaply.
	measuredByServer = 1 << 10
	// A shorter response fits in a few packets as it is.
	worthCompressing = 4 << 10
)

var (
	bodies = sync.Pool{New: func() any { return new([]byte) }}

	contentTypes = map[mediaType][]string{
		plainJSON:       {string(plainJSON) + "; charset=utf-8"},
		graphQLResponse: {string(graphQLResponse) + "; charset=utf-8"},
	}
)

var compressors = sync.Pool{New: func() any {
	compressor, _ := gzip.NewWriterLevel(nil, gzip.BestSpeed) // the level is valid
	return compressor
}}

// answer sends the one response to an operation.
func (h *Handler) answer(w http.ResponseWriter, r *http.Request, media mediaType, status int, response *graphql.Response) {
	telemetry.RequestIn(r.Context()).Answers(response.Errors)
	respond(w, media, status, response, func(size int) bool {
		if !h.options.Compression || size < worthCompressing {
			return false
		}
		w.Header().Add("Vary", "Accept-Encoding")
		return acceptsGzip(r.Header["Accept-Encoding"])
	})
}

func respond(w http.ResponseWriter, media mediaType, status int, response *graphql.Response, compress func(size int) bool) {
	buffer, _ := bodies.Get().(*[]byte)
	whole := appendResponse((*buffer)[:0], response, "")
	header, body := w.Header(), whole
	if compress(len(body)) {
		header.Set("Content-Encoding", "gzip")
		whole = appendCompressed(whole, body)
		body = whole[len(body):]
	}
	if header["Content-Type"] = contentTypes[media]; len(body) > measuredByServer {
		header["Content-Length"] = []string{strconv.Itoa(len(body))}
	}
	w.WriteHeader(status)
	_, _ = w.Write(body) //nolint:gosec // it is JSON, and only a client that has gone makes this fail
	if cap(whole) <= maxPooledBody {
		*buffer = whole
		bodies.Put(buffer)
	}
}

func appendCompressed(dst, body []byte) []byte {
	compressor, _ := compressors.Get().(*gzip.Writer)
	defer compressors.Put(compressor)
	out := bytes.NewBuffer(dst)
	compressor.Reset(out)
	_, _ = compressor.Write(body) // a Buffer takes everything
	_ = compressor.Close()
	return out.Bytes()
}

// failed is the response that has only err.
func failed(ctx context.Context, err *errmap.Error) *graphql.Response {
	return &graphql.Response{Errors: gqlerror.List{err.GraphQL(errmap.Context{TraceID: telemetry.TraceID(ctx)})}}
}

// refuse answers with err alone, in the form that the route's clients read.
func refuse(w http.ResponseWriter, r *http.Request, status int, err *errmap.Error) {
	response := failed(r.Context(), err)
	telemetry.RequestIn(r.Context()).Answers(response.Errors)
	if r.URL.Path != graphQLPath {
		err.WriteProblem(w, status, telemetry.TraceID(r.Context()))
		return
	}
	if err.RetryAfter > 0 {
		w.Header().Set("Retry-After", strconv.Itoa(int(math.Ceil(err.RetryAfter.Seconds()))))
	}
	respond(w, negotiate(r.Header["Accept"]).single, status, response, func(int) bool { return false })
}

func badRequest(message string) *errmap.Error {
	return errmap.Invalid(errmap.CodeBadRequest, message)
}
