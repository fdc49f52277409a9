package server

import (
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/rs/cors"
)

// Origins are the other sites whose pages may call the API, with their visitors'
// cookies. They do not reach the routes of development.
type Origins struct {
	// Allowed holds origins, in which the first label of the host may be *. A lone *
	// allows every site, but none of their cookies.
	Allowed []string
	// Local allows pages on this machine.
	Local bool
}

func (o Origins) trusts(origin string) bool {
	if parsed, err := url.Parse(origin); o.Local && err == nil {
		if host := parsed.Hostname(); host == "localhost" || strings.HasSuffix(host, ".localhost") || net.ParseIP(host).IsLoopback() {
			return true
		}
	}
	return slices.ContainsFunc(o.Allowed, func(allowed string) bool {
		scheme, domain, isPattern := strings.Cut(allowed, "://*.")
		return origin == allowed || isPattern && strings.HasPrefix(origin, scheme+"://") && strings.HasSuffix(origin, "."+domain)
	})
}

func (o Origins) isPublic() bool { return slices.Contains(o.Allowed, "*") }

// admits reports whether a request is from a trusted site or, if all are allowed,
// has none of the credentials that a browser adds unasked. A socket must be from a
// trusted one: a browser always gives it the visitor's credentials, which a proxy
// may have turned into any header, and lets the page read the answers.
func (o Origins) admits(header http.Header) bool {
	scheme, _, _ := strings.Cut(header.Get("Authorization"), " ")
	return o.trusts(header.Get("Origin")) ||
		o.isPublic() && !isUpgrade(header) && header.Get("Cookie") == "" && (scheme == "" || strings.EqualFold(scheme, "Bearer"))
}

func (h *Handler) allowOrigins(next http.Handler) http.Handler {
	origins := h.options.Origins
	if len(origins.Allowed) == 0 && !origins.Local {
		return next
	}
	options := cors.Options{
		AllowedMethods: []string{http.MethodGet, http.MethodPost},
		AllowedHeaders: []string{"*"},
		ExposedHeaders: append([]string{"Retry-After", "WWW-Authenticate"}, h.options.ExposedHeaders...),
		MaxAge:         600,
	}
	anyone := cors.New(options).Handler(next)
	options.AllowOriginFunc, options.AllowCredentials = origins.trusts, true
	trusted := cors.New(options).Handler(next)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.URL.Path != graphQLPath:
			next.ServeHTTP(w, r)
		case origins.isPublic() && !origins.trusts(r.Header.Get("Origin")):
			anyone.ServeHTTP(w, r)
		default:
			trusted.ServeHTTP(w, r)
		}
	})
}
