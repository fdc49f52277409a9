package schema

import (
	"slices"
	"strings"

	"github.com/vektah/gqlparser/v2/ast"
)

// Access is one @authenticated or @requiresScopes. A client must be signed in,
// and have all the scopes of at least one of its lists.
type Access [][]string

func (l *loader) compileAccess(owner *ast.Definition, field *ast.FieldDefinition, directive string, args arguments) {
	if owner.Kind == ast.InputObject {
		l.addf(args.at, "@%s guards what is read, not inputs; put it on the field that takes %s", directive, owner.Name)
		return
	}
	access := Access{nil}
	if directive == "requiresScopes" {
		access = l.scopes(args)
	}
	var guarded any = owner
	if field != nil {
		guarded = field
	}
	l.schema.access[guarded], l.schema.NeedsIdentity = append(l.schema.access[guarded], access), args.at
}

// scopes insists on both pairs of brackets. GraphQL would read ["a", "b"] as
// either scope, where its author may well mean both.
func (l *loader) scopes(args arguments) (access Access) {
	alternatives := items(args.values["scopes"])
	if len(alternatives) == 0 || slices.ContainsFunc(alternatives, func(v *ast.Value) bool { return v.Kind != ast.ListValue || len(v.Children) == 0 }) {
		l.addf(args.position("scopes"), `scopes is a list of lists: [["a", "b"]] needs both, and [["a"], ["b"]] either`)
		return nil
	}
	for _, alternative := range alternatives {
		var all []string
		for _, scope := range items(alternative) {
			name := l.text("a scope", scope)
			if strings.Contains(name, " ") {
				l.addf(scope.Position, `no token has a scope with a space in it; write each by itself, as in [["a", "b"]]`)
			}
			all = append(all, name)
		}
		access = append(access, all)
	}
	return access
}

// Access returns all that a client needs in order to read a field of an object
// type: what is asked by the field, by its own type, and by the type that it is
// on, and likewise by their interfaces.
func (s *Schema) Access(object *ast.Definition, field *ast.FieldDefinition) []Access {
	if len(s.access) == 0 {
		return nil
	}
	all := slices.Concat(s.access[field], s.access[object], s.access[s.Public.Types[field.Type.Name()]])
	for _, name := range object.Interfaces {
		implemented := s.Public.Types[name]
		all = slices.Concat(all, s.access[implemented], s.access[implemented.Fields.ForName(field.Name)])
	}
	for _, name := range s.Public.Types[field.Type.Name()].Interfaces {
		all = append(all, s.access[s.Public.Types[name]]...)
	}
	return all
}

// traceClaims follows claims through carry, which may hand one on under another name.
func (l *loader) traceClaims() {
	holders := map[string]bool{}
	for known := -1; known < len(holders); {
		known = len(holders)
		for _, b := range l.schema.Bindings {
			for _, r := range b.AllReferences() {
				if r.Source == Carried && len(r.Path) > 0 {
					r.HoldsClaim = holders[r.Path[0].Name.String()]
				}
			}
			for _, entry := range b.Carry {
				if slices.ContainsFunc(References(entry.Value), func(r *Reference) bool { return r.HoldsClaim }) {
					holders[entry.Name] = true
				}
			}
		}
	}
}
