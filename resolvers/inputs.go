package resolvers

import (
	"cmp"
	"strings"

	"github.com/breakwater-graphql/breakwater/errmap"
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
func (s *scope) mask(input value.Value, shape schema.InputShape) value.Value {
	return s.doc.String(strings.Join(s.appendPaths(nil, "", input, shape), ","))
}

func (s *scope) appendPaths(paths []string, prefix string, input value.Value, shape schema.InputShape) []string {
	for name, member := range input.Members() {
		field, path := shape[string(name)], prefix+string(name)
		if s.snakeCase || s.snakeMasks {
			path = prefix + field.SnakeCase
		}
		if field.Shape != nil && member.Kind() == value.Object {
			paths = s.appendPaths(paths, path+".", member, field.Shape)
		} else {
			paths = append(paths, path)
		}
	}
	return paths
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
