package schema_test

import (
	"encoding/json"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/vektah/gqlparser/v2"
	"github.com/vektah/gqlparser/v2/ast"

	"github.com/breakwater-graphql/breakwater/schema"
)

func quoted(text string) string {
	literal, _ := json.Marshal(text) // A string always encodes.
	return string(literal)
}

// FuzzTemplate wants any text to stay itself once its dollar signs are doubled,
// and a template that loads to be the one that was written.
func FuzzTemplate(f *testing.F) {
	for _, seed := range []string{"", "$args.id", "a{$args.id}b{+$args.id}", "{$$args.id}", "{+$$}", "{$", "{$}", "$$5 or $5", "{{$headers.x}}", "$mask.args.in", "$args.in.l.-1"} {
		f.Add(seed)
	}
	load := func(text string) schema.Template {
		s, problems := schema.Load(schema.Options{}, &ast.Source{Input: `input In { l: [Int] }
			type Query { a(id: ID, in: In): Int @rest(upstream: "u", method: POST, path: "/", body: ` + quoted(text) + ") }"})
		if problems != nil {
			return nil
		}
		return s.Bindings[0].REST.Body
	}
	f.Fuzz(func(t *testing.T, text string) {
		if !utf8.ValidString(text) {
			return
		}
		escaped := strings.ReplaceAll(text, "$", "$$")
		if literal, ok := load(escaped).(schema.Literal); !ok || string(literal.Value.Text()) != text {
			t.Fatalf("%q is not the text %q", escaped, text)
		}
		if template := load(text); template != nil {
			if got := written(template); strings.Trim(bare(got), ".") != strings.Trim(bare(text), ".") {
				t.Fatalf("%q was read as %q", text, got)
			}
		}
	})
}

// bare drops what a template may spell in two ways.
func bare(text string) string {
	return strings.ToLower(strings.ReplaceAll(strings.ReplaceAll(text, "$", ""), ".}", "}"))
}

func written(template schema.Template) (text string) {
	switch template := template.(type) {
	case schema.Literal:
		return string(template.Value.Text())
	case *schema.Reference:
		return template.String()
	case schema.Text:
		for _, part := range template {
			switch text += part.Literal; {
			case part.KeepSlashes:
				text += "{+" + part.Reference.String() + "}"
			case part.Reference != nil:
				text += "{" + part.Reference.String() + "}"
			}
		}
	}
	return text
}

// FuzzKeyFields wants a key that loads to be one selection, which a router could send.
func FuzzKeyFields(f *testing.F) {
	for _, seed := range []string{
		"id", "id owner { id }", "owner { id } owner { name }", "... on T { id }", "id # note", "", "id } { name", "id } fragment F on T { name",
		"... on Nothing { id }", "... on Owner { id }", "__typename", "...F",
	} {
		f.Add(seed)
	}
	const types = " { id: ID  name: String  owner: Owner } type Owner { id: ID  name: String }"
	plain := gqlparser.MustLoadSchema(&ast.Source{Input: "schema { query: T } type T" + types})
	f.Fuzz(func(t *testing.T, fields string) {
		s, problems := schema.Load(schema.Options{Subgraph: true}, &ast.Source{
			Input: "type T @key(fields: " + quoted(fields) + `) @rest(upstream: "u", path: "/{$parent.id}")` + types,
		})
		if problems != nil || strings.ContainsAny(fields, "(@:") { // Arguments, directives and aliases are for a router to judge.
			return
		}
		if doc, err := gqlparser.LoadQueryWithRules(plain, "{"+fields+"\n}", nil); err != nil || len(doc.Operations) != 1 || len(s.Subgraph.Keys) != 1 {
			t.Fatalf("%q was taken as a key: %v", fields, err)
		}
	})
}

// FuzzLoad wants what a loaded schema publishes to be a schema.
func FuzzLoad(f *testing.F) {
	f.Add(`type Query { a(id: ID!, in: In = {n: [1]}): [T!] @rest(upstream: "u", path: "/a/{$args.id}", query: {n: "$args.in.n"}, select: "a.0", nullOn: NOT_FOUND) }
		"""A "T" \""" """ type T { id: ID @from(path: "a.b") b: T @grpc(upstream: "g", method: "a.B/C", request: {ids: "$keys"}, batch: {key: "$parent.id", itemKey: "id"}) }
		input In { n: [Int] }`, false)
	f.Add(`type Query { u(id: ID): U @graphql(upstream: "u", args: {id: "$args.id"}, types: {id: "[ID]"}) } union U = T
		type T @key(fields: "id") @rest(upstream: "u", path: "/{$parent.id}") @remote(name: "R") { id: ID  e: E @deprecated } enum E { A }
		type Mutation { p(k: ID): Boolean @publish(upstream: "k", topic: "t", key: "$args.k", value: {k: "$args.k"}) }
		type Subscription { c(id: ID): T @consume(upstream: "k", topic: "t", filter: {id: "$args.id"}) }`, true)
	f.Fuzz(func(t *testing.T, sdl string, subgraph bool) {
		s, problems := schema.Load(schema.Options{Subgraph: subgraph}, &ast.Source{Input: sdl})
		if problems != nil || subgraph || !utf8.ValidString(sdl) { // A subgraph leaves federation's definitions out.
			return
		}
		if _, err := gqlparser.LoadSchema(&ast.Source{Input: s.SDL()}); err != nil {
			t.Fatalf("%s\nis published as\n%s\n%v", sdl, s.SDL(), err)
		}
	})
}
