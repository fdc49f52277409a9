package resolvers

import (
	"net/url"
	"strconv"
	"strings"

	"github.com/breakwater-graphql/breakwater/internal/value"
)

// queryString builds the query of a URL, or a form.
type queryString struct {
	target  []byte
	started bool
	// A form marks the items of a list with [], and sends a null, or an empty
	// list, as an empty value, which is how such APIs are told to clear a field.
	isForm bool
}

func encodeForm(body value.Value) []byte {
	form := queryString{isForm: true}
	if form.add("", "", body); !form.started {
		return []byte{}
	}
	return form.target[1:]
}

// add takes an escaped name and separator. It leaves nulls out, repeats the name
// for a list, and writes an object's members as name[key].
func (q *queryString) add(name, separator string, v value.Value) {
	switch kind := v.Kind(); {
	case q.isForm && name != "" && (kind == value.Null || kind == value.List && v.Len() == 0):
		q.addPair(name, value.Value{})
	case v.IsNil():
	case kind == value.Object:
		for key, member := range v.Members() {
			inner := string(appendEscaped(nil, string(key)))
			if name != "" {
				inner = name + "[" + inner + "]"
			}
			q.add(inner, separator, member)
		}
	case kind == value.List:
		index, joining := 0, false
		for item := range v.Items() {
			switch {
			case item.Kind() >= value.List:
				q.add(name+"["+strconv.Itoa(index)+"]", separator, item)
				joining = false
			case joining && !item.IsNil():
				q.target = appendEscapedText(append(q.target, separator...), item)
			case q.isForm && !item.IsNil():
				q.addPair(name+"[]", item)
			case !item.IsNil():
				q.addPair(name, item)
				joining = separator != ""
			}
			index++
		}
	default:
		q.addPair(name, v)
	}
}

func (q *queryString) addPair(name string, scalar value.Value) {
	lead := byte('?')
	if q.started {
		lead = '&'
	}
	q.target, q.started = appendEscapedText(append(append(append(q.target, lead), name...), '='), scalar), true
}

func appendEscapedText(dst []byte, scalar value.Value) []byte {
	var room [64]byte
	return appendEscaped(dst, string(scalar.AppendText(room[:0])))
}

// appendEscaped leaves nothing that has a meaning in a path or a query.
func appendEscaped(dst []byte, text string) []byte {
	return append(dst, strings.ReplaceAll(url.QueryEscape(text), "+", "%20")...)
}

// escapeLiteral keeps what the schema's author wrote, escapes included, except
// for what no URL can hold and for the characters in also.
func escapeLiteral(literal, also string) string {
	var out []byte
	for i := range len(literal) {
		c := literal[i : i+1]
		_, err := url.PathUnescape(literal[i:min(i+3, len(literal))])
		if c <= " " || c >= "\x7f" || strings.Contains("\"#<>\\^`{|}"+also, c) || c == "%" && err != nil {
			out = appendEscaped(out, c)
		} else {
			out = append(out, c...)
		}
	}
	return string(out)
}
