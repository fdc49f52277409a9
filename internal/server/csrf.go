package server

import "net/http"

// preventCSRF refuses a GET or a WebSocket that a page on another site may have made with its
// visitor's cookies and without a CORS preflight. A POST needs no such check,
// since it must be application/json, for which a browser always asks first.
func (h *Handler) preventCSRF(next http.Handler) http.Handler {
	protection := http.NewCrossOriginProtection()
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodGet && r.URL.Path == graphQLPath && !wasPreflighted(r.Header) && !h.options.Origins.admits(r.Header) {
			// The standard check lets every GET pass.
			asPost := *r
			asPost.Method = http.MethodPost
			if protection.Check(&asPost) != nil {
				advice := ", or send the header Content-Type: application/json or Apollo-Require-Preflight"
				if isUpgrade(r.Header) {
					advice = " by name to open a socket, or use server-sent events"
				}
				refuse(w, r, http.StatusForbidden, badRequest("a page on another site must be in cors.origins"+advice))
				return
			}
		}
		next.ServeHTTP(w, r)
	})
}

// wasPreflighted looks for a header that no browser sends across sites unasked.
func wasPreflighted(header http.Header) bool {
	return isJSON(header.Get("Content-Type")) || header.Get("Apollo-Require-Preflight") != "" || header.Get("X-Apollo-Operation-Name") != ""
}
