package engine

import (
	"slices"
	"strconv"
	"strings"

	"github.com/breakwater-graphql/breakwater/errmap"
	"github.com/breakwater-graphql/breakwater/internal/value"
	"github.com/breakwater-graphql/breakwater/schema"
)

// Subquery is what a GraphQL upstream must be asked for beneath a bound field:
// the client's selection, and what its joins need. The subqueries of one call to
// [Session.Resolve] can stand together in a document.
type Subquery struct {
	// Selection has no braces around it, and is empty for a leaf.
	Selection string
	Fragments string
	Variables []Variable
}

// Variable is one that a [Subquery] uses.
type Variable struct {
	Name, Type string
	Value      value.Value
}

// subqueryWriter runs for each request, since what is asked depends on which
// arguments were given and which fields the client may read.
type subqueryWriter struct {
	x *execution
	Subquery
	// prefix begins the name of each variable and fragment.
	prefix    string
	fragments strings.Builder
	// names has those of the variables and fragments, by their content.
	names map[string]string
	lines map[*selection][]line
	room  int
}

// line is one field of a selection. def is nil for a join.
type line struct {
	text string
	def  *fieldDef
}

// subqueries returns one for each site. Sites that ask for the same share it.
func (x *execution) subqueries(group []site) []*Subquery {
	all, known, room := make([]*Subquery, len(group)), map[string]*Subquery{}, x.limits.ResponseSize
	for i, s := range group {
		w := subqueryWriter{x: x, prefix: "s" + strconv.Itoa(i) + "_", names: map[string]string{}, lines: map[*selection][]line{}, room: room}
		w.Selection = w.beneath(s.field)
		if w.Fragments, room = w.fragments.String(), w.room; room < 0 {
			x.abandon(x.tooLargeToAsk())
			return nil
		}
		if known[w.Selection] == nil {
			known[w.Selection] = &w.Subquery
		}
		all[i] = known[w.Selection]
	}
	return all
}

func (x *execution) tooLargeToAsk() *errmap.Error {
	return Exceeded("response_size", x.limits.ResponseSize, "the selection for a GraphQL upstream is too large")
}

// beneath returns the selection on a field's type.
func (w *subqueryWriter) beneath(f *field) string {
	t := f.def.typ.named
	switch {
	case t.kind != kindComposite:
		return ""
	case !t.abstract:
		if text := w.join(w.selection(f.children[0])); text != "" {
			return text
		}
		return "__typename"
	}
	// What is asked of all members is asked of the interface, since the upstream
	// need not know them all.
	askedOf := map[string]int{}
	for _, child := range f.children {
		for _, l := range w.selection(child) {
			if t.declares(l.def) {
				askedOf[l.text]++
			}
		}
	}
	all := []line{{text: "__typename"}}
	for i, child := range f.children {
		var own []line
		for _, l := range w.selection(child) {
			if askedOf[l.text] < len(f.children) {
				own = append(own, l)
			} else if i == 0 {
				all = append(all, l)
			}
		}
		if own != nil {
			all = append(all, line{text: "..." + w.fragment(t.members[i], w.join(own))})
		}
	}
	return w.join(all)
}

// declares reports whether an interface has a member's field, just as that has it.
func (t *namedType) declares(f *fieldDef) bool {
	if f == nil {
		return false
	}
	own := t.def.Fields.ForName(f.name)
	return own != nil && own.Type.Name() == f.typ.named.def.Name && len(own.Arguments) == len(f.args)
}

func (w *subqueryWriter) join(lines []line) string {
	var text strings.Builder
	for _, l := range lines {
		if w.room -= len(l.text) + 1; w.room < 0 {
			break
		}
		if text.Len() > 0 {
			text.WriteByte(' ')
		}
		text.WriteString(l.text)
	}
	return text.String()
}

// selection includes the deferred fields, which cannot be fetched later by themselves.
func (w *subqueryWriter) selection(s *selection) []line {
	lines, known := w.lines[s]
	if known {
		return lines
	}
	for f := range s.allFields {
		args, err := w.x.arguments(f)
		switch {
		case err != nil:
		case !f.isAsked:
			for _, j := range f.joins {
				text := aliased(j.alias, schema.Selecting(j.path, ""))
				if !slices.ContainsFunc(lines, func(l line) bool { return l.text == text }) {
					lines = append(lines, line{text: text})
				}
			}
		case len(f.from) == 0:
			lines = append(lines, line{text: w.beneath(f)})
		default:
			lines = append(lines, line{w.field(f, args), f.def})
		}
	}
	w.lines[s] = lines
	return lines
}

func aliased(alias, text string) string {
	if alias == "" {
		return text
	}
	return alias + ":" + text
}

func (w *subqueryWriter) field(f *field, args value.Value) string {
	var given []string
	for _, def := range f.def.args {
		if v := args.Lookup(def.name); v.Kind() != value.Absent {
			given = append(given, def.name+":$"+w.variable(w.x.schema.RemoteType(def.typ.source), v))
		}
	}
	var tail, alias string
	if given != nil {
		tail = "(" + strings.Join(given, ",") + ")"
	}
	if selection := w.beneath(f); selection != "" {
		tail += "{" + selection + "}"
	}
	if f.from[0].Name != f.def.from[0].Name {
		alias = f.from[0].Name.String()
	}
	return aliased(alias, schema.Selecting(f.def.from, tail))
}

// variable gives equal values one name, as fields that are to be merged need.
func (w *subqueryWriter) variable(typeName string, v value.Value) string {
	if !v.IsNil() { // which suits the upstream whether or not it requires the argument
		typeName = strings.TrimSuffix(typeName, "!") + "!"
	}
	content := typeName + "=" + v.String()
	name, isNew := w.name(content)
	if w.room -= len(content); isNew {
		w.Variables = append(w.Variables, Variable{name, typeName, v})
	}
	return name
}

// fragment is named, since written in place nested ones would multiply.
func (w *subqueryWriter) fragment(member *namedType, selection string) string {
	content := " on " + member.remoteName + "{" + selection + "}"
	name, isNew := w.name(content)
	if isNew {
		w.fragments.WriteString("fragment " + name + content)
	}
	return name
}

func (w *subqueryWriter) name(content string) (name string, isNew bool) {
	if isNew = w.names[content] == ""; isNew {
		w.names[content] = w.prefix + strconv.Itoa(len(w.names))
	}
	return w.names[content], isNew
}
