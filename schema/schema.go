// Package schema compiles SDL with the gateway's directives into a checked,
// immutable model: the schema that clients see, and where each field's value
// comes from. It does no I/O, and knows nothing of the configured upstreams.
package schema

import (
	"maps"
	"strings"

	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/formatter"

	"github.com/breakwater-graphql/breakwater/internal/problem"
	"github.com/breakwater-graphql/breakwater/internal/value"
)

// Schema is a compiled schema.
type Schema struct {
	// Public is what clients see: it has none of the gateway's directives.
	Public *ast.Schema
	// NeedsIdentity is the place of something that is of no use without auth, or nil.
	NeedsIdentity *ast.Position
	// Bindings lists the fields that call an upstream, in the order written.
	Bindings []*Binding
	// HasGraphQL says that one of them is a @graphql.
	HasGraphQL bool
	// Subgraph is nil unless the options ask for one.
	Subgraph *Subgraph

	// definition holds the `schema { … }` block and its extensions, if there is one.
	definition *ast.SchemaDocument
	bindings   map[*ast.FieldDefinition]*Binding
	from       map[*ast.FieldDefinition]value.Path
	// access is keyed by *ast.Definition and *ast.FieldDefinition.
	access map[any][]Access
	when   map[string]*When
	remote map[string]string
}

// Binding returns the call that a field makes, or nil for a plain field.
func (s *Schema) Binding(field *ast.FieldDefinition) *Binding { return s.bindings[field] }

// From returns where a plain field lies in its parent.
func (s *Schema) From(field *ast.FieldDefinition) value.Path {
	if path, ok := s.from[field]; ok {
		return path
	}
	return value.Key(field.Name)
}

// When returns the rule that recognises an object type, or nil.
func (s *Schema) When(object *ast.Definition) *When { return s.when[object.Name] }

// Members returns the object types that a composite type can be.
func (s *Schema) Members(composite *ast.Definition) []*ast.Definition {
	var objects []*ast.Definition
	for _, def := range s.Public.GetPossibleTypes(composite) {
		if def.Kind == ast.Object {
			objects = append(objects, def)
		}
	}
	return objects
}

// SDL returns the public schema as text or, for a subgraph, what its router composes.
func (s *Schema) SDL() string {
	if s.Subgraph != nil {
		return s.Subgraph.SDL
	}
	var sdl strings.Builder
	f, types := formatter.NewFormatter(&sdl, formatter.WithIndent("  ")), *s.Public
	if s.definition != nil {
		// FormatSchema would drop its description, and often all of it.
		f.FormatSchemaDocument(s.definition)
		types.Query, types.Mutation, types.Subscription, types.SchemaDirectives = nil, nil, nil, nil
	}
	if builtIn := types.Directives["defer"]; builtIn != nil {
		// The formatter leaves out what is built in, but clients' tools do not know @defer.
		declared := *builtIn
		declared.Position = &ast.Position{Src: &ast.Source{}}
		types.Directives = maps.Clone(types.Directives)
		types.Directives["defer"] = &declared
	}
	f.FormatSchema(&types)
	return sdl.String()
}

// Position converts a place in the SDL.
func Position(at *ast.Position) problem.Position {
	if at == nil || at.Src == nil {
		return problem.Position{}
	}
	return problem.Position{File: at.Src.Name, Line: at.Line, Column: at.Column}
}
