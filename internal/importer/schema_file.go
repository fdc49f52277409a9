package importer

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"regexp"
	"strings"

	"github.com/breakwater-graphql/breakwater/internal/importer/model"
)

// schemaFile is the SDL of one upstream. Its first line has a checksum of the
// rest as it was imported, which tells both whether the service has changed
// since, and whether a person has changed the file.
type schemaFile struct {
	text, upstream, checksum string
}

var firstLine = regexp.MustCompile(`^# Imported for the upstream (\S+) \(checksum (\w+)\)\.\n`)

func newSchemaFile(upstream, sdl string, notes []model.Note) schemaFile {
	parts := []string{"# Edit freely: `gateway import` never overwrites a file that has been changed.\n\n", sdl, "\n"}
	for _, note := range notes {
		parts = append(parts, model.Comment(note.String()))
	}
	body := strings.TrimSpace(strings.Join(parts, "")) + "\n"
	return parseSchemaFile(fmt.Sprintf("# Imported for the upstream %s (checksum %s).\n%s", upstream, checksum(body), body))
}

func parseSchemaFile(text string) schemaFile {
	if parts := firstLine.FindStringSubmatch(text); parts != nil {
		return schemaFile{text, parts[1], parts[2]}
	}
	return schemaFile{text: text}
}

func (f schemaFile) isEdited() bool {
	_, body, _ := strings.Cut(f.text, "\n")
	return checksum(body) != f.checksum
}

func checksum(body string) string {
	sum := sha256.Sum256([]byte(body))
	return hex.EncodeToString(sum[:8])
}
