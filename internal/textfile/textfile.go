// Package textfile reads the text files that users write.
package textfile

import (
	"errors"
	"io/fs"
	"os"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/breakwater-graphql/breakwater/internal/problem"
)

// Read returns a file as UTF-8, with no byte order mark and with LF line ends. It
// returns false after a problem. One with opening the file is put at namedAt.
func Read(file string, namedAt problem.Position, problems *problem.List) (string, bool) {
	content, err := os.ReadFile(file)
	if err != nil {
		if opening, ok := errors.AsType[*fs.PathError](err); ok && namedAt.File == file {
			err = opening.Err // the position already has the path
		}
		problems.Addf(namedAt, "%v", err)
		return "", false
	}
	return Decode(file, content, problems)
}

// Decode is [Read] for content that is already in memory.
func Decode(file string, content []byte, problems *problem.List) (string, bool) {
	text, _, err := transform.String(transform.Chain(unicode.BOMOverride(transform.Nop), encoding.UTF8Validator), string(content))
	text = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text)
	if err != nil {
		problems.Addf(problem.Position{File: file, Line: 1 + strings.Count(text, "\n")}, "this line is not UTF-8; save the file as UTF-8")
	}
	return text, err == nil
}
