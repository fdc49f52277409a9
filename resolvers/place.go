package resolvers

import (
	"fmt"

	"github.com/vektah/gqlparser/v2/ast"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/breakwater-graphql/breakwater/internal/problem"
	"github.com/breakwater-graphql/breakwater/internal/protobuf"
	"github.com/breakwater-graphql/breakwater/internal/value"
)

// place is what descriptors tell of a value. The zero place is one of which
// nothing is known, such as a REST reply or the inside of a Struct.
type place struct {
	// field is nil for a whole request or reply.
	field protoreflect.FieldDescriptor
	// message is nil for a scalar or an enum.
	message protoreflect.MessageDescriptor
	// A list or a map holds values that field and message describe.
	isList, isMap bool
}

func messagePlace(md protoreflect.MessageDescriptor) place {
	if protobuf.IsWellKnown(md) {
		return place{}
	}
	return place{message: md}
}

func fieldPlace(fd protoreflect.FieldDescriptor) place {
	p := place{isList: fd.IsList(), isMap: fd.IsMap()}
	if fd.IsMap() {
		fd = fd.MapValue()
	}
	if fd.Message() == nil || !protobuf.IsWellKnown(fd.Message()) {
		p.field, p.message = fd, fd.Message()
	}
	return p
}

func (p place) isUnknown() bool { return p == place{} }

// item is the place of what a list or a map holds.
func (p place) item() place { return place{field: p.field, message: p.message} }

func (p place) String() string {
	switch {
	case p.isList:
		return "a repeated field"
	case p.isMap:
		return "a map"
	case p.message != nil:
		return "message " + string(p.message.FullName())
	case p.field.Enum() != nil:
		return "enum " + string(p.field.Enum().FullName())
	}
	return "a field of type " + p.field.Kind().String()
}

// child returns the place of a member, or an error that suggests the fix.
func (p place) child(name string) (place, error) {
	switch {
	case p.isUnknown():
		return p, nil
	case p.isMap:
		return p.item(), nil
	case p.isList || p.message == nil:
		return place{}, fmt.Errorf("%s has no field %q", p, name)
	}
	fd := protobuf.FieldByName(p.message, name)
	if fd == nil {
		names := make([]string, p.message.Fields().Len())
		for i := range names {
			names[i] = p.message.Fields().Get(i).JSONName()
		}
		return place{}, fmt.Errorf("%s has no field %q; %s", p, name, problem.Suggest(name, names))
	}
	return fieldPlace(fd), nil
}

func (p place) at(path value.Path) (_ place, err error) {
	if path.InResponse() {
		return place{}, nil
	}
	for _, step := range path {
		if p.isList && step.InList() {
			p = p.item()
		} else if p, err = p.child(step.Name.String()); err != nil {
			break
		}
	}
	return p, err
}

// suits reports whether a value at p, which is not a list, can be of a type.
func (p place) suits(def *ast.Definition) bool {
	isObject := p.isMap || p.message != nil
	switch {
	case p.isUnknown(), def.Kind == ast.Scalar && !def.BuiltIn:
		return true
	case p.isList:
		return false
	case def.Kind != ast.Scalar && def.Kind != ast.Enum:
		return isObject
	case isObject:
		return false
	case def.Kind == ast.Enum:
		return p.field.Kind() == protoreflect.EnumKind || p.field.Kind() == protoreflect.StringKind
	}
	return (def.Name == "Boolean") == (p.field.Kind() == protoreflect.BoolKind)
}

// visit is a type met at a place. Remembering them ends a walk of recursive types.
type visit struct {
	def *ast.Definition
	at  place
}
