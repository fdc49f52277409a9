package openapi

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/getkin/kin-openapi/openapi3"

	"github.com/breakwater-graphql/breakwater/internal/importer/model"
	"github.com/breakwater-graphql/breakwater/upstreams"
)

// parameter is a header, or a part of a query string.
type parameter struct{ name, value, separator string }

// parameterList returns SDL: an object if that can say it all, or else a list,
// whose names the gateway never respells.
func (b *binding) parameterList(parameters []parameter) string {
	var members []model.Entry
	var items []string
	for _, p := range parameters {
		item := []model.Entry{{Name: "name", Value: model.Quote(p.name)}, {Name: "value", Value: model.Quote(p.value)}}
		if p.separator != "" {
			item = append(item, model.Entry{Name: "separator", Value: model.Quote(p.separator)})
		} else if model.IsName(p.name) && b.names.key(p.name) == p.name && !slices.ContainsFunc(members, func(e model.Entry) bool { return e.Name == p.name }) {
			members = append(members, model.Entry{Name: p.name, Value: model.Quote(p.value)})
		}
		items = append(items, model.ObjectValue(item...))
	}
	switch len(items) {
	case 0:
		return ""
	case len(members):
		return model.ObjectValue(members...)
	}
	return model.ListValue(items...)
}

// bindParameters returns the path's template. A parameter overrides any earlier
// one of its name and place.
func (b *binding) bindParameters(refs openapi3.Parameters) (string, error) {
	var all []*openapi3.Parameter
	for _, ref := range refs {
		if ref != nil && ref.Value != nil {
			all = slices.DeleteFunc(all, func(p *openapi3.Parameter) bool { return p.In == ref.Value.In && p.Name == ref.Value.Name })
			all = append(all, ref.Value)
		}
	}
	path, err := b.bindPath(all)
	for _, p := range all {
		switch p.In {
		case openapi3.ParameterInQuery:
			err = cmp.Or(err, b.bindQuery(p))
		case openapi3.ParameterInHeader:
			b.bindHeader(p)
		case openapi3.ParameterInCookie:
			b.note("the cookie " + p.Name + " is sent only if the upstream's cookies.forward lists it")
		}
	}
	return path, err
}

func (b *binding) argument(p *openapi3.Parameter) *model.Field {
	argument := &model.Field{Type: model.String(), Description: "JSON, as text."}
	if p.Schema != nil {
		argument = b.field(p.Schema, b.use(model.Input).inside(p.Name))
	} else if key, _ := jsonContent(p.Content); key == "" {
		argument.Description = ""
	}
	argument.Description, argument.Deprecated = model.Paragraphs(p.Description, argument.Description), p.Deprecated
	argument.Type.NonNull = p.Required
	return argument
}

func (b *binding) holdsObjects(p *openapi3.Parameter) bool {
	s := b.of(p.Schema)
	return s.is("object") || b.of(s.items).is("object")
}

// separator returns what goes between a list's items, or "" if the name repeats.
func separator(extensions map[string]any, style string, explode *bool) string {
	if given, ok := extensions[separatorKey].(string); ok {
		return given
	}
	if explode != nil && *explode || explode == nil && cmp.Or(style, "form") == "form" {
		return ""
	}
	return cmp.Or(map[string]string{"spaceDelimited": " ", "pipeDelimited": "|"}[style], ",")
}

func (b *binding) bindPath(all []*openapi3.Parameter) (string, error) {
	path, _, _ := strings.Cut(b.path, "#") // Some documents use a fragment to list a path twice.
	var err error
	templates := map[string]string{}
	if strings.ContainsAny(placeholder.ReplaceAllString(path, ""), "{}") {
		return "", errors.New("the braces in its path do not pair up")
	}
	path = placeholder.ReplaceAllStringFunc(strings.ReplaceAll(path, "$", "$$"), func(braced string) string {
		if templates[braced] == "" {
			var fault error
			templates[braced], fault = b.pathTemplate(strings.ReplaceAll(strings.Trim(braced, "{}"), "$$", "$"), all)
			err = cmp.Or(err, fault)
		}
		return templates[braced]
	})
	return "/" + strings.TrimPrefix(path, "/"), err
}

