package openapi

import (
	"cmp"
	"fmt"
	"math"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/getkin/kin-openapi/openapi3"

	"github.com/breakwater-graphql/breakwater/internal/importer/model"
	"github.com/breakwater-graphql/breakwater/internal/value"
)

// converter makes one type for each schema in each direction.
type converter struct {
	shapes
	names *requestNames
	types map[typeKey]converted
	// open has the input types whose fields are being made.
	open map[*model.Type]bool
}

type typeKey struct {
	schema identity
	kind   model.Kind
}

// converted is a type, and what each field of that type should say about it.
type converted struct {
	ref         model.Ref
	notes       []string
	description string
}

func asJSON(reason string) converted {
	return converted{ref: model.JSON(), notes: []string{"JSON, since " + reason}}
}

// use is a place where a schema is met.
type use struct {
	// name is for the type, if the schema has none of its own.
	name      string
	anonymous bool
	// kind is Object or Input.
	kind model.Kind
	// depth counts the schemas since the last one that had a name.
	depth int
	// lists are the arrays that lie directly around this place.
	lists []typeKey
}

func (u use) inside(key string) use {
	return use{name: u.name + strings.TrimPrefix(model.Pascal(key), "_"), anonymous: true, kind: u.kind, depth: u.depth + 1}
}

// maxDepth ends a recursion through merged schemas, which may differ at each turn.
const maxDepth = 24

// field returns a nullable field, with no name yet.
func (c *converter) field(ref *openapi3.SchemaRef, at use) *model.Field {
	t, s := c.convert(ref, at), c.of(ref)
	field := &model.Field{Type: t.ref, Notes: slices.Clone(t.notes), Deprecated: s.deprecated}
	if field.Description = t.description; s.description != t.ref.Base().Description {
		field.Description = model.Paragraphs(s.description, t.description)
	}
	return field
}

func (c *converter) convert(ref *openapi3.SchemaRef, at use) converted {
	if ref = unwrap(ref); ref == nil || ref.Value == nil {
		return converted{ref: model.JSON()}
	}
	if ref.Ref != "" {
		at = use{name: schemaName(ref.Ref), kind: at.kind, lists: at.lists}
	}
	s, key := c.of(ref), typeKey{c.identify(ref), at.kind}
	if s.is("string") {
		key.kind = model.Enum // which serves both directions
	}
	if t, known := c.types[key]; known {
		return t
	}
	if slices.Contains(at.lists, key) || at.depth > maxDepth {
		return asJSON("its schema nests without end")
	}
	if len(s.alternatives) > 0 {
		c.types[key] = c.alternatives(s, key, at)
	} else {
		c.types[key] = c.plain(s, key, at)
	}
	return c.types[key]
}

// schemaName names a schema after the last step of a reference to it.
func schemaName(reference string) string {
	file, pointer, _ := strings.Cut(reference, "#")
	return model.Pascal(path.Base(cmp.Or(pointer, strings.TrimSuffix(file, path.Ext(file)))))
}

func (c *converter) plain(s *shape, key typeKey, at use) converted {
	switch {
	case s.is("object"):
		return c.object(s, key, at)
	case s.is("array"):
		at.anonymous, at.depth, at.lists = true, at.depth+1, append(slices.Clip(at.lists), key)
		t := c.convert(s.items, at)
		t.ref.NonNull = at.kind == model.Input && !c.of(s.items).nullable && !t.ref.Is(model.JSON())
		t.ref = model.ListOf(t.ref)
		return t
	case s.is("string"):
		return text(s, at)
	case s.is("boolean"):
		return converted{ref: model.Boolean()}
	case s.is("number"):
		return converted{ref: model.Float()}
	case s.is("integer") && fitsInt(s):
		return converted{ref: model.Int()}
	case s.is("integer"):
		return converted{ref: model.BigInt()}
	case len(s.types) > 1:
		return asJSON("it may be of several types")
	}
	return converted{ref: model.JSON()}
}

// fitsInt trusts only the document: ids and times in milliseconds are often a bare integer.
func fitsInt(s *shape) bool {
	return slices.Contains([]string{"int8", "int16", "int32", "uint8", "uint16"}, s.format) ||
		s.maximum != nil && *s.maximum <= math.MaxInt32 && (s.minimum == nil || *s.minimum >= math.MinInt32)
}

func text(s *shape, at use) converted {
	values := s.texts()
	listed := converted{ref: model.String(), description: "One of: `" + strings.Join(values, "`, `") + "`."}
	switch {
	case len(values) == 0:
		return converted{ref: model.String()}
	case len(values) == 1:
		return listed
	case slices.ContainsFunc(values, func(v string) bool { return !model.IsEnumValue(v) }):
		listed.notes = []string{"a String, since GraphQL forbids the name of one of its enum's values"}
		return listed
	}
	t := &model.Type{Kind: model.Enum, Names: []string{at.name}, Anonymous: at.anonymous}
	if !at.anonymous {
		t.Description = s.description
	}
	for _, v := range values {
		t.Fields = append(t.Fields, &model.Field{Name: v})
	}
	return converted{ref: model.Ref{Named: t}}
}

