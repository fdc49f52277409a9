package rest

import (
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/breakwater-graphql/breakwater/errmap"
	"github.com/breakwater-graphql/breakwater/internal/value"
)

// ErrorFormat says how to read the failures of a service that has a format of its
// own. Its paths lead into a reply's body, and any of them may be nil.
type ErrorFormat struct {
	Code, Message value.Path
	// Violations leads to a list of objects, or to one, in each of which are
	// ViolationField and ViolationMessage. If the field is *, it leads to a map
	// from a field to its entries, and a message of * is the entry itself.
	Violations, ViolationField, ViolationMessage value.Path
	// The first rule that a reply matches gives its category.
	Rules []ErrorRule
}

// ErrorRule matches a reply that meets all its conditions, whatever its status.
type ErrorRule struct {
	Statuses []int
	// Headers gives the value that each must have, or "*" for any.
	Headers map[string]string
	Body    []BodyCondition

	Category errmap.Category
	// RetryAt names a header that holds, in Unix seconds, when to try again.
	RetryAt string
}

// BodyCondition holds if the scalar at Path has the text Equals.
type BodyCondition struct {
	Path   value.Path
	Equals string
}

func (f *ErrorFormat) readsBody() bool {
	return f.Code != nil || f.Message != nil || f.ViolationField != nil || f.Rules != nil
}

func (f *ErrorFormat) rule(x *exchange, body value.Value) *ErrorRule {
	for i := range f.Rules {
		if f.Rules[i].matches(x.status, x.header, body) {
			return &f.Rules[i]
		}
	}
	return nil
}

func (r *ErrorRule) matches(status int, header http.Header, body value.Value) bool {
	for name, want := range r.Headers {
		if !slices.ContainsFunc(header.Values(name), func(got string) bool { return got == want || want == "*" }) {
			return false
		}
	}
	for _, condition := range r.Body {
		if v := body.At(condition.Path); !v.IsScalar() || string(v.AppendKey(nil)) != condition.Equals {
			return false
		}
	}
	return r.Statuses == nil || slices.Contains(r.Statuses, status)
}

// read takes the rule that the reply matched, or nil.
func (f *ErrorFormat) read(rule *ErrorRule, header http.Header, body value.Value) errmap.Reading {
	reading := errmap.Reading{Code: textAt(body, f.Code), Message: textAt(body, f.Message)}
	if rule != nil {
		reading.Category = rule.Category
		if seconds, err := strconv.ParseInt(header.Get(rule.RetryAt), 10, 64); err == nil {
			reading.RetryAt = time.Unix(seconds, 0)
		}
	}
	if f.ViolationField == nil {
		return reading
	}
	entries := body.At(f.Violations)
	if f.ViolationField.String() == "*" {
		reading.Violations = f.appendByKey(nil, "", entries)
		return reading
	}
	add := func(entry value.Value) {
		if field := entry.At(f.ViolationField); !field.IsNil() {
			reading.Violations = append(reading.Violations, errmap.Violation{Field: fieldPath(field), Message: textAt(entry, f.ViolationMessage)})
		}
	}
	add(entries)
	for entry := range entries.Items() {
		add(entry)
	}
	return reading
}

// maxFieldPath ends the walk of a map that is nested without end.
const maxFieldPath = 256

// appendByKey reads what a map says of the field at path, and of those within that.
func (f *ErrorFormat) appendByKey(dst []errmap.Violation, path string, v value.Value) []errmap.Violation {
	message := textAt(v, f.ViolationMessage)
	if v.Kind() == value.String && f.ViolationMessage.String() == "*" {
		message = string(v.Text())
	}
	switch {
	case len(path) > maxFieldPath:
	case message != "" && path != "":
		dst = append(dst, errmap.Violation{Field: strings.TrimPrefix(path, "."), Message: message})
	case v.Kind() == value.Object:
		for key, member := range v.Members() {
			dst = f.appendByKey(dst, path+"."+string(key), member)
		}
	default:
		index := 0
		for item := range v.Items() {
			if item.IsScalar() || textAt(item, f.ViolationMessage) != "" { // one of several messages
				dst = f.appendByKey(dst, path, item)
			} else {
				dst = f.appendByKey(dst, path+"["+strconv.Itoa(index)+"]", item)
			}
			index++
		}
	}
	return dst
}

func textAt(v value.Value, path value.Path) string {
	if v = v.At(path); path == nil || v.Kind() != value.String {
		return ""
	}
	return string(v.Text())
}

// fieldPath also takes a list of steps. FastAPI begins those with the part of
// the request, as in ["body", "lines", 0, "quantity"].
func fieldPath(field value.Value) string {
	var path strings.Builder
	path.Write(field.Text())
	isFirst := true
	for step := range field.Items() {
		switch name := string(step.Text()); {
		case isFirst && slices.Contains([]string{"body", "query", "path", "header", "cookie"}, name):
		case step.Kind() == value.Number:
			path.WriteString("[" + name + "]")
		default:
			path.WriteString("." + name)
		}
		isFirst = false
	}
	return strings.TrimPrefix(path.String(), ".")
}
