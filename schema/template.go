package schema

import (
	"maps"
	"slices"
	"strings"

	"github.com/vektah/gqlparser/v2/ast"

	"github.com/breakwater-graphql/breakwater/internal/problem"
	"github.com/breakwater-graphql/breakwater/internal/value"
)

// Template is a value with references in it. It is a [Literal], a [*Reference],
// a [Text], a [List] or an [Object].
type Template interface{ isTemplate() }

// Literal is a scalar or null.
type Literal struct{ Value value.Value }

// Reference stands for a value that is known only when a call is made.
type Reference struct {
	At     *ast.Position
	Source Source
	// Path leads into the source. For Headers it is one lower-case name, and for
	// Cookies one name. For Mask it leads into the arguments.
	Path value.Path
	// Shape is set for Args, Mask and Carried if the value is made of input objects.
	Shape InputShape
	// HoldsClaim is true for Claims, and for Carried if a claim may have gone into it.
	HoldsClaim bool
}

// Text is a string with references interpolated.
type Text []TextPart

// TextPart is literal text or, if it is not nil, a Reference.
type TextPart struct {
	Literal   string
	Reference *Reference
	// KeepSlashes is true for {+$…}, whose value is several segments of a path.
	KeepSlashes bool
}

// List is a list of templates.
type List []Template

// Object is an object of templates.
type Object []Entry

// Entry is one member of an [Object].
type Entry struct {
	At    *ast.Position
	Name  string
	Value Template
}

func (Literal) isTemplate()    {}
func (*Reference) isTemplate() {}
func (Text) isTemplate()       {}
func (List) isTemplate()       {}
func (Object) isTemplate()     {}

// Source is what a [Reference] reads.
type Source string

// The sources, by the names that follow the dollar sign.
const (
	Args    Source = "args"
	Parent  Source = "parent"
	Keys    Source = "keys"
	Headers Source = "headers"
	Cookies Source = "cookies"
	// Claims are those of the client's verified token.
	Claims Source = "claims"
	// Carried values come from the carry of an ancestor.
	Carried Source = "carry"
	// Page is what batch.next read from the page before.
	Page Source = "page"
	// Record is the one that a consumer is running an operation for.
	Record Source = "record"
	// Mask is the paths that are set in an input object.
	Mask Source = "mask"
)

var sources = map[string]Source{
	"args": Args, "parent": Parent, "keys": Keys, "headers": Headers, "cookies": Cookies, "claims": Claims,
	"carry": Carried, "page": Page, "mask": Mask, "record": Record,
	"response": Parent, // the one that the parent came in
}

// Varies reports whether the source can differ between one field's inputs.
func (s Source) Varies() bool { return s == Args || s == Parent || s == Carried || s == Mask }

func (r *Reference) String() string {
	switch {
	case r.Path.InResponse():
		return r.Path.String()
	case r.Source == Mask:
		return "$mask.args." + r.Path.String()
	}
	return strings.TrimSuffix("$"+string(r.Source)+"."+r.Path.String(), ".")
}

// References returns every reference in the templates, which may be nil.
func References(templates ...Template) []*Reference {
	var found []*Reference
	for _, template := range templates {
		switch t := template.(type) {
		case *Reference:
			found = append(found, t)
		case Text:
			for _, part := range t {
				if part.Reference != nil {
					found = append(found, part.Reference)
				}
			}
		case List:
			found = append(found, References(t...)...)
		case Object:
			for _, entry := range t {
				found = append(found, References(entry.Value)...)
			}
		}
	}
	return found
}

// template returns nil for nil.
func (l *loader) template(v *ast.Value) Template {
	if v == nil {
		return nil
	}
	switch v.Kind {
	case ast.ListValue:
		list := List{}
		for _, item := range items(v) {
			list = append(list, l.template(item))
		}
		return list
	case ast.ObjectValue:
		object := Object{}
		for _, child := range v.Children {
			if slices.ContainsFunc(object, func(e Entry) bool { return e.Name == child.Name }) {
				l.addf(child.Position, "%q is given twice; remove one", child.Name)
			}
			object = append(object, Entry{child.Position, child.Name, l.template(child.Value)})
		}
		return object
	case ast.StringValue, ast.BlockValue:
		return l.stringTemplate(v)
	default:
		return Literal{l.literal(v)}
	}
}

