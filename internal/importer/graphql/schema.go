// Package graphql describes GraphQL services for import.
package graphql

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/parser"

	"github.com/breakwater-graphql/breakwater/internal/importer/model"
	"github.com/breakwater-graphql/breakwater/internal/problem"
	"github.com/breakwater-graphql/breakwater/internal/textfile"
	"github.com/breakwater-graphql/breakwater/schema"
)

// Schema is a service's own. It is not held to today's rules of validation,
// which many services in use predate.
type Schema struct {
	// Notes say what the service has, beside its fields and types, that an import lacks.
	Notes []model.Note

	// definitions include what extends them.
	definitions ast.DefinitionList
	types       map[string]*ast.Definition
	roots       map[ast.Operation]string
}

var operationKinds = []ast.Operation{ast.Query, ast.Mutation, ast.Subscription}

// Load reads a file of SDL, or a saved reply to an introspection query.
func Load(path string) (*Schema, error) {
	var problems problem.List
	text, ok := textfile.Read(path, problem.Position{File: path}, &problems)
	if !ok {
		return nil, problems
	}
	if !strings.HasPrefix(strings.TrimSpace(text), "{") {
		source := &ast.Source{Name: path, Input: text}
		document, err := parser.ParseSchema(source)
		if err != nil {
			return nil, fmt.Errorf("%w\n--graphql takes a schema in SDL, or the JSON reply to an introspection query", schema.SyntaxError(source, err))
		}
		return newSchema(path, document)
	}
	var saved struct {
		reply
		result // Some tools save the data alone.
	}
	if err := json.Unmarshal([]byte(text), &saved); err != nil {
		if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
			return nil, fmt.Errorf("%s:%d: not valid JSON: %w", path, 1+strings.Count(text[:syntax.Offset], "\n"), err)
		}
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	found := cmp.Or(saved.Data.Schema, saved.Schema)
	if found == nil {
		return nil, fmt.Errorf(`%s has no "__schema"; give SDL, or the reply to an introspection query`, path)
	}
	return newSchema(path, found.document())
}

func newSchema(origin string, document *ast.SchemaDocument) (*Schema, error) {
	s := &Schema{types: map[string]*ast.Definition{}, roots: map[ast.Operation]string{}}
	for _, def := range slices.Concat(document.Definitions, document.Extensions) {
		s.add(def)
	}
	for _, kind := range operationKinds {
		if name := model.Pascal(string(kind)); len(document.Schema) == 0 && s.types[name] != nil {
			s.roots[kind] = name
		}
	}
	for _, declared := range slices.Concat(document.Schema, document.SchemaExtension) {
		for _, root := range declared.OperationTypes {
			s.roots[root.Operation] = root.Type
		}
	}
	for _, d := range document.Directives {
		if isClientDirective(d) {
			s.Notes = append(s.Notes, model.Note{Subject: "@" + d.Name, Reason: "left out, since a client's directives are not passed on"})
		}
	}
	if err := s.check(); err != nil {
		return nil, fmt.Errorf("%s: %w", origin, err)
	}
	return s, nil
}

func (s *Schema) add(part *ast.Definition) {
	if isBuiltIn(part.Name) || isReserved(part.Name) {
		return
	}
	def := s.types[part.Name]
	if def == nil {
		def = &ast.Definition{Kind: part.Kind, Name: part.Name, Description: part.Description}
		s.types[def.Name], s.definitions = def, append(s.definitions, def)
	}
	def.Directives = append(def.Directives, part.Directives...)
	def.Interfaces = merge(def.Interfaces, part.Interfaces, strings.Clone)
	def.Types = merge(def.Types, part.Types, strings.Clone)
	def.Fields = merge(def.Fields, part.Fields, func(f *ast.FieldDefinition) string { return f.Name })
	def.EnumValues = merge(def.EnumValues, part.EnumValues, func(v *ast.EnumValueDefinition) string { return v.Name })
}

// merge adds the items whose names are neither in list nor reserved.
func merge[T any](list, items []T, name func(T) string) []T {
	known := map[string]bool{}
	return slices.DeleteFunc(slices.Concat(list, items), func(item T) bool {
		isRepeat := known[name(item)]
		known[name(item)] = true
		return isRepeat || isReserved(name(item))
	})
}

// check makes sure that every name can be written as SDL, and every type found.
func (s *Schema) check() error {
	if s.roots[ast.Query] == "" && s.roots[ast.Mutation] == "" {
		return errors.New("the schema has no Query or Mutation type")
	}
	for kind, name := range s.roots {
		if s.types[name] == nil {
			return fmt.Errorf("the %s type, %q, is not defined", kind, name)
		}
	}
	for _, def := range s.definitions {
		names, types := []string{def.Name}, slices.Concat(def.Interfaces, def.Types)
		for _, f := range def.Fields {
			names, types = append(names, f.Name), append(types, f.Type.Name())
			for _, a := range f.Arguments {
				names, types = append(names, a.Name), append(types, a.Type.Name())
			}
		}
		for _, v := range def.EnumValues {
			names = append(names, v.Name)
		}
		if i := slices.IndexFunc(names, func(name string) bool { return !model.IsName(name) }); i >= 0 {
			return fmt.Errorf("type %q has the name %q, which GraphQL forbids", def.Name, names[i])
		}
		if kinds[def.Kind] == model.BuiltIn {
			return fmt.Errorf("%s is of the unknown kind %q", def.Name, def.Kind)
		}
		if i := slices.IndexFunc(types, func(name string) bool { return s.types[name] == nil && !isBuiltIn(name) && !isReserved(name) }); i >= 0 {
			return fmt.Errorf("%s uses the type %q, which is not defined", def.Name, types[i])
		}
	}
	return nil
}

func isBuiltIn(name string) bool {
	return slices.Contains([]string{"String", "Int", "Float", "Boolean", "ID"}, name)
}

func isReserved(name string) bool { return strings.HasPrefix(name, "__") }

// isClientDirective reports whether d is for operations, and not one that the gateway has too.
func isClientDirective(d *ast.DirectiveDefinition) bool {
	inOperations := []ast.DirectiveLocation{
		ast.LocationQuery, ast.LocationMutation, ast.LocationField, ast.LocationFragmentDefinition,
		ast.LocationFragmentSpread, ast.LocationInlineFragment, ast.LocationVariableDefinition,
	}
	return !slices.Contains([]string{"skip", "include", "defer"}, d.Name) &&
		slices.ContainsFunc(d.Locations, func(at ast.DirectiveLocation) bool { return slices.Contains(inOperations, at) })
}
