package openapi

import (
	"cmp"
	"slices"
	"strings"

	"github.com/getkin/kin-openapi/openapi3"

	"github.com/breakwater-graphql/breakwater/internal/importer/model"
)

// bindForm makes an argument of each of a form's fields, since each has a style
// of its own. By itself the gateway sends a list as key[], and an object as key[name].
func (b *binding) bindForm(media *openapi3.MediaType) error {
	s := b.of(media.Schema)
	if leaves := b.leaves(s, map[*shape]bool{s: true}); len(leaves) > 0 {
		s = b.merge(s, "object", leaves)
	}
	if len(s.keys) == 0 && s.hasExtraKeys {
		b.body = model.Quote(b.addArgument("input", &model.Field{Type: model.JSON(), Notes: asJSON("GraphQL has no maps").notes}))
		return nil
	}
	var members []model.Entry
	for _, key := range b.keysFor(s, model.Input) {
		argument, property := b.inputField(s, key, b.use(model.Input)), b.property(s, key)
		encoding := cmp.Or(media.Encoding[key], &openapi3.Encoding{})
		bare, hasBrackets := key, false
		if argument.Type.Item != nil {
			bare, hasBrackets = strings.CutSuffix(key, "[]")
		}
		name, problem := b.names.field(bare), ""
		if name == "" || slices.ContainsFunc(members, func(e model.Entry) bool { return e.Name == name }) {
			problem = "a body's template cannot have that key"
		} else if b.of(property).format == "binary" {
			problem = "the gateway does not upload files"
		}
		if problem != "" {
			if err := b.leaveOut("the form field "+key, slices.Contains(s.required, key), problem); err != nil {
				return err
			}
			continue
		}
		template := b.addArgument(key, argument)
		if encoding.Style != "deepObject" && !hasBrackets {
			template = b.flatTemplate(template, argument, property, encoding)
		}
		members = append(members, model.Entry{Name: name, Value: model.Quote(template)})
	}
	b.body = model.ObjectValue(members...)
	return nil
}

// flatTemplate sends a field under its own key alone, and may narrow its argument to do so.
func (b *binding) flatTemplate(reference string, argument *model.Field, property *openapi3.SchemaRef, encoding *openapi3.Encoding) string {
	t := argument.Type
	if t.Item != nil && separator(extensions(property), encoding.Style, encoding.Explode) != "," {
		argument.Type = model.Ref{Named: t.Base(), NonNull: t.NonNull}
		argument.Notes = append(argument.Notes, "one item of a list, since the gateway cannot send a form's list in that style")
	}
	if argument.Type.Item != nil || t.Base().Kind == model.Input || b.of(property).is("object") {
		return "{" + reference + "}" // As text, a list has commas and an object is JSON.
	}
	return reference
}
