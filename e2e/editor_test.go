package e2e_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"go.yaml.in/yaml/v3"

	"github.com/breakwater-graphql/breakwater/e2e/harness"
)

func fileText(t *testing.T, name string) string {
	t.Helper()
	content, err := os.ReadFile(name)
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

// configValidator checks YAML against the JSON Schema that the binary prints.
func configValidator(t *testing.T) func(config string) error {
	t.Helper()
	printed, err := jsonschema.UnmarshalJSON(strings.NewReader(wantExit(t, 0, "editor", "config")))
	compiler := jsonschema.NewCompiler()
	if err == nil {
		err = compiler.AddResource("gateway.schema.json", printed)
	}
	if err != nil {
		t.Fatal(err)
	}
	compiled := compiler.MustCompile("gateway.schema.json")
	return func(config string) error {
		if !schemaKey.MatchString(config) {
			config += "\nschema: schema.graphql\n"
		}
		var document any
		if err := yaml.Unmarshal([]byte(config), &document); err != nil {
			t.Fatalf("%v in\n%s", err, config)
		}
		return compiled.Validate(document)
	}
}

func TestExamplesAndManualFitTheJSONSchema(t *testing.T) {
	t.Parallel()
	validate := configValidator(t)
	examples, _ := filepath.Glob("../examples/*/gateway.yaml")
	pages, _ := filepath.Glob("../docs/*.md")
	if len(examples) == 0 || len(pages) == 0 {
		t.Fatal("found nothing to validate")
	}
	for _, file := range append(append(examples, pages...), "../README.md") {
		configs := []string{fileText(t, file)}
		switch {
		case filepath.Ext(file) == ".md":
			configs = codeBlocks(configs[0], "yaml")
		case strings.Contains(file, "kubernetes"):
			var configMap struct{ Data map[string]string }
			if err := yaml.Unmarshal([]byte(configs[0]), &configMap); err != nil {
				t.Fatal(err)
			}
			configs[0] = configMap.Data["gateway.yaml"]
		}
		for _, config := range configs {
			if err := validate(config); err != nil {
				t.Errorf("%s: %v", file, err)
			}
		}
	}
}

func TestJSONSchemaAgreesWithCheck(t *testing.T) {
	t.Parallel()
	validate := configValidator(t)
	upstream := func(keys string) string { return `upstreams: {u: {url: "http://127.0.0.1:1", ` + keys + `}}` }
	for config, valid := range map[string]bool{
		`limits: {depth: "${D:-5}", body_size: "${S:-1}MiB", request_timeout: "${T:-1s}"}`: true,
		`policy: {timeout: 1m1.5s, breaker: {enabled: "${B:-true}"}, hedge: null}`:         true,
		`shutdown: {drain_delay: 0}`:                                   true,
		`limits: {body_size: 1024, reply_size: 1.5 mb}`:                true,
		"x-quick: &quick {timeout: 1s}\npolicy: {<<: *quick}":          true,
		upstream(`names: "${N:-snake_case}", headers: {forward: x-a}`): true,
		upstream(`headers: {set: {x-version: 2}}`):                     true,
		`limits: {dept: 5}`:                                            false,
		`limits: {depth: 0}`:                                           false,
		`limits: {depth: deep}`:                                        false,
		`limits: {body_size: 3XB}`:                                     false,
		`policy: {timeout: 3}`:                                         false,
		`policy: {retry: {budget: -1}}`:                                false,
		`upstreams: {u: {names: snake_case}}`:                          false,
		upstream(`names: kebab`):                                       false,
		upstream(`errors: {rules: [{status: 400, category: GONE}]}`):   false,
	} {
		project := harness.Project{Config: config, Schema: `type Query { a: ID @rest(upstream: "u", path: "/") }`}
		if !strings.Contains(config, "upstreams") {
			project.Config += "\n" + upstream("")
		}
		wantEqual(t, "the JSON Schema on "+config, validate(project.Config) == nil, valid)
		wantEqual(t, "check on "+config, harness.Run(t, "check", "-c", project.Write(t)).ExitCode == 0, valid)
	}
}

func TestEditorFilesAreThoseOfTheRepository(t *testing.T) {
	t.Parallel()
	wantEqual(t, "the directives", wantExit(t, 0, "editor", "directives"), fileText(t, "../schema/directives.graphql"))
	wantContains(t, wantExit(t, 0, "editor", "config"), `"default": "3s"`, `"default": "16MiB"`, `"description": "The time for one attempt."`)
	wantContains(t, wantExit(t, 1, "editor", "confg"), "confg")
}
