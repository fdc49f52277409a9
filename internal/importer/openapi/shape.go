package openapi

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"

	"github.com/getkin/kin-openapi/openapi3"
)

// shape is a schema with all that it includes by allOf folded in.
type shape struct {
	// types are JSON's, less null.
	types                           []string
	format, description             string
	values                          []any
	minimum, maximum                *float64
	items                           *openapi3.SchemaRef
	keys, required                  []string
	properties                      map[string]openapi3.SchemaRefs
	alternatives                    openapi3.SchemaRefs
	discriminator                   *openapi3.Discriminator
	nullable, hasExtraKeys          bool
	readOnly, writeOnly, deprecated bool
}

func (s *shape) is(kind string) bool {
	if len(s.types) > 0 {
		return len(s.types) == 1 && s.types[0] == kind
	}
	switch kind {
	case "object":
		return len(s.keys) > 0 || s.hasExtraKeys
	case "array":
		return s.items != nil
	case "string":
		return len(s.texts()) > 0
	}
	return false
}

// texts returns the values that the schema allows, if they are all strings.
func (s *shape) texts() []string {
	var texts []string
	for _, v := range s.values {
		text, ok := v.(string)
		if !ok && v != nil {
			return nil
		}
		if ok && !slices.Contains(texts, text) {
			texts = append(texts, text)
		}
	}
	return texts
}

// shapes folds schemas, and remembers those that it had to make up.
type shapes struct {
	folded   map[*openapi3.Schema]*shape
	combined map[string]*openapi3.SchemaRef
	targets  map[string]identity
}

// of takes nil for a schema that allows anything.
func (all shapes) of(ref *openapi3.SchemaRef) *shape {
	if ref == nil || ref.Value == nil {
		return &shape{}
	}
	if all.folded[ref.Value] == nil {
		s := &shape{properties: map[string]openapi3.SchemaRefs{}}
		s.fold(ref.Value, map[*openapi3.Schema]bool{})
		s.discriminator = ref.Value.Discriminator // A subtype does not inherit it.
		all.folded[ref.Value] = s
	}
	return all.folded[ref.Value]
}

func (s *shape) fold(schema *openapi3.Schema, seen map[*openapi3.Schema]bool) {
	if schema == nil || seen[schema] {
		return
	}
	seen[schema] = true
	for _, part := range schema.AllOf {
		s.fold(part.Value, seen)
	}
	if types := slices.DeleteFunc(slices.Clone(schema.Type.Slice()), func(t string) bool { return t == "null" }); len(types) > 0 {
		s.types = types
	}
	if schema.Const != nil {
		s.values = []any{schema.Const}
	} else if len(schema.Enum) > 0 {
		s.values = schema.Enum
	}
	s.format, s.description = cmp.Or(schema.Format, s.format), cmp.Or(schema.Description, s.description)
	s.minimum, s.maximum, s.items = cmp.Or(schema.Min, s.minimum), cmp.Or(schema.Max, s.maximum), cmp.Or(schema.Items, s.items)
	s.nullable = s.nullable || schema.Nullable || schema.Type.Includes("null")
	s.readOnly, s.writeOnly, s.deprecated = s.readOnly || schema.ReadOnly, s.writeOnly || schema.WriteOnly, s.deprecated || schema.Deprecated
	extra := schema.AdditionalProperties
	s.hasExtraKeys = s.hasExtraKeys || extra.Schema != nil || extra.Has != nil && *extra.Has || len(schema.PatternProperties) > 0
	s.required = append(s.required, schema.Required...)
	for _, key := range inWrittenOrder(schema.Properties, propertyOrigin) {
		if s.properties[key] == nil {
			s.keys = append(s.keys, key)
		}
		s.properties[key] = append(s.properties[key], schema.Properties[key])
	}

	alternatives := slices.Concat(schema.OneOf, schema.AnyOf)
	if slices.ContainsFunc(alternatives, func(a *openapi3.SchemaRef) bool { return seen[a.Value] }) && len(seen) > 1 {
		return // This is a base type that lists the subtype being folded.
	}
	if len(schema.Properties) == 0 && len(s.alternatives) == 0 && len(significant(alternatives)) == 1 {
		s.fold(significant(alternatives)[0].Value, seen)
		s.description = cmp.Or(schema.Description, s.description)
	} else {
		s.alternatives = append(s.alternatives, significant(alternatives)...)
	}
	s.nullable = s.nullable || slices.ContainsFunc(alternatives, func(a *openapi3.SchemaRef) bool { return a.Value != nil && a.Value.Type.Is("null") })
}

