package errmap

import (
	"cmp"
	"maps"
	"net/url"
	"slices"
	"strings"
)

// readProblem reads RFC 9457 problem details.
func (r *report) readProblem(members object) {
	r.code = members.text("code")
	r.message, r.forCallers = members.text("detail", "title"), true
	r.metadata = members
	if seconds, ok := members.number("retryAfter"); ok {
		r.noteDelay(seconds)
	}
	switch members["retryable"] {
	case true:
		r.advice = adviseRetry
	case false:
		r.advice = adviseStop
	}
	for _, name := range []string{"errors", "invalid-params", "violations"} {
		switch found := members[name].(type) {
		case []any:
			r.readViolationList(found)
		case map[string]any:
			r.readViolationMap(found)
		}
	}
}

func (r *report) readViolationList(entries []any) {
	for _, entry := range entries {
		members := asObject(entry)
		field := members.text("field", "name", "propertyPath", "parameter")
		pointer, hasPointer := members["pointer"].(string)
		if field != "" || hasPointer {
			text := members.text("detail", "message", "reason", "description", "title")
			r.violations = append(r.violations, Violation{cmp.Or(pointerPath(pointer), field), text})
		}
	}
}

// readViolationMap reads ASP.NET's form, which lists the messages of each field.
func (r *report) readViolationMap(fields object) {
	for _, field := range slices.Sorted(maps.Keys(fields)) {
		messages, isList := fields[field].([]any)
		if !isList {
			messages = []any{fields[field]}
		}
		for _, message := range messages {
			if text, ok := message.(string); ok {
				r.violations = append(r.violations, Violation{strings.TrimPrefix(field, "$."), text})
			}
		}
	}
}

var pointerEscapes = strings.NewReplacer("~1", "/", "~0", "~")

// pointerPath writes the JSON Pointer #/lines/0/sku as lines[0].sku, the form
// that other violations have.
func pointerPath(pointer string) string {
	if fragment, ok := strings.CutPrefix(pointer, "#"); ok {
		pointer = fragment
		if unescaped, err := url.PathUnescape(fragment); err == nil {
			pointer = unescaped
		}
	}
	var path strings.Builder
	for token := range strings.SplitSeq(strings.TrimPrefix(pointer, "/"), "/") {
		if token != "" && strings.Trim(token, "0123456789") == "" {
			path.WriteString("[" + token + "]")
			continue
		}
		if path.Len() > 0 {
			path.WriteByte('.')
		}
		path.WriteString(pointerEscapes.Replace(token))
	}
	return path.String()
}
