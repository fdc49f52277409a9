package operation

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/gqlerror"
	"github.com/vektah/gqlparser/v2/parser"

	"github.com/breakwater-graphql/breakwater/internal/problem"
	"github.com/breakwater-graphql/breakwater/internal/textfile"
	"github.com/breakwater-graphql/breakwater/schema"
)

// Document is a file of operations and fragments.
type Document struct {
	*ast.QueryDocument
	file string
	info os.FileInfo
	// texts holds each definition as it was written, by its position.
	texts map[*ast.Position]string
}

// Document reads a file once, however it is spelt. It returns nil after a problem.
func (r *Reader) Document(file string, namedAt problem.Position) *Document {
	info, _ := os.Stat(file) // reading reports what is wrong
	if i := slices.IndexFunc(r.documents, func(d *Document) bool { return os.SameFile(d.info, info) }); i >= 0 {
		return r.documents[i]
	}
	if info != nil && info.IsDir() {
		r.Problems.Addf(namedAt, "this is a folder; name its files, as in %s", filepath.Join(file, "*.graphql"))
		return nil
	}
	if info == nil && strings.Contains(file, "{") && strings.HasSuffix(strings.TrimSpace(file), "}") {
		r.Problems.Addf(namedAt, "this is an operation; save it in a file, and name that")
		return nil
	}
	text, ok := textfile.Read(file, namedAt, r.Problems)
	if !ok {
		return nil
	}
	source := &ast.Source{Name: file, Input: text}
	parsed, err := parser.ParseQuery(source)
	if err != nil {
		if _, notSchema := parser.ParseSchema(source); notSchema == nil {
			r.Problems.Addf(namedAt, "this is a schema; name only files of operations and fragments")
		} else {
			r.addGraphQLError(file, schema.SyntaxError(source, err))
		}
		return nil
	}
	doc := &Document{QueryDocument: parsed, file: file, info: info, texts: definitionTexts(parsed, text)}
	r.documents = append(r.documents, doc)
	return doc
}

func definitionTexts(doc *ast.QueryDocument, text string) map[*ast.Position]string {
	var starts []*ast.Position
	for _, op := range doc.Operations {
		starts = append(starts, op.Position)
	}
	for _, fragment := range doc.Fragments {
		starts = append(starts, fragment.Position)
	}
	slices.SortFunc(starts, func(a, b *ast.Position) int { return b.Start - a.Start })
	texts, rest := map[*ast.Position]string{}, []rune(text)
	for _, at := range starts {
		texts[at], rest = strings.TrimSpace(string(rest[at.Start:])), rest[:at.Start]
	}
	return texts
}

func (r *Reader) addGraphQLError(file string, err *gqlerror.Error) {
	at := problem.Position{File: file}
	if own, ok := err.Extensions["file"].(string); ok {
		at.File = own
	}
	if len(err.Locations) > 0 {
		at.Line, at.Column = err.Locations[0].Line, err.Locations[0].Column
	}
	r.Problems.Addf(at, "%s", err.Message)
}

// fragmentHome finds the file that defines a spread's fragment: the spread's
// own, or else any other. It returns nil after a problem.
func (r *Reader) fragmentHome(from *Document, spread *ast.FragmentSpread) *Document {
	if from.Fragments.ForName(spread.Name) != nil {
		return from
	}
	var home *Document
	for _, doc := range r.documents {
		switch fragment := doc.Fragments.ForName(spread.Name); {
		case fragment == nil:
		case home == nil:
			home = doc
		case doc.texts[fragment.Position] != home.texts[home.Fragments.ForName(spread.Name).Position]:
			r.Problems.Addf(schema.Position(spread.Position), "%s and %s define fragment %s differently; rename one", home.file, doc.file, spread.Name)
			return nil
		}
	}
	if home == nil {
		r.Problems.Addf(schema.Position(spread.Position), "no file defines fragment %s; name the file that does, too", spread.Name)
	}
	return home
}
