package resolvers

import (
	"cmp"
	"strings"

	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/breakwater-graphql/breakwater/errmap"
	"github.com/breakwater-graphql/breakwater/internal/protobuf"
	"github.com/breakwater-graphql/breakwater/internal/value"
	"github.com/breakwater-graphql/breakwater/schema"
)

func (s *scope) spell(name string) string {
	if s.snakeCase {
		return value.SnakeCase(name)
	}
	return name
}

// respell gives the fields of input objects their snake_case names, if those are wanted.
func (s *scope) respell(v value.Value, shape schema.InputShape) value.Value {
	switch {
	case !s.snakeCase || shape == nil || v.IsNil() || v.IsScalar():
		return v
	case v.Kind() == value.List:
		list := s.doc.List()
		for item := range v.Items() {
			list.Append(s.respell(item, shape))
		}
		return list
	}
	object := s.doc.Object()
	for name, member := range v.Members() {
		field := shape[string(name)]
		object.Set(cmp.Or(field.SnakeCase, string(name)), s.respell(member, field.Shape))
	}
	return object
}

// mask is a FieldMask in its JSON form: the paths that are set in an input
// object, nulls too, with commas between them.
func (s *scope) mask(r *schema.Reference) value.Value {
	paths := s.appendPaths(nil, "", exactlyAt(s.Args, r.Path), r.Shape, s.messages[r.Path.String()])
	return s.doc.String(strings.Join(paths, ","))
}

// appendPaths takes its spellings from message, the one that input fills, if that is known.
func (s *scope) appendPaths(paths []string, prefix string, input value.Value, shape schema.InputShape, message protoreflect.MessageDescriptor) []string {
	for key, member := range input.Members() {
		name, field := string(key), shape[string(key)]
		var inner protoreflect.MessageDescriptor
		if fd := fieldOf(message, name); fd != nil {
			name, inner = string(fd.Name()), fd.Message()
		} else if s.snakeCase || s.messages != nil {
			name = field.SnakeCase
		}
		if field.Shape != nil && member.Kind() == value.Object {
			paths = s.appendPaths(paths, prefix+name+".", member, field.Shape, inner)
		} else {
			paths = append(paths, prefix+name)
		}
	}
	return paths
}

func fieldOf(message protoreflect.MessageDescriptor, name string) protoreflect.FieldDescriptor {
	if message == nil || message.IsMapEntry() {
		return nil
	}
	return protobuf.FieldByName(message, name)
}

// checkMasks refuses an update that sets nothing. Its mask would be empty, which
// services take to mean every field.
func (r *resolver) checkMasks(s *scope) *errmap.Error {
	for _, reference := range r.references {
		if reference.Source == schema.Mask && len(s.read(reference).Text()) == 0 {
			return invalidInput(reference.Path.String(), "must set at least one field")
		}
	}
	return nil
}
