package graphql

import (
	"slices"

	"github.com/vektah/gqlparser/v2/ast"

	"github.com/breakwater-graphql/breakwater/internal/importer/model"
)

var kinds = map[ast.DefinitionKind]model.Kind{
	ast.Scalar: model.Scalar, ast.Enum: model.Enum, ast.Object: model.Object,
	ast.InputObject: model.Input, ast.Union: model.Union, ast.Interface: model.Interface,
}

type converter struct {
	schema  *Schema
	omitted omissions
	types   map[string]*model.Type
}

func (c converter) ref(t *ast.Type) model.Ref {
	if t.Elem != nil {
		item := c.ref(t.Elem)
		return model.Ref{Item: &item, NonNull: t.NonNull}
	}
	return model.Ref{Named: c.named(t.NamedType), NonNull: t.NonNull}
}

func (c converter) named(name string) *model.Type {
	if t := c.types[name]; t != nil {
		return t
	}
	t, def := &model.Type{Names: []string{name}}, c.schema.types[name]
	if c.types[name] = t; def == nil {
		return t
	}
	t.Kind, t.Description = kinds[def.Kind], def.Description
	if !def.IsAbstractType() {
		t.Remote = name
	}
	if def.Directives.ForName("oneOf") != nil {
		t.Directives = append(t.Directives, &model.Directive{Name: "oneOf"})
	}
	if url := argumentText(def.Directives.ForName("specifiedBy"), "url"); url != "" {
		t.Directives = append(t.Directives, &model.Directive{Name: "specifiedBy", Arguments: []model.Entry{{Name: "url", Value: model.Quote(url)}}})
	}
	for _, v := range def.EnumValues {
		t.Fields = append(t.Fields, newField(v.Name, v.Description, v.Directives))
	}
	c.addFields(t, def)
	c.addRelatives(t, def)
	return t
}

func (c converter) addFields(t *model.Type, def *ast.Definition) {
	for _, f := range def.Fields {
		if reason := c.omitted.ofField(def, f); reason != "" {
			t.Omissions = append(t.Omissions, model.Note{Subject: f.Name, Reason: "left out, since " + reason})
			continue
		}
		field := c.field(f)
		if field.Deprecated && c.isCurrentInInterface(def, f.Name) {
			field.Description = model.Paragraphs(field.Description, "Deprecated. "+field.DeprecationReason)
			field.Notes = append(field.Notes, "deprecated only in its description, since GraphQL forbids more while an interface's field is not")
			field.Deprecated = false
		}
		t.Fields = append(t.Fields, field)
	}
}

func (c converter) isCurrentInInterface(def *ast.Definition, field string) bool {
	return slices.ContainsFunc(def.Interfaces, func(name string) bool {
		parent := c.schema.types[name]
		if parent == nil {
			return false
		}
		f := parent.Fields.ForName(field)
		return f != nil && f.Directives.ForName("deprecated") == nil
	})
}

func (c converter) addRelatives(t *model.Type, def *ast.Definition) {
	for _, name := range def.Interfaces {
		if c.omitted.ofType(name) == "" {
			t.Interfaces = append(t.Interfaces, c.named(name))
		}
	}
	members := slices.Clone(def.Types)
	for _, implementer := range c.omitted.implementers[def.Name] {
		members = append(members, implementer.Name)
	}
	for _, name := range members {
		if reason := c.omitted.ofType(name); reason != "" {
			t.Omissions = append(t.Omissions, model.Note{Subject: name, Reason: "left out as a possible type, since " + reason})
		} else {
			t.Members = append(t.Members, c.named(name))
		}
	}
}

// field converts a field of an object, an interface or an input.
func (c converter) field(f *ast.FieldDefinition) *model.Field {
	field := newField(f.Name, f.Description, f.Directives)
	field.Type = c.ref(f.Type)
	if f.DefaultValue != nil {
		var fits bool
		if field.Default, fits = c.literal(f.Type, f.DefaultValue); !fits {
			field.Default, field.Type.NonNull = "", false
			field.Notes = append(field.Notes, "its default is left to the service, since it is not a valid value of its type")
		}
	}
	for _, a := range f.Arguments {
		if reason := c.omitted.ofType(a.Type.Name()); reason != "" {
			field.Notes = append(field.Notes, "the argument "+a.Name+" is left out, since "+reason)
			continue
		}
		field.Arguments = append(field.Arguments, c.field(&ast.FieldDefinition{
			Name: a.Name, Description: a.Description, Type: a.Type, DefaultValue: a.DefaultValue, Directives: a.Directives,
		}))
	}
	return field
}

func newField(name, description string, directives ast.DirectiveList) *model.Field {
	deprecation := directives.ForName("deprecated")
	field := &model.Field{Name: name, Description: description, Deprecated: deprecation != nil}
	if reason := argumentText(deprecation, "reason"); reason != "No longer supported" { // GraphQL's default
		field.DeprecationReason = reason
	}
	return field
}

// argumentText returns "" if d is nil, or has no such string.
func argumentText(d *ast.Directive, name string) string {
	if d == nil {
		return ""
	}
	if a := d.Arguments.ForName(name); a != nil && isString(a.Value) {
		return a.Value.Raw
	}
	return ""
}
