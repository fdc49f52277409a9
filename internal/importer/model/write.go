package model

import (
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/vektah/gqlparser/v2/ast"
)

// Write returns the SDL of operations and of the types that they reach, and the
// notes on their fields.
func Write(operations []*Operation, project Project) (string, []Note) {
	w := &writer{project: project, names: map[*Type]string{}, inUnion: map[*Type]bool{}, scalars: map[string]string{}}
	for _, operation := range operations {
		w.reachField(&operation.Field)
	}
	w.nameTypes()
	w.writeRoot(ast.Query, operations)
	w.writeRoot(ast.Mutation, operations)
	for _, t := range w.types {
		if !t.isScalar() {
			w.writeType(t)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(w.scalars)) {
		w.definitions = append(w.definitions, describe(w.scalars[name])+"scalar "+name)
	}
	return strings.Join(w.definitions, "\n\n") + "\n", w.notes
}

type writer struct {
	project Project
	// types are in the order of their first use.
	types   []*Type
	names   map[*Type]string
	inUnion map[*Type]bool
	// scalars has the description of each that this file defines.
	scalars     map[string]string
	definitions []string
	notes       []Note
}

func (w *writer) reachField(f *Field) {
	w.reach(f.Type.Base())
	for _, argument := range f.Arguments {
		w.reachField(argument)
	}
}

func (w *writer) reach(t *Type) {
	if _, reached := w.names[t]; reached || t == nil {
		return
	}
	w.names[t], w.types = t.Names[0], append(w.types, t)
	for _, f := range t.Fields {
		w.reachField(f)
	}
	for _, member := range t.Members {
		w.inUnion[member] = true
		w.reach(member)
	}
}

func (w *writer) nameTypes() {
	taken := w.project.typeNames()
	qualify := func(name string) string { return Pascal(w.project.Upstream) + name }
	for _, def := range w.project.Previous.Definitions {
		if def.Kind == ast.Scalar && !taken[def.Name] {
			w.scalars[def.Name] = def.Description
		}
	}
	for _, t := range w.types {
		for t.Kind == Scalar && taken[w.names[t]] && !w.project.hasScalar(w.names[t]) {
			w.names[t] = qualify(w.names[t])
		}
		if t.Kind == Scalar && !taken[w.names[t]] {
			w.scalars[w.names[t]] = t.Description
		}
	}
	for name := range w.scalars {
		taken[name] = true
	}
	scope := maps.Clone(taken)
	for _, anonymous := range []bool{false, true} {
		types := slices.DeleteFunc(slices.Clone(w.types), func(t *Type) bool { return t.isScalar() || t.Anonymous != anonymous })
		wishes := make([][]string, len(types))
		for i, t := range types {
			wishes[i] = t.Names
		}
		for i, name := range scope.claimAll(wishes, taken, qualify) {
			w.names[types[i]] = name
		}
	}
}

func (w *writer) writeRoot(kind ast.Operation, operations []*Operation) {
	name, undeclared := w.project.rootName(kind)
	taken := Scope{}
	for _, f := range w.project.fields(name) {
		taken[f.Name] = true
	}
	var fields []*Field
	var wishes [][]string
	for _, operation := range operations {
		if operation.IsRead == (kind == ast.Query) {
			fields, wishes = append(fields, &operation.Field), append(wishes, operation.Names)
		}
	}
	qualify := func(field string) string { return Camel(w.project.Upstream) + Pascal(field) }
	for i, field := range maps.Clone(taken).claimAll(wishes, taken, qualify) {
		fields[i].Name = field
	}
	keyword := "extend type "
	if w.project.Others.Definitions.ForName(name) == nil {
		if keyword = "type "; kind == ast.Query && len(fields) == 0 {
			fields = []*Field{{
				Name: taken.Claim("_empty"), Type: Boolean(), Directive: From("nothing"),
				Description: "Always null. GraphQL requires a query field, and this service has no reads.",
			}}
		}
	}
	if len(fields) == 0 {
		return
	}
	if undeclared {
		w.definitions = append(w.definitions, block("extend schema {", []string{string(kind) + ": " + name}, "}"))
	}
	w.definitions = append(w.definitions, block(keyword+name+" {", []string{strings.Join(w.fields(name, fields), "\n\n")}, "}"))
}

func (w *writer) writeType(t *Type) {
	head := describe(t.Description) + string(t.Kind) + " " + w.names[t]
	if t.Kind == Union {
		members := make([]string, len(t.Members))
		for i, member := range t.Members {
			members[i] = w.names[member]
		}
		w.definitions = append(w.definitions, head+" = "+strings.Join(members, " | "))
		return
	}
	if w.inUnion[t] {
		head += " " + t.When.String()
	}
	w.definitions = append(w.definitions, block(head+" {", w.fields(w.names[t], t.Fields), "}"))
}

func (w *writer) fields(owner string, fields []*Field) []string {
	texts := make([]string, len(fields))
	for i, f := range fields {
		texts[i] = w.field(owner+"."+f.Name, f)
	}
	return texts
}

func (w *writer) field(coordinate string, f *Field) string {
	var comments strings.Builder
	for _, reason := range f.Notes {
		w.notes = append(w.notes, Note{coordinate, reason})
		comments.WriteString(Comment(reason))
	}
	text := f.Name
	if arguments := w.fields(coordinate, f.Arguments); slices.ContainsFunc(f.Arguments, func(a *Field) bool { return a.Deprecated }) {
		text = block(text+"(", arguments, ")")
	} else if len(arguments) > 0 {
		text = enclose(text+"(", arguments, ")")
	}
	if f.Type.Base() != nil {
		text += ": " + w.ref(f.Type)
	}
	if f.Deprecated && !f.Type.NonNull { // GraphQL does not let a required input be deprecated.
		text += " @deprecated"
	}
	if f.Directive != nil && f.Directive.Name == "from" {
		text += " " + f.Directive.String()
	} else if f.Directive != nil {
		text += "\n" + indent(f.Directive.String())
	}
	return comments.String() + describe(f.Description) + text
}

func (w *writer) ref(r Ref) string {
	var text string
	switch {
	case r.Item != nil:
		text = "[" + w.ref(*r.Item) + "]"
	case r.Named.Kind == BuiltIn:
		text = r.Named.Names[0]
	default:
		text = w.names[r.Named]
	}
	if r.NonNull {
		text += "!"
	}
	return text
}

// Comment returns text as one line of comment.
func Comment(text string) string {
	return "# " + strings.Join(strings.Fields(printable(text)), " ") + "\n"
}

// describe returns a description and its line break, or nothing.
func describe(text string) string {
	lines := strings.Split(strings.TrimSpace(printable(text)), "\n")
	for i, line := range lines {
		lines[i] = strings.TrimRightFunc(line, unicode.IsSpace)
	}
	switch {
	case len(lines) > 1:
		return `"""` + "\n" + strings.ReplaceAll(strings.Join(lines, "\n"), `"""`, `\"""`) + "\n" + `"""` + "\n"
	case lines[0] != "":
		return Quote(lines[0]) + "\n"
	}
	return ""
}

// printable drops the control characters that SDL cannot hold.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' && r != '\t' {
			return -1
		}
		return r
	}, text)
}

// Paragraphs joins the parts of a description, less any that is empty or repeated.
func Paragraphs(parts ...string) string {
	var kept []string
	for _, part := range parts {
		if part = strings.TrimSpace(part); part != "" && !slices.Contains(kept, part) {
			kept = append(kept, part)
		}
	}
	return strings.Join(kept, "\n\n")
}
