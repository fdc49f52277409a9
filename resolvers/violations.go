package resolvers

import (
	"slices"
	"strconv"
	"strings"

	"github.com/vektah/gqlparser/v2/ast"

	"github.com/breakwater-graphql/breakwater/errmap"
	"github.com/breakwater-graphql/breakwater/internal/value"
	"github.com/breakwater-graphql/breakwater/schema"
)

// invalidInput is a value that cannot be put into a call.
func invalidInput(field, message string) *errmap.Error {
	if field == "" {
		field = "the request"
	}
	return errmap.Invalid(errmap.InvalidArgument.String(), field+" "+message, errmap.Violation{Field: field, Message: message})
}

// invalidValue blames the argument that template comes from, or else name.
func (r *resolver) invalidValue(template schema.Template, name, message string) *errmap.Error {
	if path, ok := r.trace(template, nil); ok {
		name = path
	}
	return invalidInput(name, message)
}

// withArgumentPaths renames an error's violations for the client.
func (r *resolver) withArgumentPaths(err *errmap.Error) *errmap.Error {
	if len(err.Violations) == 0 || err.Origin != errmap.OriginUpstream {
		return err
	}
	renamed := *err
	renamed.Violations = slices.Clone(err.Violations)
	for i := range renamed.Violations {
		renamed.Violations[i].Field = r.argumentPath(renamed.Violations[i].Field)
	}
	return &renamed
}

// argumentPath follows a field of the upstream's request, such as
// lines[0].unit_price, back to the argument that it came from. It returns field
// itself if the binding does not show one.
func (r *resolver) argumentPath(field string) string {
	steps := strings.FieldsFunc(field, func(c rune) bool { return c == '.' || c == '[' || c == ']' })
	for _, template := range r.requestTemplates() {
		if path, ok := r.trace(template, steps); ok {
			return path
		}
	}
	return field
}

// requestTemplates gives each part of the request as the upstream names it.
func (r *resolver) requestTemplates() []schema.Template {
	if r.Go != nil {
		return []schema.Template{r.Go.Input}
	}
	if r.GraphQL != nil {
		return []schema.Template{r.GraphQL.Args}
	}
	if r.Kafka != nil {
		return []schema.Template{r.Kafka.Value}
	}
	if r.GRPC != nil {
		return []schema.Template{r.GRPC.Request}
	}
	templates, named := []schema.Template{r.REST.Body}, schema.Object{}
	for _, p := range slices.Concat(r.REST.Query, r.Headers) {
		if p.Name == "" {
			templates = append(templates, p.Value)
		}
		named = append(named, schema.Entry{Name: p.Name, Value: p.Value})
	}
	for _, reference := range schema.References(r.REST.Path) {
		if n := len(reference.Path); n > 0 {
			named = append(named, schema.Entry{Name: reference.Path[n-1].Name.String(), Value: reference})
		}
	}
	return append(templates, named)
}

func (r *resolver) trace(template schema.Template, steps []string) (string, bool) {
	switch t := template.(type) {
	case *schema.Reference:
		if t.Source == schema.Args {
			return r.inputPath(t.Path, steps)
		}
	case schema.Text:
		if references := schema.References(t); len(references) == 1 && len(steps) == 0 {
			return r.trace(references[0], nil)
		}
	case schema.List:
		if len(steps) > 0 {
			if i, err := strconv.Atoi(steps[0]); err == nil && 0 <= i && i < len(t) {
				return r.trace(t[i], steps[1:])
			}
		}
	case schema.Object:
		for _, entry := range t {
			if len(steps) > 0 && sameWord(entry.Name, steps[0]) {
				return r.trace(entry.Value, steps[1:])
			}
		}
	}
	return "", false
}

// inputPath spells the argument at start, and the steps beneath it, as the
// schema does.
func (r *resolver) inputPath(start value.Path, steps []string) (string, bool) {
	if len(start) > 0 {
		steps = append(strings.Split(start.String(), "."), steps...)
	}
	var path strings.Builder
	var t *ast.Type
	for _, step := range steps {
		if _, err := strconv.Atoi(step); err == nil && t != nil {
			if path.WriteString("[" + step + "]"); t.Elem != nil {
				t = t.Elem
			}
			continue
		}
		// Inside a custom scalar the client chose the names.
		if t == nil || r.schema.Public.Types[t.Name()].Kind == ast.InputObject {
			inputs := r.schema.Inputs(r.Field, t)
			i := slices.IndexFunc(inputs, func(in schema.Input) bool { return sameWord(in.Name, step) })
			if i < 0 {
				return "", false
			}
			step, t = inputs[i].Name, inputs[i].Type
		}
		path.WriteString("." + step)
	}
	return strings.TrimPrefix(path.String(), "."), len(steps) > 0
}

// sameWord is looser than the matching of replies, since frameworks report
// violations under their own names for a field: UnitPrice for unit_price.
func sameWord(a, b string) bool {
	return strings.EqualFold(value.CamelCase(a), value.CamelCase(b))
}
