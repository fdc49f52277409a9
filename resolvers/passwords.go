package resolvers

import (
	"regexp"
	"slices"

	"github.com/vektah/gqlparser/v2/ast"

	"github.com/breakwater-graphql/breakwater/internal/value"
	"github.com/breakwater-graphql/breakwater/schema"
)

// passwordName is narrower than the rule for headers, which would take in
// author, keyword and pageToken.
var passwordName = regexp.MustCompile(`(?i)(password|passphrase|passcode|secret|api_?key|(access|refresh|auth|^id)_?token|^t?otp)$`)

// isPassword reports whether an argument or an input field of this name holds a
// credential of the client's. In a query, a bare token is more often a cursor.
func (r *resolver) isPassword(name string) bool {
	return passwordName.MatchString(name) || r.IsMutation && name == "token"
}

// hasPassword searches the fields of t, or the field's arguments if t is nil.
func (r *resolver) hasPassword(t *ast.Type, seen map[string]bool) bool {
	return slices.ContainsFunc(r.schema.Inputs(r.Field, t), func(in schema.Input) bool {
		def := r.schema.Public.Types[in.Type.Name()]
		if def.Kind != ast.InputObject || seen[def.Name] {
			return r.isPassword(in.Name)
		}
		seen[def.Name] = true
		return r.hasPassword(in.Type, seen)
	})
}

// appendPasswords appends those in v, which goes by name.
func (r *resolver) appendPasswords(dst []string, name string, v value.Value) []string {
	switch v.Kind() {
	case value.String:
		if r.isPassword(name) {
			dst = append(dst, string(v.Text()))
		}
	case value.List:
		for item := range v.Items() {
			dst = r.appendPasswords(dst, name, item)
		}
	case value.Object:
		for key, member := range v.Members() {
			dst = r.appendPasswords(dst, string(key), member)
		}
	default:
	}
	return dst
}
