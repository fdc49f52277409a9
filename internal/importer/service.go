package importer

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/breakwater-graphql/breakwater/internal/config"
	"github.com/breakwater-graphql/breakwater/internal/importer/graphql"
	"github.com/breakwater-graphql/breakwater/internal/importer/model"
	"github.com/breakwater-graphql/breakwater/internal/importer/openapi"
	"github.com/breakwater-graphql/breakwater/internal/importer/proto"
	"github.com/breakwater-graphql/breakwater/upstreams/grpc"
)

// service is all that a source of descriptions gives.
type service struct {
	upstreams  []upstream
	operations []*model.Operation
	notes      []model.Note
}

func readService(ctx context.Context, given *config.Upstream, options Options, p *project) (*service, error) {
	isGRPC, existing := given.IsGRPC(), p.upstream(options.Name)
	switch {
	case given.IsKafka():
		return nil, errors.New("a Kafka topic has no schema to import; add the upstream to gateway.yaml, and bind fields with @publish and @consume")
	case isWebAddress(options.OpenAPI) || isWebAddress(options.GraphQL):
		return nil, errors.New("--openapi and --graphql take a file, not a URL; save the document first, as with curl -o FILE URL")
	case existing != nil && existing.URL != nil && (existing.IsGRPC() != isGRPC || existing.IsKafka()):
		return nil, fmt.Errorf("%s has an upstream %q of another protocol; choose another --name", p.configPath, options.Name)
	case isGRPC && options.OpenAPI != "":
		return nil, errors.New("--openapi is for REST; begin the URL with http:// or https://")
	case isGRPC && options.GraphQL != "":
		return nil, errors.New("--graphql is for GraphQL; begin the URL with http:// or https://")
	case options.OpenAPI != "" && options.GraphQL != "":
		return nil, errors.New("--openapi and --graphql each describe a service; give one of them")
	case !isGRPC && len(options.Protos) > 0:
		return nil, errors.New("--proto is for gRPC; begin the URL with grpc:// or grpcs://")
	case len(options.Protos) == 0 && len(options.ImportPaths) > 0:
		return nil, errors.New("--import-path has no effect without --proto")
	case isGRPC:
		return readGRPC(ctx, given, options, existing)
	case options.OpenAPI == "":
		return readGraphQL(ctx, given, options, existing)
	}
	return readOpenAPI(given.URL, options, existing)
}

func isWebAddress(path string) bool {
	return strings.HasPrefix(path, "http://") || strings.HasPrefix(path, "https://")
}

func readGraphQL(ctx context.Context, given *config.Upstream, options Options, existing *config.Upstream) (*service, error) {
	var schema *graphql.Schema
	var err error
	if options.GraphQL != "" {
		schema, err = graphql.Load(options.GraphQL)
	} else {
		schema, err = introspectService(ctx, given, existing)
	}
	if err != nil {
		return nil, err
	}
	return &service{
		upstreams:  []upstream{{name: options.Name, URL: given.URL.String()}},
		operations: schema.Operations(options.Name),
		notes:      schema.Notes,
	}, nil
}

func readOpenAPI(address *url.URL, options Options, existing *config.Upstream) (*service, error) {
	document, err := openapi.Load(options.OpenAPI)
	if err != nil {
		return nil, err
	}
	if base, err := url.Parse(document.BasePath(address.Host)); err == nil && strings.Trim(address.Path, "/") == "" {
		address.Path, address.RawPath = base.Path, base.RawPath
	}
	notes := document.Notes()
	if repeated := document.Repeats(address.Path); repeated != "" {
		notes = append(notes, model.Note{
			Subject: "the url",
			Reason:  fmt.Sprintf("calls will go to %s%[1]s/…, since the document's paths begin with %[1]s too; if that is wrong, take it off the upstream's url", repeated),
		})
	}
	var habits openapi.Habits
	if existing != nil {
		habits = openapi.Habits{SnakeCase: existing.Names == "snake_case", OnlyForms: existing.Encoding == "form"}
	} else {
		habits = document.Habits()
	}
	forJSON := upstream{name: options.Name, URL: address.String()}
	if habits.SnakeCase {
		forJSON.Names = "snake_case"
	}
	forForms := forJSON
	if forForms.Encoding = "form"; habits.OnlyForms {
		forJSON.name += "-json"
	} else {
		forForms.name += "-form"
	}
	return &service{
		upstreams:  []upstream{forJSON, forForms},
		operations: document.Operations(openapi.Upstreams{Default: options.Name, JSON: forJSON.name, Form: forForms.name, SnakeCase: habits.SnakeCase}),
		notes:      notes,
	}, nil
}

func readGRPC(ctx context.Context, given *config.Upstream, options Options, existing *config.Upstream) (*service, error) {
	u := upstream{name: options.Name, URL: given.URL.String()}
	var descriptors *grpc.Descriptors
	var err error
	if len(options.Protos) == 0 {
		descriptors, err = reflectService(ctx, given, existing)
	} else {
		compiled, problems := grpc.CompileWithComments(ctx, options.Protos, options.ImportPaths)
		if descriptors, err = compiled, problems.Err(); err == nil {
			u.Protos, u.ImportPaths, err = protoPaths(options)
		}
	}
	if err != nil {
		return nil, err
	}
	return &service{upstreams: []upstream{u}, operations: proto.Operations(descriptors, options.Name)}, nil
}

// protoPaths respells paths from the working directory for a config, which reads
// them from its own folder.
func protoPaths(options Options) (protos, importPaths []string, err error) {
	respell := func(path string) string {
		relative, fault := relativeTo(options.Folder, path)
		err = errors.Join(err, fault)
		return relative
	}
	for _, name := range options.Protos {
		if filepath.IsAbs(name) || !slices.ContainsFunc(options.ImportPaths, func(folder string) bool { return exists(filepath.Join(folder, name)) }) {
			name = respell(name)
		}
		protos = append(protos, name)
	}
	for _, folder := range options.ImportPaths {
		importPaths = append(importPaths, respell(folder))
	}
	return protos, importPaths, err
}

func relativeTo(folder, path string) (string, error) {
	from, fromErr := filepath.Abs(folder)
	to, toErr := filepath.Abs(path)
	relative, err := filepath.Rel(from, to)
	return filepath.ToSlash(relative), errors.Join(fromErr, toErr, err)
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
