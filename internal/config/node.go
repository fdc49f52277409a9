package config

import (
	"slices"

	"go.yaml.in/yaml/v3"
)

// entry is a key of a mapping with its value.
type entry struct{ key, value *yaml.Node }

func indexOf(entries []entry, key string) int {
	return slices.IndexFunc(entries, func(e entry) bool { return e.key.Value == key })
}

// entries returns a mapping's own entries, and then those that it merges in
// with "<<". As YAML has it, the first of each key wins.
func (d *decoder) entries(node *yaml.Node, path keyPath) []entry {
	if node.Kind != yaml.MappingNode {
		d.fault(node, path, `expected a mapping; write "key: value" lines here`)
		return nil
	}
	if entries, ok := d.mappings[node]; ok {
		return entries
	}
	if d.mappings == nil {
		d.mappings = map[*yaml.Node][]entry{}
	}
	d.mappings[node] = nil // Ends the recursion of a mapping that merges itself.

	var entries []entry
	var merged []*yaml.Node
	for pair := range slices.Chunk(node.Content, 2) {
		key, value := resolve(pair[0]), pair[1]
		switch first := indexOf(entries, key.Value); {
		case key.ShortTag() == "!!merge":
			merged = append(merged, itemsOf(resolve(value))...)
		case key.Kind != yaml.ScalarNode || key.Value == "":
			d.problems.Addf(d.position(key), "this key is not a name; write a plain word")
		case first >= 0:
			d.problems.Addf(d.position(key), "key %q is already set on line %d; keep one of the two", key.Value, entries[first].key.Line)
		default:
			entries = append(entries, entry{key, value})
		}
	}
	for _, source := range merged {
		for _, e := range d.entries(resolve(source), path) {
			if indexOf(entries, e.key.Value) < 0 {
				entries = append(entries, e)
			}
		}
	}
	d.mappings[node] = entries
	return entries
}

func itemsOf(node *yaml.Node) []*yaml.Node {
	if node.Kind == yaml.SequenceNode {
		return node.Content
	}
	return []*yaml.Node{node}
}

func resolve(node *yaml.Node) *yaml.Node {
	if node.Kind == yaml.AliasNode {
		return node.Alias
	}
	return node
}

func isNull(node *yaml.Node) bool { return node.ShortTag() == "!!null" }
