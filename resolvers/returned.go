package resolvers

import (
	"context"
	"maps"
	"net/http"
	"slices"
	"sync"

	"github.com/breakwater-graphql/breakwater/upstreams"
)

// returning adds upstreams' headers to a response as it begins. It keeps them
// apart until then, since deferred calls run while the response is written.
type returning struct {
	http.ResponseWriter
	mu     sync.Mutex
	header http.Header
}

type returnedKey struct{}

// ReturnHeaders is the middleware that lets upstreams' headers reach the client.
func ReturnHeaders(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		wrapped := &returning{ResponseWriter: w, header: http.Header{}}
		next.ServeHTTP(wrapped, r.WithContext(context.WithValue(r.Context(), returnedKey{}, wrapped)))
	})
}

func (r *returning) WriteHeader(status int) {
	r.mu.Lock()
	maps.Copy(r.Header(), r.header.Clone())
	r.mu.Unlock()
	r.ResponseWriter.WriteHeader(status)
}

// Unwrap is for http.ResponseController.
func (r *returning) Unwrap() http.ResponseWriter { return r.ResponseWriter }

// add passes on each distinct value of the named headers. r and head may be nil.
func (r *returning) add(names []string, head *upstreams.Head) {
	if r == nil || head == nil {
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, name := range names {
		for _, v := range head.Header.Values(name) {
			// A repeat moves to the end, since the last word on a cookie wins.
			name = http.CanonicalHeaderKey(name)
			r.header[name] = append(slices.DeleteFunc(r.header[name], func(other string) bool { return other == v }), v)
			r.header.Set("Cache-Control", "private, no-store") // they may be one client's
		}
	}
}
