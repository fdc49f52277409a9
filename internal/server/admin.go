package server

import (
	"encoding/json"
	"net/http"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/breakwater-graphql/breakwater/errmap"
	"github.com/breakwater-graphql/breakwater/policy"
)

// Admin returns the routes for operators. The telemetry must have metrics on.
// The profiler serves /debug/pprof/, and may be nil.
func (h *Handler) Admin(upstreams func() []policy.Status, profiler http.Handler) http.Handler {
	gauges := prometheus.NewRegistry()
	gauges.MustRegister(statusCollector(upstreams), prometheus.NewGaugeFunc(
		prometheus.GaugeOpts{Name: "breakwater_requests_in_flight", Help: "Requests that count against limits.concurrency."},
		func() float64 { return float64(h.options.Traffic.InFlight()) }))

	routes := http.NewServeMux()
	routes.Handle("GET /metrics", promhttp.HandlerFor(prometheus.Gatherers{h.options.Telemetry.Registry(), gauges}, promhttp.HandlerOpts{}))
	routes.HandleFunc("GET /upstreams", func(w http.ResponseWriter, _ *http.Request) { writeStatus(w, upstreams()) })
	if profiler != nil {
		routes.Handle("/debug/pprof/", profiler)
	}
	routes.Handle("/", h.observe(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		refuse(w, r, http.StatusNotFound, errmap.New(errmap.NotFound, "there is nothing at this path; try GET /metrics or /upstreams"))
	})))
	return h.limitBodyTime(routes)
}

func writeStatus(w http.ResponseWriter, list []policy.Status) {
	type operation struct {
		Upstream  string `json:"upstream"`
		Operation string `json:"operation"`
		Breaker   string `json:"breaker"`
		InFlight  int    `json:"inFlight"`
		Calls     uint64 `json:"calls"`
		Failures  uint64 `json:"failures"`
	}
	operations := make([]operation, len(list))
	for i, s := range list {
		operations[i] = operation{s.Upstream, s.Operation, s.Breaker.String(), s.InFlight, s.Calls, s.Failures}
	}
	w.Header().Set("Content-Type", string(plainJSON))
	_ = json.NewEncoder(w).Encode(map[string]any{"operations": operations}) // only a client that has gone makes this fail
}

// statusCollector reads the policies when it is scraped, so calls pay nothing for it.
type statusCollector func() []policy.Status

var (
	breakerState = prometheus.NewDesc("breakwater_upstream_breaker_state",
		"1 for the state that the circuit breaker is in, and 0 for the others.", []string{"upstream", "operation", "state"}, nil)
	callsInFlight = prometheus.NewDesc("breakwater_upstream_calls_in_flight",
		"Calls that await an answer.", []string{"upstream", "operation"}, nil)
)

func (statusCollector) Describe(descriptions chan<- *prometheus.Desc) {
	descriptions <- breakerState
	descriptions <- callsInFlight
}

func (c statusCollector) Collect(metrics chan<- prometheus.Metric) {
	for _, s := range c() {
		metrics <- prometheus.MustNewConstMetric(callsInFlight, prometheus.GaugeValue, float64(s.InFlight), s.Upstream, s.Operation)
		for _, state := range []policy.BreakerState{policy.Closed, policy.HalfOpen, policy.Open} {
			value := 0.0
			if state == s.Breaker {
				value = 1
			}
			metrics <- prometheus.MustNewConstMetric(breakerState, prometheus.GaugeValue, value, s.Upstream, s.Operation, state.String())
		}
	}
}
