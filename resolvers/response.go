package resolvers

import (
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/breakwater-graphql/breakwater/internal/value"
	"github.com/breakwater-graphql/breakwater/upstreams"
)

var responsePath, _ = value.ParsePath("$response")

// head returns what to ask of a reply beside its body, or nil for nothing.
func (r *resolver) head() *upstreams.Head {
	switch {
	case r.ReadsResponse || r.upstream.Return != nil:
		return &upstreams.Head{}
	case r.Batch != nil && r.REST != nil:
		return &upstreams.Head{OnlyIfLinked: true} // to notice further pages
	}
	return nil
}

// describe builds what $response reads.
func describe(reply *value.Doc, head *upstreams.Head) {
	if reply.Root.Kind() == value.Absent {
		reply.Root = reply.Null() // a path needs some value of the Doc to start from
	}
	headers := reply.Object()
	for name, values := range head.Header {
		headers.Set(strings.ToLower(name), text(reply, strings.Join(values, ", ")))
	}
	reply.Response = reply.Object()
	reply.Response.Set("body", reply.Root)
	reply.Response.Set("headers", headers)
	reply.Response.Set("links", links(reply, head.Header))
	if head.Status != 0 {
		reply.Response.Set("status", reply.Int(int64(head.Status)))
	}
}

func text(doc *value.Doc, s string) value.Value { return doc.String(strings.ToValidUTF8(s, "\uFFFD")) }

// These follow RFC 8288: a target in angle brackets, and then its parameters, of
// which a quoted one may hold any delimiter.
var (
	linkForm      = regexp.MustCompile(`<([^>]*)>((?:"(?:[^"\\]|\\.)*"|[^",])*)`)
	parameterForm = regexp.MustCompile(`;\s*([^\s=;]+)\s*=\s*("(?:[^"\\]|\\.)*"|[^\s;]*)`)
)

// links has {url, query} for the first link of each relation.
func links(doc *value.Doc, header http.Header) value.Value {
	all := doc.Object()
	for _, link := range linkForm.FindAllStringSubmatch(strings.ToValidUTF8(strings.Join(header.Values("Link"), ","), "\uFFFD"), -1) {
		query, described := doc.Object(), doc.Object()
		if target, err := url.Parse(link[1]); err == nil {
			for name, values := range target.Query() {
				query.Set(strings.ToValidUTF8(name, "\uFFFD"), text(doc, values[0]))
			}
		}
		described.Set("url", doc.String(link[1]))
		described.Set("query", query)
		for _, relation := range relations(link[2]) {
			if all.Lookup(relation).IsNil() {
				all.Set(relation, described)
			}
		}
	}
	return all
}

// relations reads a link's first rel. A link with an anchor has none here, since
// it is about some other resource.
func relations(parameters string) (names []string) {
	for _, parameter := range slices.Backward(parameterForm.FindAllStringSubmatch(strings.ToLower(parameters), -1)) {
		switch parameter[1] {
		case "anchor":
			return nil
		case "rel":
			names = strings.Fields(strings.Trim(parameter[2], `"`))
		}
	}
	return names
}
