package rest

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"

	"github.com/breakwater-graphql/breakwater/errmap"
	"github.com/breakwater-graphql/breakwater/internal/value"
	"github.com/breakwater-graphql/breakwater/upstreams"
)

// GraphQL returns the means to post GraphQL requests to the service's URL.
//
// A reply's root is the response's data, with each of its errors noted at the
// value that it is about. A call fails if none of its root fields was answered,
// and even then has a reply if the errors say which fields are to blame.
func (c *Client) GraphQL() upstreams.Endpoint {
	return &endpoint{
		Client: c, method: http.MethodPost, read: c.readGraphQL,
		basePath: cmp.Or(c.options.URL.EscapedPath(), "/"),
		accept:   "application/graphql-response+json, application/json;q=0.9",
	}
}

func (c *Client) readGraphQL(x *exchange, reply *value.Doc) *errmap.Error {
	malformed := reply.ParseJSON()
	data, entries := reply.Root.Lookup("data"), reply.Root.Lookup("errors")
	hasErrors := entries.Index(0).Lookup("message").Kind() == value.String
	switch {
	case hasErrors:
	case !isSuccess(x.status):
		reading := x.format.read(x.format.rule(x, reply.Root), x.header, reply.Root)
		if reading.Category == 0 && (x.status == http.StatusNotFound || x.status == http.StatusGone) {
			reading.Category = errmap.Unimplemented // it is the route that is missing, which nullOn must not hide
		}
		return c.options.Errors.FromOwnFormat(x.status, x.header, x.body, reading)
	case data.Kind() != value.Object || entries.Len() > 0:
		return c.options.Errors.BadReply(fmt.Errorf("HTTP %d: %w", x.status, cmp.Or(malformed, errNotGraphQL)))
	}
	if data.Kind() != value.Object {
		data = reply.Object()
	}
	if reply.Root = data; !hasErrors {
		return nil
	}
	errs := graphQLErrors{
		exchange: x, classifier: c.options.Errors, reply: reply,
		known: map[string]*errmap.Error{}, items: map[value.Value][]value.Value{},
	}
	return errs.place(entries)
}

var errNotGraphQL = errors.New("the reply is not a GraphQL response")

// maxFiltered is how many different errors of one reply keep their texts, which
// are costly to search for leaks.
const maxFiltered = 1000

// graphQLErrors moves the errors of one response into its data.
type graphQLErrors struct {
	*exchange
	classifier errmap.Upstream
	reply      *value.Doc
	// known has the errors so far, by all of their entries but the place.
	known map[string]*errmap.Error
	// items spares a walk along a list for each of its failed items.
	items map[value.Value][]value.Value
}

// place returns the failure of the call as a whole, if it has one.
func (g *graphQLErrors) place(entries value.Value) *errmap.Error {
	data := g.reply.Root
	hasData := data.Len() > 0
	var worst, general *errmap.Error
	for entry := range entries.Items() {
		err := g.classify(entry)
		var path []value.Value
		for step := range entry.Lookup("path").Items() {
			path = append(path, step)
		}
		if len(path) <= 1 {
			worst = errmap.Worse(worst, err)
		}
		// gqlgen gives a variable that it refuses a path too.
		if len(path) == 0 || err.Origin == errmap.OriginGateway || hasData && data.Lookup(string(path[0].Text())).Kind() == value.Absent {
			worst, general = errmap.Worse(worst, err), errmap.Worse(general, err)
			continue
		}
		if root := string(path[0].Text()); data.Lookup(root).Kind() == value.Absent {
			data.Set(root, g.reply.Null())
		}
		at, beneath := g.follow(data, path)
		at.Fail(value.Failure{Err: err, Beneath: beneath, NoData: !hasData})
	}
	for _, root := range data.Members() {
		if general != nil && root.Failures() == nil {
			root.Fail(value.Failure{Err: general})
		}
		if !root.IsNil() || root.Failures() == nil {
			worst = nil
		}
	}
	return worst
}

// follow goes as far along path as there is data.
func (g *graphQLErrors) follow(at value.Value, path []value.Value) (value.Value, []value.Value) {
	for ; len(path) > 0; path = path[1:] {
		next := at.Lookup(string(path[0].Text()))
		if at.Kind() == value.List {
			if g.items[at] == nil {
				for item := range at.Items() {
					g.items[at] = append(g.items[at], item)
				}
			}
			if i, ok := path[0].Int64(); ok && 0 <= i && i < int64(len(g.items[at])) {
				next = g.items[at][i]
			}
		}
		if next.Kind() == value.Absent {
			break
		}
		at = next
	}
	return at, path
}

func (g *graphQLErrors) classify(entry value.Value) *errmap.Error {
	text := []byte{'{'}
	for key, member := range entry.Members() {
		if string(key) != "path" && string(key) != "locations" {
			text = append(member.AppendJSON(append(value.AppendQuoted(text, key), ':')), ',')
		}
	}
	text = value.Close(text, '}')
	if g.known[string(text)] == nil {
		if len(g.known) == maxFiltered {
			g.classifier.Messages = errmap.MessagesHide
		}
		reading := g.format.read(g.format.rule(g.exchange, entry), g.header, entry)
		g.known[string(text)] = g.classifier.FromGraphQL(g.status, g.header, text, reading)
	}
	return g.known[string(text)]
}
