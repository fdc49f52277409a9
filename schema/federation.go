package schema

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/formatter"
	"github.com/vektah/gqlparser/v2/parser"
)

// The fields and types that a subgraph gains.
const (
	EntitiesField = "_entities"
	ServiceField  = "_service"
	entityUnion   = "_Entity"
)

const federationSpec = "https://specs.apollo.dev/federation/v2."

// federationSince has the minor version of Federation 2 that each directive needs.
var federationSince = map[string]int{
	"key": 0, "external": 0, "requires": 0, "provides": 0, "shareable": 0, "override": 0, "tag": 0, "inaccessible": 0, "extends": 0,
	"composeDirective": 1, "interfaceObject": 3, "policy": 6, "context": 8, "fromContext": 8, "cost": 9, "listSize": 9, "cacheTag": 12,
}

const (
	leastFederation    = 3
	overrideLabelSince = 7
)

// federation is what a document's federation directives say.
type federation struct {
	// names gives the specification's name for each that the document may use.
	names    map[string]string
	isLinked bool
	// uses are by the specification's name.
	uses map[string][]directiveUse
}

func (f *federation) on(name, typeName string, field *ast.FieldDefinition) (found []*ast.Directive) {
	for _, use := range f.uses[name] {
		if use.typeName == typeName && use.field == field {
			found = append(found, use.directive)
		}
	}
	return found
}

// takeFederation reads the federation directives, and takes out those that the
// document does not define. It returns the document as a router needs it.
func (l *loader) takeFederation(doc *ast.SchemaDocument, isSubgraph bool) (sdl string) {
	f := &l.federation
	f.names, f.uses = map[string]string{"link": "link"}, map[string][]directiveUse{}
	for name := range federationSince {
		f.names[name], f.names["federation__"+name] = name, name
	}
	for _, def := range slices.Concat(doc.Schema, doc.SchemaExtension) {
		for _, link := range def.Directives.ForNames("link") {
			f.readLink(link)
		}
	}
	var text strings.Builder
	if isSubgraph {
		formatter.NewFormatter(&text, formatter.WithIndent("  ")).FormatSchemaDocument(doc)
	}
	eachDirectiveList(doc, func(list *ast.DirectiveList, typeName string, field *ast.FieldDefinition) {
		*list = slices.DeleteFunc(*list, func(d *ast.Directive) bool {
			name := f.names[d.Name]
			if name != "" {
				f.uses[name] = append(f.uses[name], directiveUse{d, typeName, field})
			}
			return name != "" && doc.Directives.ForName(d.Name) == nil
		})
	})
	doc.SchemaExtension = slices.DeleteFunc(doc.SchemaExtension, func(def *ast.SchemaDefinition) bool {
		return len(def.Directives)+len(def.OperationTypes) == 0
	})
	if !isSubgraph || f.isLinked {
		return text.String()
	}
	return f.link(doc) + text.String()
}

// readLink learns the names under which a @link brings the directives in.
func (f *federation) readLink(link *ast.Directive) {
	argument := func(name string) *ast.Value {
		if a := link.Arguments.ForName(name); a != nil {
			return a.Value
		}
		return &ast.Value{Kind: ast.ListValue}
	}
	if !strings.HasPrefix(argument("url").Raw, federationSpec) {
		return
	}
	f.isLinked = true
	for name := range federationSince {
		f.names[cmp.Or(argument("as").Raw, "federation")+"__"+name] = name
	}
	for _, item := range items(argument("import")) {
		if name, as := member(item, "name"), member(item, "as"); name != nil && as != nil {
			f.names[strings.TrimPrefix(as.Raw, "@")] = strings.TrimPrefix(name.Raw, "@")
		}
	}
}

// link writes the @link that makes a document one of Federation 2.
func (f *federation) link(doc *ast.SchemaDocument) string {
	version, imports := leastFederation, []string{}
	for _, name := range slices.Sorted(maps.Keys(f.uses)) {
		if since, known := federationSince[name]; known && (since == 0 || doc.Directives.ForName(name) == nil) {
			version, imports = max(version, since), append(imports, `"@`+name+`"`)
		}
	}
	if slices.ContainsFunc(f.uses["override"], func(use directiveUse) bool { return use.directive.Arguments.ForName("label") != nil }) {
		version = max(version, overrideLabelSince)
	}
	return fmt.Sprintf("extend schema @link(url: \"%s%d\", import: [%s])\n", federationSpec, version, strings.Join(imports, ", "))
}

// eachDirectiveList gives a type's name only for the lists of types and their fields.
func eachDirectiveList(doc *ast.SchemaDocument, visit func(list *ast.DirectiveList, typeName string, field *ast.FieldDefinition)) {
	for _, def := range slices.Concat(doc.Schema, doc.SchemaExtension) {
		visit(&def.Directives, "", nil)
	}
	for _, def := range slices.Concat(doc.Definitions, doc.Extensions) {
		visit(&def.Directives, def.Name, nil)
		for _, field := range def.Fields {
			visit(&field.Directives, def.Name, field)
			for _, argument := range field.Arguments {
				visit(&argument.Directives, "", nil)
			}
		}
		for _, v := range def.EnumValues {
			visit(&v.Directives, "", nil)
		}
	}
}

// addSubgraphFields adds what a router calls.
func (l *loader) addSubgraphFields(doc *ast.SchemaDocument) {
	query := "Query"
	for _, def := range slices.Concat(doc.Schema, doc.SchemaExtension) {
		for _, root := range def.OperationTypes {
			if root.Operation == ast.Query {
				query = root.Type
			}
		}
	}
	var entities []string
	for _, def := range slices.Concat(doc.Definitions, doc.Extensions) {
		if def.Kind == ast.Object && slices.ContainsFunc(l.federation.on("key", def.Name, nil), isResolvable) && !slices.Contains(entities, def.Name) {
			entities = append(entities, def.Name)
		}
	}
	sdl := fmt.Sprintf("type _Service { sdl: String! } extend type %s { %s: _Service! }", query, ServiceField)
	if entities != nil {
		sdl += fmt.Sprintf(" scalar _Any union %[1]s = %[2]s extend type %[3]s { %[4]s(representations: [_Any!]!): [%[1]s]! }",
			entityUnion, strings.Join(entities, " | "), query, EntitiesField)
	}
	added, _ := parser.ParseSchema(&ast.Source{Name: "the subgraph's own fields", Input: sdl}) // its names have been parsed before
	doc.Merge(added)
}

func isResolvable(key *ast.Directive) bool {
	resolvable := key.Arguments.ForName("resolvable")
	return resolvable == nil || resolvable.Value.Raw != "false"
}
