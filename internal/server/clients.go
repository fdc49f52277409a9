package server

import (
	"context"
	"net/http"

	"github.com/breakwater-graphql/breakwater/errmap"
	"github.com/breakwater-graphql/breakwater/internal/identity"
)

// identify finds out who the client is.
func (h *Handler) identify(next http.Handler) http.Handler {
	if h.options.JWT == nil {
		return next
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != graphQLPath {
			next.ServeHTTP(w, r)
			return
		}
		ctx, err := h.authenticate(r.Context(), r.Header)
		if err == nil {
			if identity.From(ctx) != nil { // a shared cache does not know that a cookie or a header was a token
				w.Header().Set("Cache-Control", "private, no-store")
			}
			next.ServeHTTP(w, r.WithContext(ctx))
			return
		}
		if err.Category == errmap.Unauthenticated {
			w.Header().Set("WWW-Authenticate", `Bearer error="invalid_token"`)
		}
		refuse(w, r, err.Category.HTTPStatus(), err)
	})
}

func (h *Handler) authenticate(ctx context.Context, header http.Header) (context.Context, *errmap.Error) {
	if h.options.JWT == nil {
		return ctx, nil
	}
	id, err := h.options.JWT.Authenticate(ctx, header)
	if err != nil && !err.Category.CallerFault() {
		h.options.Telemetry.Log().ErrorContext(ctx, "cannot verify tokens", "cause", err.Cause)
	}
	return identity.With(ctx, id), err
}

func (h *Handler) limitRate(next http.Handler) http.Handler {
	if h.options.RateLimit == nil {
		return next
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == graphQLPath {
			if err := h.options.RateLimit.Take(r); err != nil {
				refuse(w, r, http.StatusTooManyRequests, err)
				return
			}
		}
		next.ServeHTTP(w, r)
	})
}
