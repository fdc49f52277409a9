package drill

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/gqlerror"
	"github.com/vektah/gqlparser/v2/parser"

	"github.com/breakwater-graphql/breakwater/internal/problem"
	"github.com/breakwater-graphql/breakwater/schema"
)

// document is a file of operations and fragments.
type document struct {
	*ast.QueryDocument
	file string
	info os.FileInfo
	// texts holds each definition as it was written, by its position.
	texts map[*ast.Position]string
}

func readText(file string) (string, error) {
	content, err := os.ReadFile(file)
	return strings.TrimPrefix(string(content), "\ufeff"), err
}

// document reads a file once, however it is spelt. It returns nil after a problem.
func (l *loader) document(file string, namedAt problem.Position) *document {
	info, err := os.Stat(file)
	if err != nil {
		l.problems.Addf(namedAt, "%v", err)
		return nil
	}
	if i := slices.IndexFunc(l.documents, func(d *document) bool { return os.SameFile(d.info, info) }); i >= 0 {
		return l.documents[i]
	}
	if info.IsDir() {
		l.problems.Addf(namedAt, "this is a folder; name its files, as in %s", filepath.Join(file, "*.graphql"))
		return nil
	}
	text, err := readText(file)
	if err != nil {
		l.problems.Addf(namedAt, "%v", err)
		return nil
	}
	source := &ast.Source{Name: file, Input: text}
	parsed, err := parser.ParseQuery(source)
	if err != nil {
		l.addGraphQLError(file, schema.SyntaxError(source, err))
		return nil
	}
	doc := &document{QueryDocument: parsed, file: file, info: info, texts: definitionTexts(parsed, text)}
	l.documents = append(l.documents, doc)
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

func (l *loader) addGraphQLError(file string, err *gqlerror.Error) {
	at := problem.Position{File: file}
	if own, ok := err.Extensions["file"].(string); ok {
		at.File = own
	}
	if len(err.Locations) > 0 {
		at.Line, at.Column = err.Locations[0].Line, err.Locations[0].Column
	}
	l.problems.Addf(at, "%s", err.Message)
}

// fragmentHome finds the file that defines a spread's fragment: the spread's
// own, or else any other. It returns nil after a problem.
func (l *loader) fragmentHome(from *document, spread *ast.FragmentSpread) *document {
	if from.Fragments.ForName(spread.Name) != nil {
		return from
	}
	var home *document
	for _, doc := range l.documents {
		switch fragment := doc.Fragments.ForName(spread.Name); {
		case fragment == nil:
		case home == nil:
			home = doc
		case doc.texts[fragment.Position] != home.texts[home.Fragments.ForName(spread.Name).Position]:
			l.problems.Addf(schema.Position(spread.Position), "%s and %s define fragment %s differently; rename one", home.file, doc.file, spread.Name)
			return nil
		}
	}
	if home == nil {
		l.problems.Addf(schema.Position(spread.Position), "no file defines fragment %s; give the drill the file that does", spread.Name)
	}
	return home
}
