// Package persisted lets a request name its document instead of sending it.
package persisted

import (
	"context"

	"github.com/99designs/gqlgen/graphql"
	"github.com/99designs/gqlgen/graphql/handler/extension"
	"github.com/maypok86/otter/v2"
	"github.com/vektah/gqlparser/v2/gqlerror"

	"github.com/breakwater-graphql/breakwater/errmap"
	"github.com/breakwater-graphql/breakwater/internal/telemetry"
	"github.com/breakwater-graphql/breakwater/internal/value"
)

// The keys of RawParams.Extensions that name a document. They hold value.Values.
const (
	DocumentIDKey = "documentId"
	HashKey       = "persistedQuery"
)

// Clients look for the first two codes, and for their messages.
const (
	codeNotFound     = "PERSISTED_QUERY_NOT_FOUND"
	codeNotSupported = "PERSISTED_QUERY_NOT_SUPPORTED"
	codeNotTrusted   = "DOCUMENT_NOT_TRUSTED"
)

const cacheBytes = 16 << 20

// Options say which documents may be named.
type Options struct {
	// Automatic lets a client register a document by sending it with its hash.
	Automatic bool
	// Manifest may be nil.
	Manifest *Manifest
	// OnlyTrusted refuses whatever is not in Manifest.
	OnlyTrusted bool
}

type executor struct {
	graphql.GraphExecutor
	options   Options
	automatic extension.AutomaticPersistedQuery
}

// Executor gives next the text of each request's document.
func Executor(next graphql.GraphExecutor, options Options) graphql.GraphExecutor {
	return &executor{next, options, extension.AutomaticPersistedQuery{Cache: cache{otter.Must(&otter.Options[string, string]{
		MaximumWeight: cacheBytes,
		Weigher:       func(_, document string) uint32 { return uint32(200 + len(document)) },
		Executor:      func(upkeep func()) { upkeep() },
	})}}}
}

func (e *executor) CreateOperationContext(ctx context.Context, params *graphql.RawParams) (*graphql.OperationContext, gqlerror.List) {
	if err := e.findDocument(ctx, params); err != nil {
		return &graphql.OperationContext{}, gqlerror.List{err.GraphQL(errmap.Context{TraceID: telemetry.TraceID(ctx)})}
	}
	return e.GraphExecutor.CreateOperationContext(ctx, params)
}

func (e *executor) findDocument(ctx context.Context, params *graphql.RawParams) *errmap.Error {
	id, _ := params.Extensions[DocumentIDKey].(value.Value)
	hashed, _ := params.Extensions[HashKey].(value.Value)
	if id.IsNil() {
		id = hashed.Lookup("sha256Hash")
	}
	if m := e.options.Manifest; m != nil {
		if params.Query == "" {
			params.Query = m.byID[bareID(string(id.Text()))]
		}
		if m.texts[params.Query] {
			return nil
		}
	}
	switch {
	case e.options.OnlyTrusted:
		return errmap.Invalid(codeNotTrusted, "only the documents in the gateway's manifest may be run")
	case hashed.IsNil() && (id.IsNil() || params.Query != ""):
		return nil
	case hashed.IsNil():
		return errmap.Invalid(codeNotFound, "PersistedQueryNotFound")
	case e.options.Automatic:
		return e.lookUpOrRegister(ctx, params, hashed)
	case params.Query == "":
		return errmap.Invalid(codeNotSupported, "PersistedQueryNotSupported")
	}
	return nil
}

func (e *executor) lookUpOrRegister(ctx context.Context, params *graphql.RawParams, hashed value.Value) *errmap.Error {
	version, _ := hashed.Lookup("version").Int64()
	params.Extensions[HashKey] = map[string]any{"version": version, "sha256Hash": string(hashed.Lookup("sha256Hash").Text())}
	switch fault := e.automatic.MutateOperationParameters(graphql.WithOperationContext(ctx, &graphql.OperationContext{}), params); {
	case fault == nil:
		return nil
	case fault.Extensions["code"] == codeNotFound:
		return errmap.Invalid(codeNotFound, fault.Message)
	default:
		return errmap.Invalid(errmap.CodeBadRequest, fault.Message)
	}
}

// cache is bounded in bytes, where gqlgen's own counts entries.
type cache struct{ documents *otter.Cache[string, string] }

func (c cache) Get(_ context.Context, hash string) (string, bool) {
	return c.documents.GetIfPresent(hash)
}
func (c cache) Add(_ context.Context, hash, document string) { c.documents.Set(hash, document) }
