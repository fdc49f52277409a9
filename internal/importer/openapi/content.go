package openapi

import (
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/getkin/kin-openapi/openapi3"

	"github.com/breakwater-graphql/breakwater/internal/importer/model"
)

const (
	jsonType = "application/json"
	formType = "application/x-www-form-urlencoded"
)

// findContent returns the first media type that the first possible test accepts.
func findContent(content openapi3.Content, tests ...func(essence string) bool) (string, *openapi3.MediaType) {
	for _, accepts := range tests {
		for _, key := range slices.Sorted(maps.Keys(content)) {
			if essence, _, _ := strings.Cut(strings.ToLower(key), ";"); content[key] != nil && accepts(strings.TrimSpace(essence)) {
				return key, content[key]
			}
		}
	}
	return "", nil
}

func jsonContent(content openapi3.Content) (string, *openapi3.MediaType) {
	return findContent(content,
		func(essence string) bool { return essence == jsonType },
		// A JSON Patch is a list of edits, though documents often give it the schema of its neighbors.
		func(essence string) bool {
			return strings.HasSuffix(essence, "+json") && !strings.Contains(essence, "json-patch")
		},
		func(essence string) bool { return strings.HasSuffix(essence, "+json") || essence == "text/json" },
		func(essence string) bool { return essence == "*/*" || essence == "application/*" },
	)
}

// addMediaHeader names a media type, unless the gateway's own header will do.
func (b *binding) addMediaHeader(header, mediaType string) {
	if mediaType != jsonType && !strings.Contains(mediaType, "*") && !strings.Contains(strings.ToLower(mediaType), "charset") {
		b.headers = append(b.headers, parameter{name: header, value: strings.ReplaceAll(mediaType, "$", "$$")})
	}
}

func mediaTypes(content openapi3.Content) string {
	return strings.Join(slices.Sorted(maps.Keys(content)), " or ")
}

func (b *binding) bindBody(to Upstreams) error {
	if b.spec.RequestBody == nil || b.spec.RequestBody.Value == nil || len(b.spec.RequestBody.Value.Content) == 0 {
		return nil
	}
	body := b.spec.RequestBody.Value
	key, media := jsonContent(body.Content)
	_, form := findContent(body.Content, func(essence string) bool { return essence == formType })
	if media != nil && b.isFormData(media) {
		media, form = nil, media
	}
	switch {
	case b.isRead() && form != nil && len(b.of(form.Schema).keys) == 0:
		return nil
	case b.isRead():
		return b.leaveOut("a body", body.Required, "a GET has none")
	case media != nil && b.of(media.Schema).format != "binary":
		argument := b.field(media.Schema, b.use(model.Input).inside("input"))
		argument.Description, argument.Type.NonNull = model.Paragraphs(body.Description, argument.Description), body.Required
		b.Upstream, b.body = to.JSON, model.Quote(b.addArgument("input", argument))
		b.addMediaHeader("content-type", key)
		return nil
	case form != nil:
		b.Upstream = to.Form
		return b.bindForm(form)
	}
	return errors.New("its body is " + mediaTypes(body.Content) + ", and the gateway sends only JSON and URL-encoded forms")
}

// isFormData knows the form of a document in OpenAPI 2.0, whatever that says it consumes.
func (b *binding) isFormData(media *openapi3.MediaType) bool {
	s := b.of(media.Schema)
	return slices.ContainsFunc(s.keys, func(key string) bool { return extensions(b.property(s, key))[formDataKey] != nil })
}

func extensions(ref *openapi3.SchemaRef) map[string]any {
	if ref == nil || ref.Value == nil {
		return nil
	}
	return ref.Value.Extensions
}

func (b *binding) bindReply() error {
	var successes, others []*openapi3.Response
	responses, redirects := b.spec.Responses.Map(), false
	for _, status := range slices.Sorted(maps.Keys(responses)) {
		switch ref := responses[status]; {
		case ref == nil || ref.Value == nil:
		case strings.HasPrefix(status, "2"):
			successes = append(successes, ref.Value)
		case status == "default":
			others = append(others, ref.Value)
		default:
			redirects = redirects || strings.HasPrefix(status, "3") || status == "101"
		}
	}
	if successes == nil && redirects {
		return errors.New("it answers with a redirect or an upgrade, which the gateway does not follow")
	}
	isVague := successes == nil || b.isRead() && responses["204"] == nil
	if successes == nil {
		successes = others
	}

	var schemas openapi3.SchemaRefs
	var accept, foreign string
	for _, response := range successes {
		if key, media := jsonContent(response.Content); media != nil && b.of(media.Schema).format != "binary" && !b.of(media.Schema).is("file") {
			schemas, accept = append(schemas, media.Schema), key
		} else if len(response.Content) > 0 {
			foreign = "its reply is " + mediaTypes(response.Content) + ", and the gateway reads only JSON"
		}
	}
	switch {
	case schemas != nil:
		reply := b.field(b.either(schemas), b.use(model.Object).inside("result"))
		b.Field.Type, b.Field.Notes = reply.Type, append(b.Field.Notes, reply.Notes...)
		b.addMediaHeader("accept", accept)
	case foreign != "" && b.isRead():
		return errors.New(foreign)
	case foreign != "":
		b.reportSuccess()
		b.note("true on success, since " + foreign)
	case isVague:
		b.Field.Type = model.JSON()
		b.note("JSON, since the document does not describe its reply")
	default:
		b.reportSuccess()
	}
	return nil
}

// reportSuccess has a write ignore its body, since many services send one that
// their document leaves out.
func (b *binding) reportSuccess() {
	if b.Field.Type = model.Boolean(); !b.isRead() {
		b.selection = model.Quote("$response.status")
	}
}
