package proto

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/breakwater-graphql/breakwater/internal/importer/model"
	"github.com/breakwater-graphql/breakwater/internal/protobuf"
	"github.com/breakwater-graphql/breakwater/internal/value"
)

// converter makes one type for each message in each direction. Its methods take
// the field whose type is wanted, to leave notes on it.
type converter struct {
	types map[typeKey]*model.Type
}

type typeKey struct {
	name protoreflect.FullName
	kind model.Kind
}

func (c converter) message(md protoreflect.MessageDescriptor, kind model.Kind, user *model.Field) model.Ref {
	if protobuf.IsWellKnown(md) {
		return wellKnown(md)
	}
	key := typeKey{md.FullName(), kind}
	if t := c.types[key]; t != nil {
		return model.Ref{Named: t}
	}
	if !hasUsableField(md) {
		user.Notes = append(user.Notes, "JSON, since GraphQL has no type without fields")
		return model.JSON()
	}
	t := &model.Type{Kind: kind, Names: typeNames(md, kind), Description: comment(md)}
	c.types[key] = t
	t.Fields = c.fields(md, kind, user)
	return model.Ref{Named: t}
}

func hasUsableField(md protoreflect.MessageDescriptor) bool {
	for i := range md.Fields().Len() {
		if fieldName(md.Fields().Get(i)) != "" {
			return true
		}
	}
	return false
}

func (c converter) fields(md protoreflect.MessageDescriptor, kind model.Kind, user *model.Field) []*model.Field {
	var fields []*model.Field
	for i := range md.Fields().Len() {
		fd := md.Fields().Get(i)
		field := &model.Field{Name: fieldName(fd), Description: model.Paragraphs(comment(fd), rivals(fd)), Deprecated: isDeprecated(fd)}
		if field.Name == "" {
			user.Notes = append(user.Notes, fmt.Sprintf("%s is left out, since its type is unknown or GraphQL cannot spell it", fd.FullName()))
			continue
		}
		field.Type = c.fieldType(fd, kind, field)
		// A message may require itself, which an input type may not.
		field.Type.NonNull = kind == model.Input && fd.Cardinality() == protoreflect.Required && fd.Message() == nil
		fields = append(fields, field)
	}
	return fields
}

// fieldName returns the best spelling by which the gateway finds the field, in
// requests and replies alike, or "" if there is none.
func fieldName(fd protoreflect.FieldDescriptor) string {
	for _, name := range []string{model.Camel(string(fd.Name())), fd.JSONName(), string(fd.Name())} {
		if model.IsName(name) && protobuf.FieldByName(fd.ContainingMessage(), name) == fd {
			return name
		}
	}
	return ""
}

func rivals(fd protoreflect.FieldDescriptor) string {
	oneof := fd.ContainingOneof()
	if oneof == nil || oneof.Fields().Len() < 2 {
		return ""
	}
	return fmt.Sprintf("A case of `%s`, of which at most one is set.", oneof.Name())
}

func (c converter) fieldType(fd protoreflect.FieldDescriptor, kind model.Kind, user *model.Field) model.Ref {
	var t model.Ref
	switch {
	case fd.IsMap():
		user.Notes = append(user.Notes, "JSON, since GraphQL has no maps")
		return model.JSON()
	case fd.Message() != nil:
		t = c.message(fd.Message(), kind, user)
	case fd.Enum() != nil:
		t = c.enum(fd.Enum(), user)
	default:
		t = scalar(fd.Kind())
	}
	if !fd.IsList() {
		return t
	}
	// A NaN, or an enum's value that is newer than the schema, then nulls only its own item.
	mayMisfit := kind == model.Object && (t.Is(model.Float()) || t.Named.Kind == model.Enum)
	t.NonNull = !mayMisfit && !t.Is(model.JSON())
	return model.ListOf(t)
}

func scalar(kind protoreflect.Kind) model.Ref {
	switch kind {
	case protoreflect.BoolKind:
		return model.Boolean()
	case protoreflect.StringKind:
		return model.String()
	case protoreflect.BytesKind:
		return model.Custom("Base64", "Bytes, as a string in base64.")
	case protoreflect.FloatKind, protoreflect.DoubleKind:
		return model.Float()
	case protoreflect.Int32Kind, protoreflect.Sint32Kind, protoreflect.Sfixed32Kind:
		return model.Int()
	case protoreflect.Uint32Kind, protoreflect.Fixed32Kind:
		return model.BigInt()
	default:
		return model.Custom("Int64", "A 64-bit integer, signed or not, as a string of digits. An input may also be a number.")
	}
}

func wellKnown(md protoreflect.MessageDescriptor) model.Ref {
	switch md.Name() {
	case "Timestamp":
		return model.Custom("Timestamp", "A time in RFC 3339, such as 2030-01-31T12:00:00Z.")
	case "Duration":
		return model.Custom("Duration", "A length of time in seconds, such as 1.5s.")
	case "FieldMask":
		return model.Custom("FieldMask", "Paths of fields with commas between them, such as name,address.city.")
	case "Any", "Struct", "ListValue", "Value":
		return model.JSON()
	}
	return scalar(md.Fields().Get(0).Kind())
}

func (c converter) enum(ed protoreflect.EnumDescriptor, user *model.Field) model.Ref {
	if ed.FullName() == "google.protobuf.NullValue" {
		return model.JSON()
	}
	key := typeKey{ed.FullName(), model.Enum}
	if t := c.types[key]; t != nil {
		return model.Ref{Named: t}
	}
	names := valueNames(ed)
	if slices.ContainsFunc(names, func(name string) bool { return !model.IsEnumValue(name) }) {
		user.Notes = append(user.Notes, "a String, since GraphQL forbids the name of one of its enum's values")
		user.Description = model.Paragraphs(user.Description, "One of: "+strings.Join(names, ", ")+".")
		return model.String()
	}
	t := &model.Type{Kind: model.Enum, Names: typeNames(ed, model.Enum), Description: comment(ed)}
	for i, name := range names {
		vd := ed.Values().Get(i)
		t.Fields = append(t.Fields, &model.Field{Name: name, Description: comment(vd), Deprecated: isDeprecated(vd)})
	}
	c.types[key] = t
	return model.Ref{Named: t}
}

// valueNames drops the type's name from the front of the values, if that leaves
// each with a name that can be mistaken for no other.
func valueNames(ed protoreflect.EnumDescriptor) []string {
	prefix := strings.ToUpper(value.SnakeCase(string(ed.Name()))) + "_"
	var full, short []string
	for i := range ed.Values().Len() {
		name := string(ed.Values().Get(i).Name())
		full = append(full, name)
		if rest, ok := strings.CutPrefix(name, prefix); ok && model.IsEnumValue(rest) && !strings.HasPrefix(rest, prefix) {
			short = append(short, rest)
		}
	}
	if len(short) == len(full) {
		return short
	}
	return full
}

var packageVersion = regexp.MustCompile(`^v\d`)

// typeNames qualifies a name by more and more of its package, at first without
// the version.
func typeNames(d protoreflect.Descriptor, kind model.Kind) []string {
	pkg, suffix := string(d.ParentFile().Package()), ""
	if kind == model.Input {
		suffix = "Input"
	}
	name := model.Pascal(strings.TrimPrefix(string(d.FullName()), pkg)) + suffix
	names, qualified := []string{name}, name
	for _, part := range slices.Backward(strings.Split(pkg, ".")) {
		if !packageVersion.MatchString(part) {
			qualified = part + " " + qualified
			names = append(names, model.Pascal(qualified))
		}
	}
	return append(names, model.Pascal(pkg+" "+name))
}
