package graphql

import (
	"fmt"
	"slices"
	"strings"

	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/parser"
)

// additions are the parts of an introspection query that an older server refuses.
type additions struct{ onType, onInputValue, onArgs, onInputFields string }

// wrappers is enough for four lists in one another, all non-null.
const wrappers = 9

func (a additions) query() string {
	return fmt.Sprintf(`query IntrospectionQuery {
  __schema {
    queryType { name } mutationType { name } subscriptionType { name }
    directives { name locations }
    types {
      kind name description %s
      fields(includeDeprecated: true) {
        name description isDeprecated deprecationReason type { ...Ref } args%s { ...Input }
      }
      inputFields%s { ...Input }
      enumValues(includeDeprecated: true) { name description isDeprecated deprecationReason }
      interfaces { name } possibleTypes { name }
    }
  }
}
fragment Input on __InputValue { name description defaultValue type { ...Ref } %s }
fragment Ref on __Type { kind name %s}`,
		a.onType, a.onArgs, a.onInputFields, a.onInputValue,
		strings.Repeat("ofType { kind name ", wrappers)+strings.Repeat("} ", wrappers))
}

// result is the data in a reply to an introspection query.
type result struct {
	Schema *introspection `json:"__schema"`
}

type introspection struct {
	QueryType, MutationType, SubscriptionType typeRef
	Types                                     []fullType
	Directives                                []struct {
		Name      string
		Locations []ast.DirectiveLocation
	}
}

type fullType struct {
	Kind                              ast.DefinitionKind
	Name, Description, SpecifiedByURL string
	IsOneOf                           bool
	Fields, InputFields, EnumValues   []member
	Interfaces, PossibleTypes         []typeRef
}

// member is a field, an argument or an enum's value.
type member struct {
	Name, Description, DeprecationReason, DefaultValue string
	IsDeprecated                                       bool
	Type                                               typeRef
	Args                                               []member
}

type typeRef struct {
	Kind, Name string
	OfType     *typeRef
}

// additions reads what else a server can be asked from its own introspection types.
func (in *introspection) additions() additions {
	has := map[string]bool{}
	for _, t := range in.Types {
		for _, f := range t.Fields {
			if isReserved(t.Name) {
				has[t.Name+"."+f.Name] = true
				has[t.Name+"."+f.Name+"(includeDeprecated)"] = slices.ContainsFunc(f.Args, func(a member) bool { return a.Name == "includeDeprecated" })
			}
		}
	}
	var a additions
	for _, name := range []string{"isOneOf", "specifiedByURL", "specifiedByUrl"} {
		if has["__Type."+name] {
			a.onType += " " + name
		}
	}
	if has["__InputValue.isDeprecated"] && has["__InputValue.deprecationReason"] {
		a.onInputValue = "isDeprecated deprecationReason"
	}
	if has["__Field.args(includeDeprecated)"] {
		a.onArgs = "(includeDeprecated: true)"
	}
	if has["__Type.inputFields(includeDeprecated)"] {
		a.onInputFields = "(includeDeprecated: true)"
	}
	return a
}

func (in *introspection) document() *ast.SchemaDocument {
	roots := &ast.SchemaDefinition{}
	for i, root := range []typeRef{in.QueryType, in.MutationType, in.SubscriptionType} {
		if root.Name != "" {
			roots.OperationTypes = append(roots.OperationTypes, &ast.OperationTypeDefinition{Operation: operationKinds[i], Type: root.Name})
		}
	}
	document := &ast.SchemaDocument{Schema: ast.SchemaDefinitionList{roots}}
	for _, t := range in.Types {
		document.Definitions = append(document.Definitions, t.definition())
	}
	for _, d := range in.Directives {
		document.Directives = append(document.Directives, &ast.DirectiveDefinition{Name: d.Name, Locations: d.Locations})
	}
	return document
}

func (t fullType) definition() *ast.Definition {
	def := &ast.Definition{Kind: t.Kind, Name: t.Name, Description: t.Description}
	if t.IsOneOf {
		def.Directives = append(def.Directives, &ast.Directive{Name: "oneOf"})
	}
	if t.SpecifiedByURL != "" {
		def.Directives = append(def.Directives, directive("specifiedBy", "url", t.SpecifiedByURL))
	}
	for _, f := range slices.Concat(t.Fields, t.InputFields) {
		field := &ast.FieldDefinition{Name: f.Name, Description: f.Description, Type: f.Type.typ(), DefaultValue: f.defaultValue(), Directives: f.directives()}
		for _, a := range f.Args {
			field.Arguments = append(field.Arguments, &ast.ArgumentDefinition{
				Name: a.Name, Description: a.Description, Type: a.Type.typ(), DefaultValue: a.defaultValue(), Directives: a.directives(),
			})
		}
		def.Fields = append(def.Fields, field)
	}
	for _, v := range t.EnumValues {
		def.EnumValues = append(def.EnumValues, &ast.EnumValueDefinition{Name: v.Name, Description: v.Description, Directives: v.directives()})
	}
	for _, ref := range t.Interfaces {
		def.Interfaces = append(def.Interfaces, ref.Name)
	}
	for _, ref := range t.PossibleTypes {
		if t.Kind == ast.Union {
			def.Types = append(def.Types, ref.Name)
		}
	}
	return def
}

func (m member) directives() ast.DirectiveList {
	if !m.IsDeprecated {
		return nil
	}
	return ast.DirectiveList{directive("deprecated", "reason", m.DeprecationReason)}
}

// defaultValue stands a variable, which is no valid default, in for text that does not parse.
func (m member) defaultValue() *ast.Value {
	if m.DefaultValue == "" {
		return nil
	}
	document, err := parser.ParseQuery(&ast.Source{Input: "query($v: T = " + m.DefaultValue + "\n) { f }"})
	if err != nil {
		return &ast.Value{Kind: ast.Variable}
	}
	return document.Operations[0].VariableDefinitions[0].DefaultValue
}

func (r typeRef) typ() *ast.Type {
	switch {
	case r.OfType != nil && r.Kind == "LIST":
		return &ast.Type{Elem: r.OfType.typ()}
	case r.OfType != nil && r.Kind == "NON_NULL":
		t := r.OfType.typ()
		t.NonNull = true
		return t
	case r.Name == "":
		return &ast.Type{NamedType: "(no name)"}
	}
	return &ast.Type{NamedType: r.Name}
}

func directive(name, argument, text string) *ast.Directive {
	return &ast.Directive{Name: name, Arguments: ast.ArgumentList{{Name: argument, Value: &ast.Value{Kind: ast.StringValue, Raw: text}}}}
}
