package resolvers

import (
	"net/http"
	"slices"
	"strings"

	"github.com/breakwater-graphql/breakwater/upstreams"
)

// cookie returns the value of a client's cookie, without any quotes around it.
func cookie(client http.Header, name string) (text string, found bool) {
	c, err := (&http.Request{Header: client}).Cookie(name)
	if err != nil || c.Value == "" {
		return "", false
	}
	return c.Value, true
}

// cookiePairs returns the client's cookies of these names just as they came.
// net/http would drop or change those that it finds irregular.
func cookiePairs(client http.Header, names []string) (pairs []string) {
	for _, line := range client["Cookie"] {
		for pair := range strings.SplitSeq(line, ";") {
			pair = strings.TrimSpace(pair)
			if name, _, _ := strings.Cut(pair, "="); slices.Contains(names, name) {
				pairs = append(pairs, pair)
			}
		}
	}
	return pairs
}

// withCookies adds pairs to the one cookie header that a request may have.
func withCookies(headers []upstreams.Header, pairs []string) []upstreams.Header {
	if len(pairs) == 0 {
		return headers
	}
	if i := slices.IndexFunc(headers, func(h upstreams.Header) bool { return h.Name == "cookie" }); i >= 0 {
		headers[i].Value += "; " + strings.Join(pairs, "; ")
		return headers
	}
	return append(headers, upstreams.Header{Name: "cookie", Value: strings.Join(pairs, "; ")})
}
