package importer

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/parser"

	"github.com/breakwater-graphql/breakwater/internal/config"
	"github.com/breakwater-graphql/breakwater/internal/importer/model"
	"github.com/breakwater-graphql/breakwater/internal/problem"
	"github.com/breakwater-graphql/breakwater/internal/textfile"
	"github.com/breakwater-graphql/breakwater/schema"
)

// project is what a folder holds before an import. It may hold nothing.
type project struct {
	configPath, configText string
	// config is nil for a new project.
	config *config.Config

	// schemaPath is the file for this import, and imported is what that holds now, or nil.
	schemaPath string
	imported   *schemaFile
	previous   *ast.SchemaDocument
	// sources are the other schema files, and others is all that they define.
	sources []*ast.Source
	others  *ast.SchemaDocument
	// bound has the name of the root field that makes each call.
	bound map[call]string
}

func openProject(options Options) (*project, error) {
	p := &project{
		configPath: filepath.Join(options.Folder, "gateway.yaml"),
		schemaPath: filepath.Join(options.Folder, options.Name+".graphql"),
		previous:   &ast.SchemaDocument{}, others: &ast.SchemaDocument{}, bound: map[call]string{},
	}
	var paths []string
	if exists(p.configPath) {
		text, err := os.ReadFile(p.configPath)
		if err != nil {
			return nil, fmt.Errorf("read the config: %w", err)
		}
		// Lesser problems, such as a variable that is set only in production, are for check to find.
		loaded, problems := config.Load(p.configPath, options.LookupEnv)
		if loaded == nil {
			return nil, problems
		}
		p.config, p.configText, paths = loaded, string(text), loaded.Schema
	}
	if err := p.readSchema(options.Name, paths); err != nil {
		return nil, err
	}
	for _, def := range slices.Concat(p.others.Definitions, p.others.Extensions) {
		if def.Name == "Query" || def.Name == "Mutation" || def.Name == "Subscription" {
			p.noteCalls(def)
		}
	}
	return p, nil
}

func (p *project) readSchema(upstream string, paths []string) error {
	usual := p.schemaPath
	if exists(usual) && !slices.Contains(paths, usual) {
		paths = append(slices.Clone(paths), usual)
	}
	for _, path := range paths {
		var problems problem.List
		text, ok := textfile.Read(path, problem.Position{File: path}, &problems)
		if !ok {
			return problems
		}
		source, file := &ast.Source{Name: path, Input: text}, parseSchemaFile(text)
		document, err := parser.ParseSchema(source)
		if err != nil {
			return fmt.Errorf("the project's schema must parse before it can be added to: %w", schema.SyntaxError(source, err))
		}
		switch isOwn := file.upstream == upstream || path == usual && p.upstream(upstream) != nil; {
		case isOwn && p.imported == nil:
			p.schemaPath, p.imported, p.previous = path, &file, document
		case path == usual:
			return fmt.Errorf("%s is in the way; rename it, or choose another --name", path)
		default:
			p.sources = append(p.sources, source)
			p.others.Merge(document)
		}
	}
	return nil
}

// upstream returns nil if the config has none of that name.
func (p *project) upstream(name string) *config.Upstream {
	if p.config == nil {
		return nil
	}
	return p.config.Upstreams[name]
}

// checkWith refuses a file that would break a schema that loads without it, as
// when another file extends a type that the service no longer has.
func (p *project) checkWith(fresh schemaFile) error {
	with := func(file schemaFile) []*ast.Source {
		return append(slices.Clone(p.sources), &ast.Source{Name: p.schemaPath, Input: file.text})
	}
	if len(p.sources) == 0 {
		return nil
	}
	options := schema.Options{Subgraph: p.config.Subgraph}
	_, problems := schema.Load(options, with(fresh)...)
	if len(problems) == 0 {
		return nil
	}
	before := p.sources
	if p.imported != nil {
		before = with(*p.imported)
	}
	if _, earlier := schema.Load(options, before...); len(earlier) > 0 {
		return nil
	}
	return fmt.Errorf("nothing was written, since the import would break the project's schema:\n%w", problems)
}

// call identifies what a directive calls, whatever its arguments are named.
type call struct {
	upstream, method, path string
	// field is a GraphQL service's, such as "Query.user".
	field string
}

var reference = regexp.MustCompile(`\{[^}]*\}`)

// callOf takes a function that gives a directive's arguments in SDL.
func callOf(argument func(name string) string) call {
	text := func(name string) string { return strings.Trim(argument(name), `"`) }
	return call{upstream: text("upstream"), method: strings.TrimPrefix(text("method"), "GET"), path: reference.ReplaceAllString(text("path"), "{}")}
}

func callTo(o *model.Operation) call {
	c := callOf(o.Field.Directive.Argument)
	if o.Remote != "" {
		c.field = o.ID
	}
	return c
}

func (p *project) noteCalls(root *ast.Definition) {
	for _, field := range root.Fields {
		for _, directive := range field.Directives {
			argument := func(name string) string {
				if argument := directive.Arguments.ForName(name); argument != nil {
					return argument.Value.Raw
				}
				return ""
			}
			c := callOf(argument)
			if directive.Name == "graphql" {
				c.field = root.Name + "." + cmp.Or(argument("field"), field.Name)
			}
			p.bound[c] = root.Name + "." + field.Name
		}
	}
}
