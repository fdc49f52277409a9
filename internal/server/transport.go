package server

import (
	"bytes"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"strings"
	"unicode/utf8"

	"github.com/99designs/gqlgen/graphql"

	"github.com/breakwater-graphql/breakwater/errmap"
	"github.com/breakwater-graphql/breakwater/internal/engine"
	"github.com/breakwater-graphql/breakwater/internal/persisted"
	"github.com/breakwater-graphql/breakwater/internal/value"
)

// post and get take the place of gqlgen's transports, which scan a response
// again to send it, echo a bad body, and depart from GraphQL over HTTP.
type (
	post struct{ *Handler }
	get  struct{ *Handler }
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
	_, err := body.ReadFrom(http.MaxBytesReader(w, r.Body, int64(t.options.MaxBodySize)))
	doc.Bytes = body.Bytes()
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		message := fmt.Sprintf("the request is too large (limits.body_size is %d)", t.options.MaxBodySize)
		refuse(w, r, http.StatusRequestEntityTooLarge, errmap.Invalid(errmap.CodeLimitExceeded, message))
		return
	}
	if errors.Is(err, os.ErrDeadlineExceeded) {
		message := fmt.Sprintf("the request's body took too long to arrive (limits.body_timeout is %v)", t.options.BodyTimeout)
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
	t.execute(w, r, executor, doc.Root)
}

func (get) Supports(r *http.Request) bool { return r.Method == http.MethodGet }

func (t get) Do(w http.ResponseWriter, r *http.Request, executor graphql.GraphExecutor) {
	query, err := url.ParseQuery(r.URL.RawQuery)
	if err != nil || !utf8.ValidString(query.Get("query")) || !utf8.ValidString(query.Get("operationName")) {
		refuse(w, r, http.StatusBadRequest, badRequest("the URL's parameters are not percent-encoded UTF-8"))
		return
	}
	doc := requests.Get()
	defer doc.Release()
	request := doc.Object()
	for _, name := range []string{"query", "operationName", persisted.DocumentIDKey, engine.OnErrorKey} {
		// An optional parameter that is empty counts as left out.
		if query.Get(name) != "" || name == "query" && query.Has(name) {
			request.Set(name, doc.String(strings.ToValidUTF8(query.Get(name), "\uFFFD")))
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
	t.execute(w, r, executor, request)
}
