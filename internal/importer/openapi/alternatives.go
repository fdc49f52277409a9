package openapi

import (
	"maps"
	"path"
	"slices"

	"github.com/getkin/kin-openapi/openapi3"

	"github.com/breakwater-graphql/breakwater/internal/importer/model"
)

// alternatives converts oneOf and anyOf: to a union where a key tells objects
// apart, and otherwise to one type that has room for them all.
func (c *converter) alternatives(s *shape, key typeKey, at use) converted {
	if at.kind == model.Object {
		if t, ok := c.union(s, key, at); ok {
			return t
		}
	}
	leaves := c.leaves(s, map[*shape]bool{s: true})
	for _, kind := range []string{"object", "array", "string", "boolean", "integer", "number"} {
		other := func(leaf *shape) bool { return !leaf.is(kind) && (kind != "number" || !leaf.is("integer")) }
		if len(leaves) > 0 && !slices.ContainsFunc(leaves, other) {
			return c.plain(c.merge(s, kind, leaves), key, at)
		}
	}
	return asJSON("it may be of several types")
}

// leaves lists the alternatives, and theirs in turn. One that has both keys and
// alternatives is listed for its keys.
func (c *converter) leaves(s *shape, seen map[*shape]bool) []*shape {
	var leaves []*shape
	for _, ref := range s.alternatives {
		if inner := c.of(ref); !seen[inner] {
			if seen[inner] = true; len(inner.alternatives) == 0 || len(inner.keys) > 0 {
				leaves = append(leaves, inner)
			}
			leaves = append(leaves, c.leaves(inner, seen)...)
		}
	}
	return leaves
}

// merge returns a shape for all the values of leaves, which are of one kind.
func (c *converter) merge(s *shape, kind string, leaves []*shape) *shape {
	merged := &shape{
		types: []string{kind}, description: s.description, values: s.values, hasExtraKeys: s.hasExtraKeys,
		keys: slices.Clone(s.keys), required: slices.Clone(s.required), properties: maps.Clone(s.properties),
	}
	var items openapi3.SchemaRefs
	variants := map[string]openapi3.SchemaRefs{}
	for _, leaf := range leaves {
		items, merged.values = append(items, leaf.items), slices.Concat(merged.values, leaf.values)
		merged.hasExtraKeys = merged.hasExtraKeys || leaf.hasExtraKeys || len(leaf.keys) == 0 && len(s.keys) == 0
		for _, key := range leaf.keys {
			if !slices.Contains(merged.keys, key) {
				merged.keys = append(merged.keys, key)
			}
			variants[key] = append(variants[key], c.property(leaf, key))
		}
	}
	for key, refs := range variants {
		if own := c.property(s, key); own != nil {
			refs = append(refs, own)
		}
		merged.properties[key] = openapi3.SchemaRefs{c.either(refs)}
	}
	for _, key := range leaves[0].required {
		if !slices.ContainsFunc(leaves, func(leaf *shape) bool { return !slices.Contains(leaf.required, key) }) {
			merged.required = append(merged.required, key)
		}
	}
	if merged.items = c.either(items); slices.Contains(items, nil) {
		merged.items = s.items
	}
	if slices.ContainsFunc(leaves, func(leaf *shape) bool { return len(leaf.values) == 0 }) {
		merged.values = s.values
	}
	if !slices.ContainsFunc(leaves, func(leaf *shape) bool { return !fitsInt(leaf) }) {
		merged.format = "int32"
	}
	return merged
}

func (c *converter) union(s *shape, key typeKey, at use) (converted, bool) {
	tag, values := c.tags(s)
	if values == nil || at.depth == maxDepth {
		return converted{}, false
	}
	t := &model.Type{Kind: model.Union, Names: []string{at.name}, Anonymous: at.anonymous, Description: s.description}
	c.types[key] = converted{ref: model.Ref{Named: t}}
	for i, ref := range s.alternatives {
		quoted := make([]string, len(values[i]))
		for j, v := range values[i] {
			quoted[j] = model.Quote(v)
		}
		when := &model.Directive{Name: "when", Arguments: []model.Entry{
			{Name: "path", Value: model.Quote(tag)}, {Name: "equals", Value: model.ListValue(quoted...)},
		}}
		member := c.convert(ref, at.inside(values[i][0])).ref.Named
		if member.When != nil && member.When.String() != when.String() {
			// A type has one rule, so this union needs a type of its own.
			member = &model.Type{Kind: model.Object, Names: []string{at.inside(values[i][0]).name}, Anonymous: true}
			own := c.of(unwrap(ref))
			member.Fields = c.outputFields(own, c.keysFor(own, model.Object), at.inside(values[i][0]))
		}
		member.When, t.Members = when, append(t.Members, member)
	}
	return c.types[key], true
}

// tags finds the key that tells the alternatives apart, and its values for each.
// It returns none unless each can be an object type that has all its keys.
func (c *converter) tags(s *shape) (string, [][]string) {
	for _, ref := range s.alternatives {
		member := c.of(unwrap(ref))
		lacks := func(key string) bool { return member.properties[key] == nil }
		if !member.is("object") || len(member.alternatives) > 0 || len(c.keysFor(member, model.Object)) == 0 || slices.ContainsFunc(s.keys, lacks) {
			return "", nil
		}
	}
	candidates := c.of(s.alternatives[0]).required
	if s.discriminator != nil {
		candidates = []string{s.discriminator.PropertyName}
	}
	for _, tag := range candidates {
		var values [][]string
		for _, ref := range s.alternatives {
			if own := c.tagValues(s.discriminator, tag, ref); len(own) > 0 {
				values = append(values, own)
			}
		}
		all := slices.Sorted(slices.Values(slices.Concat(values...)))
		if len(values) == len(s.alternatives) && len(all) == len(slices.Compact(all)) && !notAStep.MatchString(tag) {
			return tag, values
		}
	}
	return "", nil
}

func (c *converter) tagValues(discriminator *openapi3.Discriminator, tag string, ref *openapi3.SchemaRef) []string {
	member := c.of(ref)
	allowed := c.of(c.property(member, tag)).texts()
	if discriminator == nil && !slices.Contains(member.required, tag) {
		return nil
	}
	if discriminator == nil || ref.Ref == "" {
		return allowed
	}
	var mapped []string
	for _, v := range slices.Sorted(maps.Keys(discriminator.Mapping)) {
		if target := discriminator.Mapping[v].Ref; path.Base(target) == path.Base(ref.Ref) {
			mapped = append(mapped, v)
		}
	}
	switch {
	case mapped != nil:
		return mapped
	case allowed != nil:
		return allowed
	}
	return []string{path.Base(ref.Ref)}
}