// pathTemplate knows several ways to mark a value that has slashes: {+name},
// {name+}, {name*}, {name=shelves/*}, a pattern, and x-multi-segment.
func (b *binding) pathTemplate(written string, all []*openapi3.Parameter) (string, error) {
	name, glob, _ := strings.Cut(strings.Trim(written, "+*"), "=")
	p := &openapi3.Parameter{Name: name}
	if i := slices.IndexFunc(all, func(p *openapi3.Parameter) bool {
		return p.In == openapi3.ParameterInPath && (p.Name == name || p.Name == written)
	}); i >= 0 {
		p = all[i]
	}
	argument := b.argument(p)
	exploded := p.Style != "" && p.Style != "simple" && p.Explode != nil && *p.Explode
	joinedBy, given := p.Extensions[separatorKey]
	if b.holdsObjects(p) || argument.Type.Base().Kind == model.Input || argument.Type.Item != nil && (exploded || given && joinedBy != ",") {
		return "", errors.New("a path can hold only a scalar, or a list with commas, and " + name + " is neither")
	}
	argument.Type.NonNull = true
	reference := b.addArgument(name, argument)
	hasSlashes := strings.Trim(written, "+*") != written || strings.Contains(glob, "/") || p.Extensions["x-multi-segment"] == true ||
		p.Schema != nil && p.Schema.Value != nil && strings.Contains(p.Schema.Value.Pattern, "/[^/]+")
	if hasSlashes {
		reference = "+" + reference
	}
	return map[string]string{"label": ".", "matrix": ";" + name + "="}[p.Style] + "{" + reference + "}", nil
}

func (b *binding) bindQuery(p *openapi3.Parameter) error {
	argument, joinedBy := b.argument(p), separator(p.Extensions, p.Style, p.Explode)
	t := argument.Type
	switch {
	case p.Name == "":
		return b.leaveOut("a parameter", p.Required, "it has no name")
	case p.Style == "deepObject":
		name := p.Name
		if t.Item != nil && !b.holdsObjects(p) && !strings.HasSuffix(name, "[]") {
			name += "[]"
		}
		b.query = append(b.query, parameter{name: name, value: b.addArgument(p.Name, argument)})
	case t.Named != nil && t.Named.Kind == model.Input && joinedBy == "":
		reference := b.addArgument(p.Name, argument)
		for _, field := range t.Named.Fields {
			b.query = append(b.query, parameter{name: b.names.key(field.Name), value: reference + "." + field.Name})
		}
	case b.holdsObjects(p) || t.Base().Kind == model.Input:
		return b.leaveOut("the parameter "+p.Name, p.Required, "the gateway cannot send such an object in that style")
	case t.Item != nil:
		b.query = append(b.query, parameter{p.Name, b.addArgument(p.Name, argument), joinedBy})
	default:
		b.query = append(b.query, parameter{name: p.Name, value: b.addArgument(p.Name, argument)})
	}
	return nil
}

func (b *binding) bindHeader(p *openapi3.Parameter) {
	name, argument := strings.ToLower(p.Name), b.argument(p)
	switch {
	case name == "accept" || name == "content-type": // which OpenAPI says to ignore
	case name == "authorization" || name == "cookie" || name == "host":
		b.note("the header " + name + " is left to the upstream's settings")
	case upstreams.CheckHeaderName(name) != nil:
		b.note("the header " + name + " is left out, since a field may not set it")
	case b.holdsObjects(p):
		b.note("the header " + name + " is left out, since the gateway cannot send an object in that style")
	case name == "idempotency-key" && !b.isRead():
		b.idempotencyKey = model.Quote(b.addArgument(name, argument))
	case argument.Type.Item != nil:
		b.headers = append(b.headers, parameter{name, b.addArgument(p.Name, argument), cmp.Or(separator(p.Extensions, "simple", nil), ",")})
	default:
		b.headers = append(b.headers, parameter{name: name, value: b.addArgument(p.Name, argument)})
	}
}
