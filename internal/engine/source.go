package engine

import (
	"regexp"
	"strings"

	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/lexer"
)

// withUnixLines changes no meaning. The lexer counts a column too many after CR LF.
func withUnixLines(query string) string {
	return strings.ReplaceAll(strings.ReplaceAll(query, "\r\n", "\n"), "\r", "\n")
}

var (
	// wholeEscape is a surrogate pair, or a backslash that begins no escape after all.
	wholeEscape     = regexp.MustCompile(`(?i)\\\\|\\ud[89ab]..\\ud[c-f]..`)
	surrogateEscape = regexp.MustCompile(`(?i)\\ud[89a-f]`)
)

// loneSurrogate finds a string that the lexer should have refused, and has given
// U+FFFD instead. The source must have parsed.
func loneSurrogate(source *ast.Source) *ast.Position {
	if !strings.Contains(source.Input, `\u`) {
		return nil
	}
	characters := []rune(source.Input)
	for tokens := lexer.New(source); ; {
		token, err := tokens.ReadToken()
		if err != nil || token.Kind == lexer.EOF {
			return nil
		}
		if token.Kind == lexer.String && surrogateEscape.MatchString(wholeEscape.ReplaceAllString(string(characters[token.Pos.Start:token.Pos.End]), "")) {
			return &token.Pos
		}
	}
}
