package importer

import (
	"bytes"
	"fmt"
	"maps"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// upstream is an entry for the config.
type upstream struct {
	name        string
	URL         string   `yaml:"url"`
	Protos      []string `yaml:"protos,omitempty"`
	ImportPaths []string `yaml:"import_paths,omitempty"`
	Names       string   `yaml:"names,omitempty"`
	Encoding    string   `yaml:"encoding,omitempty"`
}

// extendConfig returns the config's text with upstreams in it, and the schema file.
func (p *project) extendConfig(upstreams []upstream) (string, error) {
	text := p.configText
	add := func(key string, addition any) error {
		extended, err := addToYAML(text, key, addition)
		if err != nil {
			byHand, _ := yaml.Marshal(map[string]any{key: addition}) // Plain data always encodes.
			return fmt.Errorf("%s: %w; add this by hand, and import again:\n%s", p.configPath, err, byHand)
		}
		text = extended
		return nil
	}
	if name := filepath.Base(p.schemaPath); p.config == nil || !slices.Contains(p.config.Schema, p.schemaPath) && !p.globsFor(name) {
		if err := add("schema", []string{name}); err != nil {
			return "", err
		}
	}
	for _, u := range upstreams {
		if err := add("upstreams", map[string]upstream{u.name: u}); err != nil {
			return "", err
		}
	}
	return text, nil
}

// globsFor reports whether a pattern under schema will match a file that is yet to be written.
func (p *project) globsFor(name string) bool {
	var written struct{ Schema any }
	_ = yaml.Unmarshal([]byte(p.configText), &written) // The config has loaded.
	return slices.ContainsFunc(asList(written.Schema), func(pattern any) bool {
		matches, _ := filepath.Match(filepath.Clean(fmt.Sprint(pattern)), name) // A bad pattern matches nothing.
		return matches
	})
}

func asList(v any) []any {
	if list, ok := v.([]any); ok || v == nil {
		return list
	}
	return []any{v}
}

// addToYAML adds a list's items or a map's members to a top-level key. It only
// inserts text, so comments and layout stay, and it reads the result back to be
// sure that it means what it should.
func addToYAML(text, key string, addition any) (string, error) {
	var document, added yaml.Node
	if err := yaml.Unmarshal([]byte(text), &document); err != nil {
		return "", err
	}
	if err := added.Encode(addition); err != nil {
		return "", err
	}
	escapeDollars(&added)
	var mark string
	if rest, ok := strings.CutPrefix(text, "\uFEFF"); ok {
		mark, text = "\uFEFF", rest
	}
	extended := newLayout(text, &document).insert(key, &added)

	var want, got map[string]any
	var values any
	for _, err := range []error{yaml.Unmarshal([]byte(text), &want), added.Decode(&values)} {
		if err != nil {
			return "", err
		}
	}
	if want == nil {
		want = map[string]any{}
	}
	if members, ok := values.(map[string]any); ok {
		old, _ := want[key].(map[string]any)
		maps.Copy(members, old)
		want[key] = members
	} else {
		want[key] = append(asList(want[key]), asList(values)...)
	}
	if yaml.Unmarshal([]byte(extended), &got) != nil || !reflect.DeepEqual(got, want) {
		return "", fmt.Errorf("%s cannot be added to in the way that it is written", key)
	}
	return mark + extended, nil
}

// escapeDollars keeps the config from reading a URL or a path as a variable.
func escapeDollars(node *yaml.Node) {
	node.Value = strings.ReplaceAll(node.Value, "$", "$$")
	for _, child := range node.Content {
		escapeDollars(child)
	}
}

func encodeYAML(node *yaml.Node, indent int) string {
	var text bytes.Buffer
	encoder := yaml.NewEncoder(&text)
	encoder.SetIndent(indent)
	_ = encoder.Encode(node) // It was made by encoding.
	return text.String()
}
