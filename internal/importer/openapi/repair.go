package openapi

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// parse returns the top node of a document in JSON or YAML, in its written order.
func parse(text []byte) (*yaml.Node, error) {
	if json.Valid(text) { // YAML would refuse some of JSON's escapes.
		tokens := json.NewDecoder(bytes.NewReader(text))
		tokens.UseNumber()
		return jsonNode(tokens), nil
	}
	var document yaml.Node
	if err := yaml.Unmarshal(text, &document); err != nil || len(document.Content) == 0 {
		return &document, err
	}
	return document.Content[0], nil
}

func jsonNode(valid *json.Decoder) *yaml.Node {
	token, _ := valid.Token()
	switch token := token.(type) {
	case json.Delim:
		node := &yaml.Node{Kind: yaml.SequenceNode}
		if token == '{' {
			node.Kind = yaml.MappingNode
		}
		for valid.More() {
			node.Content = append(node.Content, jsonNode(valid))
		}
		_, _ = valid.Token()
		return node
	case string:
		return &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Style: yaml.DoubleQuotedStyle, Value: token}
	default:
		text, _ := json.Marshal(token)
		return &yaml.Node{Kind: yaml.ScalarNode, Value: string(text)}
	}
}

// repair mends the slips that ordinary documents have and the parser refuses, in
// the value of the key owner. It reports whether there were any.
func repair(node *yaml.Node, owner string) (changed bool) {
	if node.Kind != yaml.MappingNode {
		for _, item := range node.Content {
			changed = repair(item, "") || changed
		}
		return changed
	}
	for i := len(node.Content) - 2; i >= 0; i -= 2 {
		key, v := node.Content[i].Value, node.Content[i+1]
		switch isText := slices.Contains([]string{"openapi", "swagger", "version", "title", "summary", "description"}, key); {
		case isText && v.Kind == yaml.ScalarNode && v.ShortTag() != "!!str" && v.ShortTag() != "!!null" && owner != "properties":
			v.Tag, changed = "!!str", true // version: 1.0
		case key == "items" && v.Kind == yaml.SequenceNode:
			v.Kind, v.Tag, v.Content, changed = yaml.MappingNode, "", nil, true // a tuple, in an older JSON Schema
		case owner == "paths" && strings.HasPrefix(key, "x-") && v.Kind != yaml.MappingNode:
			node.Content, changed = slices.Delete(node.Content, i, i+2), true
		case owner == "properties":
			changed = dropRequiredFlag(v) || changed
			changed = repair(v, "") || changed
		default:
			changed = repair(v, key) || changed
		}
	}
	return changed
}

// dropRequiredFlag removes `required: true` from a property, where a list belongs.
func dropRequiredFlag(property *yaml.Node) bool {
	for i := 0; property.Kind == yaml.MappingNode && i < len(property.Content); i += 2 {
		if property.Content[i].Value == "required" && property.Content[i+1].ShortTag() == "!!bool" {
			property.Content = slices.Delete(property.Content, i, i+2)
			return true
		}
	}
	return false
}
