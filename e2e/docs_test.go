package e2e_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/vektah/gqlparser/v2/ast"

	"github.com/breakwater-graphql/breakwater/e2e/harness"
	"github.com/breakwater-graphql/breakwater/internal/config"
	"github.com/breakwater-graphql/breakwater/internal/problem"
	"github.com/breakwater-graphql/breakwater/schema"
)

var (
	fencedBlock = regexp.MustCompile("(?ms)^ *```(\\w*)[^\n]*\n(.*?)^ *```")
	schemaKey   = regexp.MustCompile(`(?m)^schema:`)
)

func TestManualExamplesLoad(t *testing.T) {
	t.Parallel()
	pages, err := filepath.Glob("../docs/*.md")
	if err != nil || len(pages) == 0 {
		t.Fatalf("found no pages: %v", err)
	}
	var configs, schemas int
	for _, page := range append(pages, "../README.md") {
		text, err := os.ReadFile(page)
		if err != nil {
			t.Fatal(err)
		}
		if problems := pageProblems(t, page, string(text)); problems != nil {
			t.Errorf("\n%v", problems)
		}
		configs += len(codeBlocks(string(text), "yaml"))
		schemas += len(codeBlocks(string(text), "graphql"))
	}
	if configs == 0 || schemas == 0 {
		t.Errorf("found %d configs and %d schemas, want some of each", configs, schemas)
	}
}

func TestManualExamplesFailAtTheirLines(t *testing.T) {
	t.Parallel()
	page := strings.ReplaceAll(`# A page
~~~yaml
limits: {dept: 3}
~~~
~~~graphql
type Query { a: ID @rest(upstream: "u", path: "/a") }
~~~
~~~graphql
extend type Query { b: ID @rest(upstream: "u", path: "/{$args.id}") }
~~~`, "~", "`")
	problems := pageProblems(t, "page.md", page)
	wantEqual(t, "problems", len(problems), 2)
	wantContains(t, problems.Error(), "page.md:3:", `"limits.dept"`, "page.md:9:", "$args.id")
}

// pageProblems loads each yaml block of a page as a config, and all its graphql
// blocks together as one schema.
func pageProblems(t *testing.T, page, text string) problem.List {
	t.Helper()
	var problems problem.List
	for _, block := range codeBlocks(text, "yaml") {
		for _, p := range exampleConfigProblems(t, block) {
			p.At.File = page
			problems = append(problems, p)
		}
	}
	var sources []*ast.Source
	for _, block := range codeBlocks(text, "graphql") {
		sources = append(sources, &ast.Source{Name: page, Input: block})
	}
	if sources != nil {
		_, found := schema.Load(schema.Options{}, sources...)
		problems = append(problems, found...)
	}
	return problems
}

// codeBlocks pads each block with blank lines, so that its line numbers are the page's.
func codeBlocks(text, language string) []string {
	var blocks []string
	for _, at := range fencedBlock.FindAllStringSubmatchIndex(text, -1) {
		if text[at[2]:at[3]] == language {
			padding := strings.Repeat("\n", strings.Count(text[:at[4]], "\n"))
			blocks = append(blocks, padding+text[at[4]:at[5]])
		}
	}
	return blocks
}

// exampleConfigProblems supplies the files and variables that the examples name.
func exampleConfigProblems(t *testing.T, block string) problem.List {
	t.Helper()
	if !schemaKey.MatchString(block) {
		block += "schema: schema.graphql\n"
	}
	authority := harness.NewAuthority(t)
	cert, key := authority.Issue(t, "gateway")
	folder := t.TempDir()
	for name, content := range map[string]string{
		"gateway.yaml":    block,
		"schema.graphql":  "",
		"tour.graphql":    "",
		"reserve.graphql": "",
		"berths.proto":    "",
		"ca.pem":          authority.PEM,
		"server.pem":      cert,
		"server-key.pem":  key,
		"client.pem":      cert,
		"client-key.pem":  key,
	} {
		if err := os.WriteFile(filepath.Join(folder, name), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	_, problems := config.Load(filepath.Join(folder, "gateway.yaml"), func(name string) (string, bool) {
		if name == "FLEET_TOKEN" {
			return "token-1", true
		}
		return "", false
	})
	return problems
}
