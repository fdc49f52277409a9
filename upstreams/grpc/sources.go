package grpc

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bufbuild/protocompile"
	"github.com/bufbuild/protocompile/ast"
	"github.com/bufbuild/protocompile/parser"
	"github.com/bufbuild/protocompile/reporter"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/breakwater-graphql/breakwater/internal/problem"
)

// sources are parsed proto files. A compiler takes a file that is reached by
// two names for two files, whose symbols clash. So each file here is named by
// one path, and imports are rewritten to those names.
type sources struct {
	importPaths []string
	listed      []string
	// parsed has, by name, the files that are fit to be linked.
	parsed map[string]protocompile.SearchResult
	// names has the name of each file on disk, by its real path.
	names map[string]string
	// standard has the name of the one copy in use of each standard file.
	standard map[string]string
	// tried has every path at which a file was looked for.
	tried    []string
	problems problem.List
}

// SourcePaths lists the paths at which a new or changed file would alter what
// [Compile] reads.
func SourcePaths(protos, importPaths []string) []string {
	return slices.Compact(slices.Sorted(slices.Values(loadSources(protos, importPaths).tried)))
}

func loadSources(protos, importPaths []string) *sources {
	s := &sources{
		importPaths: importPaths,
		parsed:      map[string]protocompile.SearchResult{},
		names:       map[string]string{},
		standard:    map[string]string{},
	}
	for _, name := range protos {
		directories := slices.Concat(importPaths, []string{"."})
		if filepath.IsAbs(name) {
			directories = []string{""}
		}
		if path, ok := s.findFile(name, directories); ok {
			s.listed = append(s.listed, path)
		} else {
			s.problems.Addf(problem.Position{File: name}, "there is no such proto file; correct its path, or add its directory to import_paths")
		}
	}
	for _, path := range s.listed {
		if !isCompilerCopy(path) {
			s.load(path)
		}
	}
	return s
}

func isCompilerCopy(path string) bool {
	const directory = "google/protobuf/"
	_, name, ok := strings.Cut(filepath.ToSlash(path), directory)
	return ok && compilerFile(directory+name) != nil
}

func (s *sources) findFile(name string, directories []string) (string, bool) {
	for _, directory := range directories {
		path := filepath.Join(directory, name)
		s.tried = append(s.tried, path)
		if info, err := os.Stat(path); err == nil && !info.IsDir() { //nolint:gosec // The operator's own files name the path.
			return path, true
		}
	}
	return "", false
}

// load parses a file and those that it imports, and returns its name.
func (s *sources) load(path string) string {
	realPath, err := filepath.Abs(path)
	if err == nil {
		realPath, err = filepath.EvalSymlinks(realPath)
	}
	if name, ok := s.names[realPath]; ok {
		return name
	}
	var text []byte
	if err == nil {
		s.names[realPath] = path
		text, err = os.ReadFile(path) //nolint:gosec // The operator's own files name the path.
	}
	if err != nil {
		s.problems.Addf(problem.Position{File: path}, "%v", err)
		return path
	}

	handler := reporter.NewHandler(reportTo(&s.problems))
	tree, err := parser.Parse(path, transform.NewReader(bytes.NewReader(text), unicode.BOMOverride(transform.Nop)), handler)
	if err != nil {
		return path
	}
	result, err := parser.ResultFromAST(tree, true, handler)
	if imports, ok := s.loadImports(tree, filepath.Dir(realPath)); ok && err == nil {
		result.FileDescriptorProto().Dependency = imports
		s.parsed[path] = protocompile.SearchResult{ParseResult: result}
	}
	return path
}

func (s *sources) loadImports(tree *ast.FileNode, directory string) (names []string, ok bool) {
	ok = true
	for _, declaration := range tree.Decls {
		statement, isImport := declaration.(*ast.ImportNode)
		if !isImport {
			continue
		}
		name := s.loadImport(statement.Name.AsString(), directory)
		if name == "" {
			ok = false
			s.problems.Addf(positionOf(tree.NodeInfo(statement.Name).Start()),
				"the import %q was not found; add the directory that its path starts in to import_paths", statement.Name.AsString())
		}
		names = append(names, name)
	}
	return names, ok
}

// loadImport returns the name of an imported file, or "" if there is none.
func (s *sources) loadImport(imported, from string) string {
	if compilerFile(imported) != nil {
		return imported // The compiler interprets options by its own copies.
	}
	if name, ok := s.standard[imported]; ok {
		return name
	}
	path, onDisk := s.findImport(imported, from)
	standard := standardFile(imported)
	switch {
	case onDisk && standard == nil:
		return s.load(path)
	case onDisk:
		s.standard[imported] = s.load(path)
	case standard != nil:
		s.standard[imported] = imported
		for i, dependency := range standard.GetDependency() {
			standard.Dependency[i] = s.loadImport(dependency, from)
		}
		s.parsed[imported] = protocompile.SearchResult{Proto: standard}
	}
	return s.standard[imported]
}

func (s *sources) findImport(imported, from string) (string, bool) {
	directories := append(slices.Clone(s.importPaths), from)
	for parent := filepath.Dir(from); parent != from; from, parent = parent, filepath.Dir(parent) {
		directories = append(directories, parent)
	}
	if path, ok := s.findFile(imported, directories); ok {
		return path, true
	}
	for _, path := range s.listed {
		if strings.HasSuffix(filepath.ToSlash(path), "/"+imported) {
			return path, true
		}
	}
	return "", false
}