func (l *loader) stringTemplate(v *ast.Value) Template {
	if strings.HasPrefix(v.Raw, "$") && !strings.HasPrefix(v.Raw, "$$") {
		if reference := l.reference(v.Position, v.Raw); reference != nil {
			return reference
		}
		return Literal{}
	}
	text := l.interpolated(v.Position, v.Raw)
	if len(text) == 1 {
		return Literal{l.literals.String(text[0].Literal)}
	}
	return text
}

// interpolated splits a string at each {$…}. Literal parts, which may be empty,
// come first, last and between references.
func (l *loader) interpolated(at *ast.Position, rest string) Text {
	text := Text{{}}
	for rest != "" {
		literal := &text[len(text)-1].Literal
		switch {
		case strings.HasPrefix(rest, "$$"):
			*literal, rest = *literal+"$", rest[2:]
		case strings.HasPrefix(rest, "{$") && !strings.HasPrefix(rest, "{$$"), strings.HasPrefix(rest, "{+$") && !strings.HasPrefix(rest, "{+$$"):
			inside, after, closed := strings.Cut(rest[1:], "}")
			inside, keepSlashes := strings.CutPrefix(inside, "+")
			if !closed {
				l.addf(at, "%q is not closed; add }", rest)
			} else if reference := l.reference(at, inside); reference != nil {
				text = append(text, TextPart{Reference: reference, KeepSlashes: keepSlashes}, TextPart{})
			}
			rest = after
		default:
			if _, isSource := sources[sourceName(rest)]; isSource && rest[0] == '$' {
				l.addf(at, "a reference inside a longer string needs braces, as in {$%s…}; for a dollar sign write $$", sourceName(rest))
			}
			*literal, rest = *literal+rest[:1], rest[1:]
		}
	}
	return text
}

// sourceName returns the word after the first character of text.
func sourceName(text string) string {
	word := text[1:]
	if end := strings.IndexFunc(word, func(r rune) bool { return r|0x20 < 'a' || r|0x20 > 'z' }); end >= 0 {
		return word[:end]
	}
	return word
}

// reference returns nil after reporting a problem.
func (l *loader) reference(at *ast.Position, text string) *Reference {
	name, pathText, _ := strings.Cut(text[1:], ".")
	source, known := sources[name]
	if !known {
		l.addf(at, "%q reads from no known source; %s (for a dollar sign write $$)", text, problem.Suggest(name, slices.Collect(maps.Keys(sources))))
		return nil
	}
	if strings.ContainsAny(pathText, " $|?&=,") || source != Claims && strings.Contains(pathText, "/") { // a claim may be named by a URL
		l.addf(at, "%q is more than one reference; to build a string put each in braces, as in \"{$args.a}/{$args.b}\"", text)
		return nil
	}
	r := &Reference{At: at, Source: source, HoldsClaim: source == Claims}
	switch source {
	case Headers, Cookies:
		if source == Headers {
			pathText = strings.ToLower(pathText)
		}
		if r.Path = value.Key(pathText); pathText != "" {
			return r
		}
		l.addf(at, "$%s needs a name after a dot", name)
		return nil
	case Mask:
		var ok bool
		if pathText, ok = strings.CutPrefix(pathText, "args."); !ok || pathText == "" {
			l.addf(at, "$mask lists what is set in an argument, as in $mask.args.input")
			return nil
		}
	default:
		if name == "response" {
			pathText = text
		}
	}
	var err error
	if r.Path, err = value.ParsePath(pathText); err != nil {
		l.addf(at, "%v", err)
		return nil
	}
	l.checkResponsePath(at, r.Path)
	return r
}
