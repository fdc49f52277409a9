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
	w := &writer{project: project, names: map[*Type]string{}, isMember: map[*Type]bool{}, isReturned: map[*Type]bool{}, scalars: map[string]*Type{}}
	for _, operation := range operations {
		w.reachField(&operation.Field)
	}
	w.nameTypes()
	w.writeRoot(ast.Query, operations)
	w.writeRoot(ast.Mutation, operations)
	w.writeRoot(ast.Subscription, operations)
	for _, t := range w.types {
		if !t.isScalar() {
			w.writeType(t)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(w.scalars)) {
		w.definitions = append(w.definitions, w.head(name, w.scalars[name]))
	}
	return strings.Join(w.definitions, "\n\n") + "\n", w.notes
}

type writer struct {
	project Project
	// types are in the order of their first use.
	types []*Type
	names map[*Type]string
	// isReturned has the types of fields, and isMember the members of those.
	isReturned, isMember map[*Type]bool
	// scalars are those that this file defines.
	scalars     map[string]*Type
	definitions []string
	notes       []Note
}

// reachField alone reaches members, so that a type which implements an interface
// does not bring along all the others that do.
func (w *writer) reachField(f *Field) {
	if t := f.Type.Base(); t != nil && !w.isReturned[t] {
		w.isReturned[t] = true
		w.reach(t)
		for _, member := range t.Members {
			w.isMember[member] = true
			w.reach(member)
		}
	}
	for _, argument := range f.Arguments {
		w.reachField(argument)
	}
}

func (w *writer) reach(t *Type) {
	if _, reached := w.names[t]; reached {
		return
	}
	w.names[t], w.types = t.Names[0], append(w.types, t)
	for _, f := range t.Fields {
		w.reachField(f)
	}
	for _, parent := range t.Interfaces {
		w.reach(parent)
	}
}

func (w *writer) nameTypes() {
	taken := w.project.typeNames()
	qualify := func(name string) string { return Pascal(w.project.Upstream) + name }
	for _, def := range w.project.Previous.Definitions {
		if def.Kind == ast.Scalar && !taken[def.Name] {
			w.scalars[def.Name] = scalarOf(def)
		}
	}
	isFree := func(name string, t *Type) bool {
		isAnothers := name != t.Names[0] && slices.ContainsFunc(w.types, func(other *Type) bool { return other.Kind == Scalar && other.Names[0] == name })
		return !isAnothers && (!taken[name] || w.project.canShare(name, t))
	}
	for _, t := range w.types {
		for t.Kind == Scalar && !isFree(w.names[t], t) {
			w.names[t] = qualify(w.names[t])
		}
		if t.Kind == Scalar && !taken[w.names[t]] {
			w.scalars[w.names[t]] = t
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
	operations = slices.DeleteFunc(slices.Clone(operations), func(o *Operation) bool { return o.Root != kind })
	var fields []*Field
	var wishes [][]string
	for _, operation := range operations {
		fields, wishes = append(fields, &operation.Field), append(wishes, operation.Names)
	}
	qualify := func(field string) string { return Camel(w.project.Upstream) + Pascal(field) }
	for i, field := range maps.Clone(taken).claimAll(wishes, taken, qualify) {
		fields[i].Name = field
		if remote := operations[i].Remote; remote != "" && remote != field {
			fields[i].Directive.Arguments = append(fields[i].Directive.Arguments, Entry{"field", Quote(remote)})
		}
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
	w.definitions = append(w.definitions, block(keyword+name+" {", []string{strings.Join(w.fields(name, Object, fields), "\n\n")}, "}"))
}

func (w *writer) writeType(t *Type) {
	var comments strings.Builder
	for _, omission := range t.Omissions {
		w.notes = append(w.notes, Note{w.names[t] + "." + omission.Subject, omission.Reason})
		comments.WriteString(Comment(omission.String()))
	}
	head := comments.String() + w.head(w.names[t], t)
	if t.Kind == Union {
		w.definitions = append(w.definitions, head+" = "+w.join(t.Members, " | "))
		return
	}
	w.definitions = append(w.definitions, block(head+" {", w.fields(w.names[t], t.Kind, t.Fields), "}"))
}

// head returns a type's definition up to its fields or members.
func (w *writer) head(name string, t *Type) string {
	words := []string{describe(t.Description) + string(t.Kind), name}
	if len(t.Interfaces) > 0 {
		words = append(words, "implements", w.join(t.Interfaces, " & "))
	}
	for _, d := range t.Directives {
		words = append(words, d.String())
	}
	if w.isMember[t] && t.When != nil {
		words = append(words, t.When.String())
	}
	if t.Remote != "" && t.Remote != name {
		words = append(words, "@remote(name: "+Quote(t.Remote)+")")
	}
	return strings.Join(words, " ")
}

func (w *writer) join(types []*Type, separator string) string {
	names := make([]string, len(types))
	for i, t := range types {
		names[i] = w.names[t]
	}
	return strings.Join(names, separator)
}

// fields takes the kind of their owner, which is Input for arguments too.
func (w *writer) fields(owner string, kind Kind, fields []*Field) []string {
	texts := make([]string, len(fields))
	for i, f := range fields {
		texts[i] = w.field(owner+"."+f.Name, kind, f)
	}
	return texts
}

func (w *writer) field(coordinate string, owner Kind, f *Field) string {
	var comments strings.Builder
	for _, reason := range f.Notes {
		w.notes = append(w.notes, Note{coordinate, reason})
		comments.WriteString(Comment(reason))
	}
	text := f.Name
	if arguments := w.fields(coordinate, Input, f.Arguments); slices.ContainsFunc(f.Arguments, func(a *Field) bool { return a.Deprecated }) {
		text = block(text+"(", arguments, ")")
	} else if len(arguments) > 0 {
		text = enclose(text+"(", arguments, ")")
	}
	if f.Type.Base() != nil {
		text += ": " + w.ref(f.Type)
	}
	if f.Default != "" {
		text += " = " + f.Default
	}
	isRequired := owner == Input && f.Type.NonNull && f.Default == ""
	if f.Deprecated && !isRequired { // GraphQL does not let a required input be deprecated.
		if text += " @deprecated"; f.DeprecationReason != "" {
			text += "(reason: " + Quote(f.DeprecationReason) + ")"
		}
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
