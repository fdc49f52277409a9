package importer

import (
	"strings"
	"testing"
)

func TestAddingToAConfigOnlyInserts(t *testing.T) {
	const entry = "  b:\n    url: http://b/$$x\n"
	for _, c := range []struct{ key, before, want string }{
		{"upstreams", "", "upstreams:\n" + entry},
		{"upstreams", "# Soon.", "# Soon.\n\nupstreams:\n" + entry},
		{"upstreams", "upstreams: # none\nadmin: :1\n", "upstreams: # none\n" + entry + "admin: :1\n"},
		{"upstreams", "upstreams:\n  a: &a {url: u}\n  # z: off\n\n# Next.\nadmin: :1\n", "upstreams:\n  a: &a {url: u}\n  # z: off\n" + entry + "\n# Next.\nadmin: :1\n"},
		{"upstreams", "\uFEFFupstreams:\r\n    a:\r\n        url: u", "\uFEFFupstreams:\r\n    a:\r\n        url: u\r\n    b:\r\n        url: http://b/$$x\r\n"},
		{"upstreams", "upstreams: {}  # none\n", "upstreams: {b: {url: 'http://b/$$x'}}  # none\n"},
		{"schema", "schema: é.graphql   # ours\n", "schema: [é.graphql, b.graphql]   # ours\n"},
		{"schema", "schema: ${DIR}/a.graphql\n", "schema: ['${DIR}/a.graphql', b.graphql]\n"},
		{"schema", "schema: [\"a\"]\n", "schema: [\"a\", b.graphql]\n"},
		{"schema", "schema: [\n  a, # first\n]\n", "schema: [\n  a, # first\nb.graphql]\n"},
		{"schema", "schema:\n- a\nadmin: :1\n", "schema:\n- a\n- b.graphql\nadmin: :1\n"},
	} {
		var addition any = []string{"b.graphql"}
		if c.key == "upstreams" {
			addition = map[string]upstream{"b": {URL: "http://b/$x"}}
		}
		if got, err := addToYAML(c.before, c.key, addition); got != c.want || err != nil {
			t.Errorf("adding to %q\ngave %q, %v\nwant %q", c.before, got, err, c.want)
		}
	}
}

func TestAConfigThatCannotBeAddedToIsLeftToItsOwner(t *testing.T) {
	for _, text := range []string{"{schema: a, admin: b}\n", "x: &x [a]\nschema: *x\n", "schema: >\n  a\n"} {
		p := project{configText: text, schemaPath: "b.graphql"}
		if got, err := p.extendConfig(nil); err == nil || !strings.Contains(err.Error(), "by hand") {
			t.Errorf("adding to %q gave %q, %v", text, got, err)
		}
	}
}
