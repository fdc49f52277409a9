// Package openapi describes REST services for import, from documents in
// OpenAPI 2.0, 3.0 and 3.1.
package openapi

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"github.com/getkin/kin-openapi/openapi3"
	"go.yaml.in/yaml/v3"

	"github.com/breakwater-graphql/breakwater/internal/importer/model"
	"github.com/breakwater-graphql/breakwater/internal/problem"
	"github.com/breakwater-graphql/breakwater/internal/textfile"
)

// Document is an OpenAPI document, with its references resolved.
type Document struct{ spec *openapi3.T }

// Load reads a document in JSON or YAML. It follows references to other files,
// and never to the network.
func Load(path string) (*Document, error) {
	spec, err := load(path)
	if problems, ok := errors.AsType[problem.List](err); ok { // which name their file
		return nil, problems
	}
	if err != nil {
		return nil, fmt.Errorf("read the OpenAPI document %s: %w", path, err)
	}
	return &Document{spec}, nil
}

func load(path string) (*openapi3.T, error) {
	loader := openapi3.NewLoader()
	loader.IsExternalRefsAllowed, loader.IncludeOrigin = true, true
	loader.ReadFromURIFunc = func(_ *openapi3.Loader, location *url.URL) ([]byte, error) {
		text, _, err := readLocal(location)
		return text, err
	}
	location := &url.URL{Path: filepath.ToSlash(path)}
	text, root, err := readLocal(location)
	if err != nil {
		return nil, err
	}
	for i := 0; root.Kind == yaml.MappingNode && i < len(root.Content); i += 2 {
		switch root.Content[i].Value {
		case "swagger":
			return loadSwagger(root, loader, location)
		case "openapi":
			return loader.LoadFromDataWithPath(text, location)
		}
	}
	return nil, errors.New(`it has neither an "openapi" nor a "swagger" key`)
}

// readLocal returns a file, repaired, as text and as a tree.
func readLocal(location *url.URL) ([]byte, *yaml.Node, error) {
	if location.Host != "" {
		return nil, nil, fmt.Errorf("%s is not fetched; save it beside the document, and point the $ref at that copy", location.Redacted())
	}
	var problems problem.List
	path := filepath.FromSlash(location.Path)
	content, ok := textfile.Read(path, problem.Position{File: path}, &problems)
	if !ok {
		return nil, nil, problems
	}
	text := []byte(content)
	root, err := parse(text)
	if err == nil && repair(root, "") {
		text, err = yaml.Marshal(root)
	}
	return text, root, err
}

// BasePath returns the path that the document's own paths follow on a host.
func (d *Document) BasePath(host string) string {
	servers := serverURLs(d.spec.Servers)
	if len(servers) == 0 {
		return ""
	}
	onHost := slices.IndexFunc(servers, func(server *url.URL) bool { return server.Host == host })
	return strings.TrimSuffix("/"+strings.TrimLeft(strings.TrimPrefix(servers[max(onHost, 0)].EscapedPath(), "."), "/"), "/")
}

// Repeats returns the end of a URL's path with which all the document's paths
// begin, unless the document itself has a server that ends so.
func (d *Document) Repeats(base string) string {
	for end := strings.TrimSuffix(base, "/"); end != ""; {
		isOwn := slices.ContainsFunc(serverURLs(d.spec.Servers), func(server *url.URL) bool { return strings.HasSuffix(strings.TrimSuffix(server.Path, "/"), end) })
		if !isOwn && !slices.ContainsFunc(d.spec.Paths.Keys(), func(path string) bool { return !strings.HasPrefix(path+"/", end+"/") }) {
			return end
		}
		next := strings.Index(end[1:], "/")
		if next < 0 {
			break
		}
		end = end[1+next:]
	}
	return ""
}

func serverURLs(servers openapi3.Servers) []*url.URL {
	var urls []*url.URL
	for _, server := range servers {
		text := placeholder.ReplaceAllStringFunc(server.URL, func(braced string) string {
			if variable := server.Variables[strings.Trim(braced, "{}")]; variable != nil {
				return variable.Default
			}
			return ""
		})
		if parsed, err := url.Parse(text); err == nil {
			urls = append(urls, parsed)
		}
	}
	return urls
}

// Notes lists what the document has beside its operations.
func (d *Document) Notes() []model.Note {
	var notes []model.Note
	for _, name := range slices.Sorted(maps.Keys(d.spec.Webhooks)) {
		notes = append(notes, model.Note{Subject: name, Reason: "left out, since a webhook is a call that the service makes"})
	}
	if d.spec.Components == nil {
		return notes
	}
	for _, name := range slices.Sorted(maps.Keys(d.spec.Components.SecuritySchemes)) {
		if ref := d.spec.Components.SecuritySchemes[name]; ref != nil && ref.Value != nil {
			notes = append(notes, model.Note{Subject: "security scheme " + name, Reason: "no credentials are sent until you " + credentialAdvice(ref.Value)})
		}
	}
	return notes
}

func credentialAdvice(scheme *openapi3.SecurityScheme) string {
	switch {
	case scheme.In == "query":
		return "add the parameter " + scheme.Name + " to the upstream's url"
	case scheme.In == "cookie":
		return "list " + scheme.Name + " in the upstream's cookies.forward"
	case scheme.Type == "mutualTLS":
		return "give the upstream tls.cert and tls.key"
	}
	return "put " + strings.ToLower(cmp.Or(scheme.Name, "authorization")) + " in the upstream's headers.set or headers.forward"
}

// inWrittenOrder returns the keys of a map in the document's order or, where the
// parser does not tell that, in the alphabet's.
func inWrittenOrder[V any](members map[string]V, origin func(V) *openapi3.Origin) []string {
	place := func(key string) openapi3.Location {
		if o := origin(members[key]); o != nil && o.Key != nil {
			return *o.Key
		}
		return openapi3.Location{}
	}
	return slices.SortedFunc(maps.Keys(members), func(a, b string) int {
		p, q := place(a), place(b)
		return cmp.Or(cmp.Compare(p.Line, q.Line), cmp.Compare(p.Column, q.Column), cmp.Compare(a, b))
	})
}
