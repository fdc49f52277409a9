package schema

import (
	_ "embed" // for the definitions
	"slices"
	"strings"

	"github.com/vektah/gqlparser/v2/ast"
)

//go:embed directives.graphql
var definitions string

// reservedPrefix begins the name of each type in the definitions.
const reservedPrefix = "Breakwater__"

// Definitions returns the built-in directives as SDL, for editors and linters.
func Definitions() string { return definitions }

// isDefinitions recognises a copy of [Definitions], of any version, that a glob
// has picked up. In any other file it refuses the names that they reserve.
func (l *loader) isDefinitions(doc *ast.SchemaDocument) bool {
	reserved := slices.DeleteFunc(slices.Clone(doc.Definitions), func(def *ast.Definition) bool { return !strings.HasPrefix(def.Name, reservedPrefix) })
	if len(reserved) > 0 && len(reserved) == len(doc.Definitions)+len(doc.Extensions) && doc.Directives.ForName("rest") != nil {
		return true
	}
	if len(reserved) > 0 {
		l.addf(reserved[0].Position, "names that begin with %s are reserved; rename this type, or keep the directives' definitions in a file of their own", reservedPrefix)
	}
	return false
}
