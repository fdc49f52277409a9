package schema

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/gqlerror"
	"github.com/vektah/gqlparser/v2/lexer"
	"github.com/vektah/gqlparser/v2/parser"
	"github.com/vektah/gqlparser/v2/validator"

	"github.com/breakwater-graphql/breakwater/internal/problem"
	"github.com/breakwater-graphql/breakwater/internal/value"
)

// Options are what the config says about a schema.
type Options struct {
	// Subgraph adds the fields that an Apollo Federation router calls.
	Subgraph bool
}

// Load compiles one or more sources, and reports every problem that it finds.
// Beside problems it may still return a Schema, which is good only for further
// checks.
func Load(options Options, sources ...*ast.Source) (*Schema, problem.List) {
	l := &loader{
		literals: value.NewDoc(),
		shapes:   map[*ast.Definition]InputShape{},
		schema: &Schema{
			bindings: map[*ast.FieldDefinition]*Binding{},
			from:     map[*ast.FieldDefinition]value.Path{},
			access:   map[any][]Access{},
			when:     map[string]*When{},
			remote:   map[string]string{},
		},
	}
	doc := l.parse(sources)
	if doc == nil {
		return nil, l.problems
	}
	uses := l.takeDirectives(doc)
	if sdl := l.takeFederation(doc, options.Subgraph); options.Subgraph {
		l.schema.Subgraph = &Subgraph{SDL: sdl}
		l.addSubgraphFields(doc)
	}
	l.checkNames(doc)

	public, err := validator.ValidateSchemaDocument(doc)
	if err != nil {
		l.addParserError(sources[0], err)
		return nil, l.problems
	}
	if public.Query == nil {
		l.problems.Addf(problem.Position{File: sources[0].Name, Line: 1}, "the schema has no Query type; add `type Query` with at least one field")
		return nil, l.problems
	}
	l.schema.Public = public
	if len(doc.Schema) > 0 {
		l.schema.definition = &ast.SchemaDocument{Schema: doc.Schema, SchemaExtension: doc.SchemaExtension}
	}
	for _, use := range uses {
		l.compile(use)
	}
	l.checkRoots()
	l.separateTwins()
	l.compileArguments()
	if options.Subgraph {
		l.compileKeys()
	}
	l.checkReceiptFields()
	l.checkDefaults()
	l.checkCarried()
	l.traceClaims()
	l.markResponseReaders()
	if l.problems == nil && public.Mutation == nil && public.Subscription == nil && !hasOwnField(public.Query) {
		l.problems.Addf(problem.Position{File: sources[0].Name, Line: 1}, "the schema serves nothing; add a field to `type Query`, or a type with a @key")
	}
	return l.schema, l.problems
}

// hasOwnField reports whether Query has _entities, or a field that its author wrote.
func hasOwnField(query *ast.Definition) bool {
	return slices.ContainsFunc(query.Fields, func(f *ast.FieldDefinition) bool { return f.Name != ServiceField && !strings.HasPrefix(f.Name, "__") })
}

type loader struct {
	schema     *Schema
	literals   *value.Doc
	shapes     map[*ast.Definition]InputShape
	federation federation
	problems   problem.List
}

func (l *loader) addf(at *ast.Position, format string, args ...any) {
	l.problems.Addf(Position(at), format, args...)
}

func (l *loader) addParserError(source *ast.Source, err error) {
	located := SyntaxError(source, err)
	at := problem.Position{File: source.Name}
	if file, ok := located.Extensions["file"].(string); ok {
		at.File = file
	}
	if len(located.Locations) > 0 {
		at.Line, at.Column = located.Locations[0].Line, located.Locations[0].Column
	}
	l.problems.Addf(at, "%s", located.Message)
}