func propertyOrigin(ref *openapi3.SchemaRef) *openapi3.Origin {
	switch {
	case ref == nil:
		return nil
	case ref.Origin == nil && ref.Ref == "" && ref.Value != nil:
		return ref.Value.Origin
	}
	return ref.Origin
}

// significant drops schemas that are null, and those that only annotate or constrain.
func significant(refs openapi3.SchemaRefs) openapi3.SchemaRefs {
	return slices.DeleteFunc(slices.Clone(refs), func(ref *openapi3.SchemaRef) bool {
		if ref == nil || ref.Value == nil {
			return true
		}
		s := ref.Value
		return s.Type.Is("null") || len(s.Type.Slice()) == 0 && !addsStructure(s) && len(s.AllOf)+len(s.OneOf)+len(s.AnyOf) == 0
	})
}

func addsStructure(s *openapi3.Schema) bool {
	return len(s.Properties)+len(s.Enum) > 0 || s.Items != nil || s.Const != nil || s.AdditionalProperties.Schema != nil
}

// unwrap looks through a schema that only annotates one other, or lets it be null.
func unwrap(ref *openapi3.SchemaRef) *openapi3.SchemaRef {
	for seen := []*openapi3.Schema{}; ref != nil && ref.Value != nil && !slices.Contains(seen, ref.Value); {
		s := ref.Value
		inner := significant(slices.Concat(s.AllOf, s.OneOf, s.AnyOf))
		if len(inner) != 1 || addsStructure(s) || ref.Ref != "" && inner[0].Ref == "" {
			break
		}
		seen, ref = append(seen, s), inner[0]
	}
	return ref
}

// property returns the one schema for all that a shape says of a key.
func (all shapes) property(s *shape, key string) *openapi3.SchemaRef {
	return all.combine("allOf", s.properties[key], func(parts openapi3.SchemaRefs) *openapi3.Schema { return &openapi3.Schema{AllOf: parts} })
}

// either returns a schema for the values of any of refs.
func (all shapes) either(refs openapi3.SchemaRefs) *openapi3.SchemaRef {
	return all.combine("anyOf", refs, func(parts openapi3.SchemaRefs) *openapi3.Schema { return &openapi3.Schema{AnyOf: parts} })
}

// combine gives the same schema for the same parts, so that recursion ends.
func (all shapes) combine(keyword string, refs openapi3.SchemaRefs, join func(openapi3.SchemaRefs) *openapi3.Schema) *openapi3.SchemaRef {
	var parts openapi3.SchemaRefs
	key := keyword
	for _, ref := range refs {
		if ref != nil && !slices.ContainsFunc(parts, func(part *openapi3.SchemaRef) bool { return all.identify(part) == all.identify(ref) }) {
			parts, key = append(parts, ref), key+fmt.Sprint(all.identify(ref))
		}
	}
	switch len(parts) {
	case 0:
		return nil
	case 1:
		return parts[0]
	}
	if all.combined[key] == nil {
		all.combined[key] = &openapi3.SchemaRef{Value: join(parts)}
	}
	return all.combined[key]
}

// identity tells schemas apart. A $ref with a description beside it gives a
// shallow copy of its target, so what counts is the addresses of a schema's parts.
type identity [6]uintptr

// identify goes by a reference's target where it can, since the parser reads a
// schema in another file anew for each reference to it.
func (all shapes) identify(ref *openapi3.SchemaRef) identity {
	target := ref.RefPath()
	if ref.Ref == "" || ref.Value == nil || target == nil || target.Path == "" {
		return addresses(ref.Value)
	}
	key := fmt.Sprint(target, len(ref.Value.Properties)) // Properties may stand beside a $ref.
	if _, known := all.targets[key]; !known {
		all.targets[key] = addresses(ref.Value)
	}
	return all.targets[key]
}

func addresses(s *openapi3.Schema) (id identity) {
	if s != nil {
		for i, part := range []any{s.Properties, s.Enum, s.AllOf, s.OneOf, s.AnyOf} {
			if v := reflect.ValueOf(part); v.Len() > 0 {
				id[i] = v.Pointer()
			}
		}
	}
	if id == (identity{}) {
		id[len(id)-1] = reflect.ValueOf(s).Pointer()
	}
	return id
}
