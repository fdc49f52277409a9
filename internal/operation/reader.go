package operation

import (
	"path/filepath"
	"slices"

	"github.com/breakwater-graphql/breakwater/internal/problem"
	"github.com/breakwater-graphql/breakwater/schema"
)

// Reader reads files that may share fragments, and goes on after a problem.
type Reader struct {
	Schema   *schema.Schema
	Problems *problem.List

	documents []*Document
}

// Documents reads the files of a command line, each once. It passes over the
// variables of any of them, so that a whole folder can be given as ops/*.
func (r *Reader) Documents(files []string) (docs []*Document) {
	for _, file := range files {
		at := problem.Position{File: file}
		if filepath.Ext(file) == ".json" {
			if !slices.ContainsFunc(files, func(other string) bool { return other != file && VariablesFile(other) == file }) {
				r.Problems.Addf(at, "JSON holds variables, not operations; name the .graphql file that it is beside")
			}
		} else if doc := r.Document(file, at); doc != nil && !slices.Contains(docs, doc) {
			docs = append(docs, doc)
		}
	}
	return docs
}

// Operations returns the valid operations of a document.
func (r *Reader) Operations(doc *Document, all Variables) (ops []*Operation) {
	for _, def := range doc.Operations {
		if op := r.Operation(doc, def, all); op != nil {
			ops = append(ops, op)
		}
	}
	return ops
}
