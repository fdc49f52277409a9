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
	trusted, isPublic := cors.New(options).Handler(next), slices.Contains(origins.Allowed, "*")
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.URL.Path != graphQLPath:
			next.ServeHTTP(w, r)
		case isPublic && !origins.trusts(r.Header.Get("Origin")):
			anyone.ServeHTTP(w, r)
		default:
			trusted.ServeHTTP(w, r)
		}
	})
}
