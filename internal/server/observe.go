package server

import "net/http"

// observe gives a request its trace, and records it if anyone is looking.
func (h *Handler) observe(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		route := "/*"
		if r.URL.Path == graphQLPath {
			route = graphQLPath
		}
		ctx, request := h.options.Telemetry.StartRequest(r, route)
		if request != nil {
			recorder := &statusRecorder{w, http.StatusOK}
			defer func() { request.End(recorder.status) }()
			w = recorder
		}
		next.ServeHTTP(w, r.WithContext(ctx))
	})
}

type statusRecorder struct {
	http.ResponseWriter
	status int
}

func (s *statusRecorder) WriteHeader(status int) {
	s.status = status
	s.ResponseWriter.WriteHeader(status)
}

// Unwrap is for http.ResponseController.
func (s *statusRecorder) Unwrap() http.ResponseWriter { return s.ResponseWriter }