// SyntaxError returns the parser's error for source or, where that says only
// that a token was invalid, the lexer's reason.
func SyntaxError(source *ast.Source, err error) *gqlerror.Error {
	if strings.Contains(err.Error(), "<Invalid>") {
		for tokens := lexer.New(source); ; {
			token, reason := tokens.ReadToken()
			if reason != nil || token.Kind == lexer.EOF {
				err = cmp.Or(reason, err)
				break
			}
		}
	}
	return nameCharacter(source, gqlerror.WrapIfUnwrapped(err))
}

// nameCharacter corrects the lexer, which names a stray character by its first byte.
func nameCharacter(source *ast.Source, err *gqlerror.Error) *gqlerror.Error {
	const complaint = "Cannot parse the unexpected character "
	if !strings.HasPrefix(err.Message, complaint) {
		return err
	}
	// It is the first that is not ignored after the last good token, whose end is counted in runes.
	end, tokens := 0, lexer.New(source)
	for token, bad := tokens.ReadToken(); bad == nil && token.Kind != lexer.EOF; token, bad = tokens.ReadToken() {
		end = token.Pos.End
	}
	runes := []rune(source.Input)
	for _, r := range runes[min(end, len(runes)):] {
		if !strings.ContainsRune(" \t\r\n,\ufeff", r) {
			err.Message = complaint + strconv.Quote(string(r)) + "."
			break
		}
	}
	return err
}

// parse returns nil if any source has a syntax error.
func (l *loader) parse(sources []*ast.Source) *ast.SchemaDocument {
	doc := &ast.SchemaDocument{}
	for _, source := range append([]*ast.Source{validator.Prelude}, sources...) {
		part, err := parser.ParseSchema(source)
		if err != nil {
			l.addParserError(source, err)
			continue
		}
		if !l.isDefinitions(part) {
			doc.Merge(part)
		}
	}
	if len(l.problems) > 0 {
		return nil
	}
	return doc
}

// checkNames reports every unknown type and directive, where the validator
// would stop at the first. It patches each up so that checking can go on.
func (l *loader) checkNames(doc *ast.SchemaDocument) {
	definitions := slices.Concat(doc.Definitions, doc.Extensions)
	types := map[string]bool{}
	for _, def := range definitions {
		types[def.Name] = true
	}
	known, patched := slices.Collect(maps.Keys(types)), map[string]bool{}
	for _, extension := range doc.Extensions {
		name := extension.Name
		standsAlone := name == "Query" || name == "Mutation" || name == "Subscription" || l.federation.on("key", name, nil) != nil
		if !standsAlone && doc.Definitions.ForName(name) == nil {
			others := slices.DeleteFunc(slices.Clone(known), func(other string) bool { return other == name })
			l.addf(extension.Position, "there is no %s to extend; %s", name, problem.Suggest(name, others))
		}
	}
	checkType := func(t *ast.Type) {
		if name := t.Name(); !types[name] {
			l.addf(t.Position, "type %s is not defined; %s", name, problem.Suggest(name, known))
			if !patched[name] {
				patched[name] = true
				doc.Definitions = append(doc.Definitions, &ast.Definition{Kind: ast.Scalar, Name: name, Position: t.Position})
			}
		}
	}

	directives := slices.Collect(maps.Keys(directiveArguments))
	directives = slices.AppendSeq(directives, maps.Keys(federationSince))
	for _, d := range doc.Directives {
		directives = append(directives, d.Name)
	}
	unknownDirective := func(d *ast.Directive) bool {
		if slices.Contains(directives, d.Name) {
			return false
		}
		l.addf(d.Position, "unknown directive @%s; %s", d.Name, problem.Suggest(d.Name, directives))
		return true
	}

	for _, def := range definitions {
		def.Directives = slices.DeleteFunc(def.Directives, unknownDirective)
		for _, field := range def.Fields {
			checkType(field.Type)
			field.Directives = slices.DeleteFunc(field.Directives, unknownDirective)
			for _, arg := range field.Arguments {
				checkType(arg.Type)
			}
		}
	}
}
