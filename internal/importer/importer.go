// Package importer adds an existing service to a project: an upstream in its
// config, and a schema file. It never overwrites what a person has written.
package importer

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/vektah/gqlparser/v2/ast"

	"github.com/breakwater-graphql/breakwater/internal/config"
	"github.com/breakwater-graphql/breakwater/internal/importer/model"
)

// Options say what to import, and where to.
type Options struct {
	// URL is the service's, as a config has it.
	URL string
	// Name is the upstream's, and Folder the project's.
	Name, Folder string
	// OpenAPI describes a REST service, GraphQL a GraphQL one, and Protos a gRPC
	// one. With none of them the service is asked, by introspection or reflection.
	OpenAPI, GraphQL    string
	Protos, ImportPaths []string
	Selection           Selection
	LookupEnv           func(string) (string, bool)
}

// Report is what an import did.
type Report struct {
	// Fields counts those of each root type.
	Fields map[ast.Operation]int
	// Config and Schema are the paths of the two files.
	Config, Schema string
	// Written lists the files that are new or changed.
	Written []string
	// Proposal, if set, is the file that has what would have replaced an edited Schema.
	Proposal string
	Notes    []model.Note
}

var upstreamName = regexp.MustCompile(`^[A-Za-z][\w-]*$`)

// Import writes nothing unless it has all that it needs.
func Import(ctx context.Context, options Options) (*Report, error) {
	if !upstreamName.MatchString(options.Name) {
		return nil, fmt.Errorf("%q cannot name an upstream; use a letter, and then letters, digits, - and _", options.Name)
	}
	given, err := config.NewUpstream(options.URL)
	if err != nil {
		return nil, err
	}
	p, err := openProject(options)
	if err != nil {
		return nil, err
	}
	s, err := readService(ctx, given, options, p)
	if err != nil {
		return nil, err
	}
	operations, notes, err := options.Selection.apply(s.operations, p.bound)
	if err != nil {
		return nil, err
	}
	sdl, fieldNotes := model.Write(operations, model.Project{Upstream: options.Name, Others: p.others, Previous: p.previous})
	notes = append(notes, s.notes...)
	report := &Report{Fields: map[ast.Operation]int{}, Config: p.configPath, Schema: p.schemaPath, Notes: append(notes, fieldNotes...)}
	for _, operation := range operations {
		report.Fields[operation.Root]++
	}

	if existing := p.upstream(options.Name); existing != nil && len(existing.Protos) > 0 {
		for _, name := range s.upstreams[0].Protos {
			if !slices.Contains(existing.Protos, name) {
				report.Notes = append(report.Notes, model.Note{Subject: name, Reason: "not among the upstream's protos; add it in gateway.yaml"})
			}
		}
	}
	needed := slices.DeleteFunc(s.upstreams, func(u upstream) bool {
		isCalled := slices.ContainsFunc(operations, func(o *model.Operation) bool { return o.Upstream == u.name })
		return p.upstream(u.name) != nil || u.name != options.Name && !isCalled
	})
	for _, u := range needed {
		if u.name != options.Name {
			report.Notes = append(report.Notes, model.Note{Subject: u.name, Reason: "a second upstream for the same service, since each has one encoding; give both the same credentials"})
		}
	}
	if err := p.save(needed, newSchemaFile(options.Name, sdl, notes), report); err != nil {
		return nil, err
	}
	return report, nil
}

// save writes the schema before the config that names it.
func (p *project) save(upstreams []upstream, fresh schemaFile, report *Report) error {
	configText, err := p.extendConfig(upstreams)
	if err != nil {
		return err
	}
	switch old := p.imported; {
	case old != nil && old.checksum == fresh.checksum:
	case old != nil && old.isEdited():
		report.Proposal = p.schemaPath + ".new"
		err = report.write(report.Proposal, fresh.text)
	default:
		if err = p.checkWith(fresh); err == nil {
			err = report.write(p.schemaPath, fresh.text)
		}
	}
	if err != nil || configText == p.configText {
		return err
	}
	return report.write(p.configPath, configText)
}

//nolint:gosec // The user's umask decides who may read, as for any source file.
func (r *Report) write(path, text string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return fmt.Errorf("make the project's folder: %w", err)
	}
	if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
		return fmt.Errorf("save the import: %w", err)
	}
	r.Written = append(r.Written, path)
	return nil
}
