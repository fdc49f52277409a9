package main

import (
	"bytes"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"path"
	"slices"
	"strconv"

	"github.com/valyala/fasthttp"
)

const usersDownProblem = `{"type":"https://blog.example/problems/stock-down","title":"Service Unavailable",` +
	`"status":503,"detail":"user store is down","code":"STOCK_DOWN"}`

func (b *blog) serveREST(listener net.Listener, secure bool) {
	handle := b.restHandler()
	if secure {
		b.startTLS(&httptest.Server{Listener: listener, Config: &http.Server{Handler: onlyHTTP2(handle), ReadHeaderTimeout: patience}})
		return
	}
	// The read buffer bounds the URL, which holds a batch's ids.
	server := &fasthttp.Server{Handler: handle, ReadBufferSize: 64 << 10, Logger: log.New(io.Discard, "", 0)}
	go server.Serve(listener) //nolint:errcheck // It fails only when stopped.
	b.stops = append(b.stops, func() { listener.Close() })
}

func (b *blog) restHandler() fasthttp.RequestHandler {
	posts, users := records(mapEach(shortList(), toJSON)), records(mapEach(allUsers(), toJSON))
	fixed := map[string][]byte{"/posts": toJSON(shortList()), "/posts-large": toJSON(longList(longPosts))}
	for _, n := range longListSizes() {
		fixed["/first-posts/"+strconv.Itoa(n)] = toJSON(longList(n))
	}
	for name, items := range shapes() {
		fixed["/shapes/"+name] = toJSON(object{"items": items})
	}
	var asGraph graph
	idOf := func(text string) int {
		id, _ := strconv.Atoi(text) // A wrong id shows when the answer is checked.
		return id
	}
	return func(c *fasthttp.RequestCtx) {
		b.arrive()
		c.SetContentType("application/json")
		switch route := string(c.Path()); {
		case route == "/graphql":
			c.Response.SetBodyRaw(asGraph.answer(c.PostBody()))
		case route == "/imports":
			c.SetBodyString(`{"id":1}`)
		case c.IsPost():
			c.SetBody(c.PostBody())
		case fixed[route] != nil:
			c.Response.SetBodyRaw(fixed[route])
		case path.Dir(route) == "/posts":
			c.Response.SetBodyRaw(posts.at(idOf(path.Base(route))))
		case route == "/viewer" && string(c.Request.Header.Peek("Authorization")) == authorization():
			c.Response.SetBodyRaw(users.at(1))
		case route == "/users" && b.usersDown.Load():
			c.SetStatusCode(http.StatusServiceUnavailable)
			c.SetContentType("application/problem+json")
			c.Response.Header.Set("Retry-After", "2")
			c.SetBodyString(usersDownProblem)
		case route == "/users":
			found := mapEach(c.QueryArgs().PeekMulti("id"), func(id []byte) []byte { return users.at(idOf(string(id))) })
			c.Response.SetBodyRaw(slices.Concat([]byte("["), bytes.Join(found, []byte(",")), []byte("]")))
		default:
			c.NotFound()
		}
	}
}

// onlyHTTP2 serves reads by a protocol that fasthttp lacks, and refuses any other.
func onlyHTTP2(handle fasthttp.RequestHandler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if r.ProtoMajor != 2 {
			w.WriteHeader(http.StatusHTTPVersionNotSupported)
			return
		}
		var c fasthttp.RequestCtx
		c.Request.SetRequestURI(r.RequestURI)
		handle(&c)
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(c.Response.StatusCode())
		_ = c.Response.BodyWriteTo(w) // The gateway may have hung up.
	}
}
