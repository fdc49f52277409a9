package resolvers

import (
	"net/http"
	"net/url"
	"reflect"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/breakwater-graphql/breakwater/internal/value"
)

// FuzzQueryAndForm holds both encoders to net/url's parser.
func FuzzQueryAndForm(f *testing.F) {
	f.Add("a&b=c", "1+1 %zz;#é", "")
	f.Fuzz(func(t *testing.T, key, a, b string) {
		if key == "" {
			return
		}
		doc := value.NewDoc()
		list, object, body := doc.List(), doc.Object(), doc.Object()
		list.Append(doc.String(a))
		list.Append(doc.Null())
		list.Append(doc.String(b))
		object.Set(key, doc.String(a))
		body.Set("list", list)
		body.Set("object", object)
		body.Set("none", doc.Null())
		check := func(encoded []byte, want url.Values) {
			if got, err := url.ParseQuery(string(encoded)); err != nil || !reflect.DeepEqual(got, want) {
				t.Fatalf("%s is %q, %v; want %q", encoded, got, err, want)
			}
		}
		var query queryString
		query.add("", "", body)
		check(query.target[1:], url.Values{"list": {a, b}, "object[" + key + "]": {a}})
		check(encodeForm(body), url.Values{"list[]": {a, b}, "object[" + key + "]": {a}, "none": {""}})
	})
}

// FuzzEscapeLiteral wants whatever a schema's author wrote to be fit for a request line, and to mean the same.
func FuzzEscapeLiteral(f *testing.F) {
	f.Add("a b/é%2F#{x}")
	f.Add("100%%4")
	f.Fuzz(func(t *testing.T, literal string) {
		escaped := escapeLiteral(literal, "?")
		u, err := url.ParseRequestURI("/x" + escaped)
		if err != nil || strings.ContainsAny(escaped, " #") || escapeLiteral(escaped, "?") != escaped {
			t.Fatalf("%q became %q: %v", literal, escaped, err)
		}
		if want, err := url.PathUnescape("/x" + literal); err == nil && u.Path != want {
			t.Fatalf("%q means %q", escaped, u.Path)
		}
	})
}

// FuzzLinks finds the next page whatever stands in a quoted parameter, and gives JSON for any header.
func FuzzLinks(f *testing.F) {
	f.Add(`a, <b>; rel="next"; anchor=\`, "c,d;e")
	f.Add("<\xff?\xfe=%ff>;rel=\xfd", "")
	f.Fuzz(func(t *testing.T, title, cursor string) {
		if text := links(value.NewDoc(), http.Header{"Link": {title}}).AppendJSON(nil); !utf8.Valid(text) {
			t.Fatalf("%q gave %q", title, text)
		}
		if !utf8.ValidString(cursor) || strings.Contains(title, "\n") {
			return
		}
		parameter := `; title="` + strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(title) + `"`
		header := "</first>" + parameter + "; rel=prev, </a,b?after=" + url.QueryEscape(cursor) + ">" + parameter + `; REL="last Next"`
		all := links(value.NewDoc(), http.Header{"Link": {header}})
		if got := all.Lookup("next").Lookup("query").Lookup("after"); all.Len() != 3 || got.IsNil() || string(got.Text()) != cursor {
			t.Fatalf("%s gave %s", header, all)
		}
	})
}

// FuzzCookies wants only the named cookie to be passed on, and all that net/http finds of it.
func FuzzCookies(f *testing.F) {
	f.Add(`a=1; id="2"; xid=3;id={"b":4}; id`)
	f.Fuzz(func(t *testing.T, line string) {
		header := http.Header{"Cookie": {line}}
		pairs := cookiePairs(header, []string{"id"})
		if slices.ContainsFunc(pairs, func(p string) bool { return !strings.HasPrefix(p+"=", "id=") || strings.Contains(p, ";") }) {
			t.Fatalf("%q gave %q", line, pairs)
		}
		for _, c := range (&http.Request{Header: header}).CookiesNamed("id") {
			if slices.Contains(pairs, "id="+c.Value) || slices.Contains(pairs, `id="`+c.Value+`"`) || c.Value == "" || !strings.Contains(line, "id="+c.Value) {
				continue
			}
			t.Fatalf("%q gave %q, without %q", line, pairs, c.Value)
		}
	})
}
