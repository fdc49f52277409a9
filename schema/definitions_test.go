package schema

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/vektah/gqlparser/v2"
	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/validator"

	"github.com/breakwater-graphql/breakwater/errmap"
)

func definitionsSource() *ast.Source {
	return &ast.Source{Name: "directives.graphql", Input: Definitions()}
}

func TestDefinitionsHaveWhatTheLoaderAccepts(t *testing.T) {
	s := gqlparser.MustLoadSchema(definitionsSource())
	got := map[string][]string{}
	for name, d := range s.Directives {
		if !d.Position.Src.BuiltIn {
			for _, argument := range d.Arguments {
				got["@"+name] = append(got["@"+name], argument.Name)
			}
		}
	}
	for name, def := range s.Types {
		if def.BuiltIn {
			continue
		}
		short, isReserved := strings.CutPrefix(name, reservedPrefix)
		if !isReserved {
			t.Errorf("%s could collide with a user's type", name)
		}
		for _, field := range def.Fields {
			got[short] = append(got[short], field.Name)
		}
		for _, v := range def.EnumValues {
			got[short] = append(got[short], v.Name)
		}
	}

	// The loader lists an object's keys when it is given one that is like none.
	keysOf := func(batch string) []string {
		_, problems := Load(Options{}, &ast.Source{Input: fmt.Sprintf(`type Query { a: ID @rest(upstream: "u", path: "/", batch: %s) }`, batch)})
		_, choices, _ := strings.Cut(problems[0].Message, "choose from ")
		return strings.Split(choices, ", ")
	}
	want := map[string][]string{
		"Method": restMethods, "Category": errmap.CategoryNames(),
		"Batch": keysOf(`{zzzzzzzz: 1}`), "BatchErrors": keysOf(`{key: "$parent.id", errors: {zzzzzzzz: 1}}`),
	}
	for name, arguments := range directiveArguments {
		want["@"+name] = arguments
	}
	sorted := func(names []string) []string { return slices.Sorted(slices.Values(names)) }
	for _, name := range slices.Concat(slices.Collect(maps.Keys(got)), slices.Collect(maps.Keys(want))) {
		if !slices.Equal(sorted(got[name]), sorted(want[name])) {
			t.Errorf("in directives.graphql, %s has %v; the loader takes %v", name, sorted(got[name]), sorted(want[name]))
		}
	}
}

// toolingError checks the directives' values too, which the validator does only
// in a query.
func toolingError(source *ast.Source) error {
	// Tools that know Federation bring its directives, and a second definition would clash.
	federation := &ast.Source{Input: `
	directive @key(fields: String!, resolvable: Boolean) repeatable on OBJECT | INTERFACE
	directive @shareable repeatable on OBJECT | FIELD_DEFINITION`}
	s, err := gqlparser.LoadSchema(definitionsSource(), federation, source)
	if err != nil {
		return err
	}
	for _, d := range s.Directives {
		d.Locations = append(d.Locations, ast.LocationField)
	}
	var set ast.SelectionSet
	for _, def := range s.Types {
		lists := []ast.DirectiveList{def.Directives}
		for _, field := range def.Fields {
			lists = append(lists, field.Directives)
		}
		for _, d := range slices.Concat(lists...) {
			set = append(set, &ast.Field{Alias: fmt.Sprint("f", len(set)), Name: "__typename", Directives: ast.DirectiveList{d}, Position: d.Position})
		}
	}
	query := &ast.QueryDocument{Operations: ast.OperationList{{Operation: ast.Query, SelectionSet: set}}}
	if errs := validator.ValidateWithRules(s, query, nil); len(errs) > 0 {
		return errs
	}
	return nil
}

func TestExamplesValidateAgainstTheDefinitions(t *testing.T) {
	files, err := filepath.Glob("../examples/*/schema.graphql")
	if err != nil || len(files) == 0 {
		t.Fatalf("found no examples: %v", err)
	}
	for _, file := range files {
		text, err := os.ReadFile(file)
		if err == nil {
			err = toolingError(&ast.Source{Name: file, Input: string(text)})
		}
		if err != nil {
			t.Error(err)
		}
	}
	for _, wrong := range []string{`selct: "a"`, `method: FETCH`, `nullOn: [GONE]`, `batch: {key: "$args.id", max: "3"}`} {
		if toolingError(&ast.Source{Input: `type Query { a: ID @rest(upstream: "u", path: "/", ` + wrong + `) }`}) == nil {
			t.Errorf("%s passed", wrong)
		}
	}
}

func TestDefinitionsAmongTheSchemaChangeNothing(t *testing.T) {
	own := &ast.Source{Input: `type Query { a: Batch @rest(upstream: "u", path: "/") } type Batch { id: ID }`}
	alone, _ := Load(Options{}, own)
	if both, problems := Load(Options{}, definitionsSource(), own); problems != nil || both.SDL() != alone.SDL() {
		t.Errorf("the schema has changed; problems: %v", problems)
	}
	if _, problems := Load(Options{}, &ast.Source{Input: Definitions() + own.Input}); !strings.Contains(problems.Error(), "a file of their own") {
		t.Errorf("got %v", problems)
	}
}
