package model

import (
	"slices"

	"github.com/vektah/gqlparser/v2/ast"
)

// Project is the schema that imported operations join.
type Project struct {
	// Upstream is the name that sets imported names apart from those in Others.
	Upstream string
	// Others is the rest of the schema, less the file being written.
	Others *ast.SchemaDocument
	// Previous is the file being replaced, if there is one. Its scalars are kept,
	// since later imports share them.
	Previous *ast.SchemaDocument
}

// rootName returns what the project calls a root type, and whether it declares
// its roots but not this one.
func (p Project) rootName(operation ast.Operation) (name string, undeclared bool) {
	for _, schema := range slices.Concat(p.Others.Schema, p.Others.SchemaExtension) {
		for _, root := range schema.OperationTypes {
			if root.Operation == operation {
				return root.Type, false
			}
		}
	}
	return Pascal(string(operation)), len(p.Others.Schema) > 0
}

func (p Project) typeNames() Scope {
	names := Scope{}
	for _, name := range []string{"Query", "Mutation", "Subscription", "String", "Int", "Float", "Boolean", "ID"} {
		names[name] = true
	}
	for _, def := range p.Others.Definitions {
		names[def.Name] = true
	}
	return names
}

func (p Project) fields(typeName string) ast.FieldList {
	var fields ast.FieldList
	for _, def := range slices.Concat(p.Others.Definitions, p.Others.Extensions) {
		if def.Name == typeName {
			fields = append(fields, def.Fields...)
		}
	}
	return fields
}

// canShare reports whether the project's type of that name can stand for the scalar t.
func (p Project) canShare(name string, t *Type) bool {
	def := p.Others.Definitions.ForName(name)
	return def != nil && def.Kind == ast.Scalar && (t.Remote == "" || t.Remote == scalarOf(def).Remote)
}

// scalarOf reads a scalar's definition back.
func scalarOf(def *ast.Definition) *Type {
	t := &Type{Kind: Scalar, Names: []string{def.Name}, Remote: def.Name, Description: def.Description}
	for _, d := range def.Directives {
		if name := d.Arguments.ForName("name"); d.Name == "remote" && name != nil {
			t.Remote = name.Value.Raw
		} else if url := d.Arguments.ForName("url"); d.Name == "specifiedBy" && url != nil {
			t.Directives = append(t.Directives, &Directive{d.Name, []Entry{{"url", Quote(url.Value.Raw)}}})
		}
	}
	return t
}