func (c *converter) object(s *shape, key typeKey, at use) converted {
	keys := c.keysFor(s, at.kind)
	t := &model.Type{Kind: at.kind, Names: []string{at.name}, Anonymous: at.anonymous}
	if !at.anonymous {
		t.Description = s.description
	}
	result := converted{ref: model.Ref{Named: t}}
	switch {
	case len(keys) == 0 && s.hasExtraKeys:
		return asJSON("GraphQL has no maps")
	case len(keys) == 0:
		return asJSON("GraphQL has no type without fields")
	case at.kind == model.Object:
		c.types[key] = result
		t.Fields = c.outputFields(s, keys, at)
		return result
	case s.discriminator != nil:
		return asJSON("GraphQL has no input with subtypes")
	case s.hasExtraKeys:
		result.notes = []string{"only the keys that its schema names can be sent"}
	}
	if i := slices.IndexFunc(keys, func(key string) bool { return c.names.field(key) == "" }); i >= 0 {
		return asJSON(fmt.Sprintf("an input cannot have the key %q", keys[i]))
	}
	if !strings.HasSuffix(at.name, "Input") {
		t.Names, t.Anonymous = []string{at.name + "Input"}, true
	} else {
		t.Names = append(t.Names, at.name+"Data") // The same schema may be a reply.
	}
	c.types[key], c.open[t] = result, true
	defer delete(c.open, t)
	for _, key := range keys {
		field := c.inputField(s, key, at)
		field.Name = c.names.field(key)
		t.Fields = append(t.Fields, field)
	}
	return result
}

func (c *converter) keysFor(s *shape, kind model.Kind) []string {
	return slices.DeleteFunc(slices.Clone(s.keys), func(key string) bool {
		property := c.of(c.property(s, key))
		return kind == model.Input && property.readOnly || kind == model.Object && property.writeOnly
	})
}

func (c *converter) inputField(s *shape, key string, at use) *model.Field {
	ref := c.property(s, key)
	field := c.field(ref, at.inside(key))
	// An input type may not require itself, however indirectly.
	field.Type.NonNull = slices.Contains(s.required, key) && !c.of(ref).nullable && !c.open[field.Type.Named]
	return field
}

// notAStep matches the keys that a path has no way to name.
var notAStep = regexp.MustCompile(`^$|[.\[\]{}]|^\$(args|parent|keys|headers|cookies|carry|page|mask|response)([^A-Za-z]|$)`)

func (c *converter) outputFields(s *shape, keys []string, at use) []*model.Field {
	var fields []*model.Field
	var beyond []string
	taken, byKey := model.Scope{}, map[string]*model.Field{}
	for _, key := range keys {
		taken[key] = true
	}
	for _, key := range keys {
		if notAStep.MatchString(key) {
			beyond = append(beyond, fmt.Sprintf("holds %q, which a path cannot name", key))
			continue
		}
		field := c.field(c.property(s, key), at.inside(key))
		if field.Name = model.Camel(key); taken[field.Name] && model.IsName(key) {
			field.Name = key
		} else {
			field.Name = taken.Claim(field.Name)
		}
		// The gateway tries a field's spellings in order, so none before key may be in use.
		spellings := value.Spellings(field.Name)
		if i := slices.IndexFunc(spellings, func(name string) bool { return s.properties[name] != nil }); i < 0 || spellings[i] != key {
			field.Directive = model.From(key)
		}
		fields, byKey[key] = append(fields, field), field
	}
	isOwnName := func(key string) bool {
		return byKey[key] != nil && byKey[key].Name == key && byKey[key].Directive == nil
	}
	for key, field := range byKey {
		for _, other := range value.Spellings(key)[1:] {
			if s.properties[other] != nil && (!isOwnName(key) || !isOwnName(other)) {
				field.Notes = append(field.Notes, fmt.Sprintf("reads %q from a reply that lacks %q, since the gateway takes them for one name", other, key))
			}
		}
	}
	if s.hasExtraKeys {
		beyond = append(beyond, "holds the keys that the schema allows and does not name")
	}
	if s.discriminator != nil {
		beyond = append(beyond, "holds the keys of subtypes")
	}
	if beyond != nil {
		fields = append(fields, &model.Field{
			Name: taken.Claim("json"), Description: "The whole object.", Type: model.JSON(), Directive: model.From(""), Notes: beyond,
		})
	}
	return fields
}
