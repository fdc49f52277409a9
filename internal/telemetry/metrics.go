package telemetry

import (
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"github.com/breakwater-graphql/breakwater/errmap"
)

// metrics take their labels from the config, the schema and fixed sets. Nothing
// that a client or an upstream says, not even an error's code, becomes one.
type metrics struct {
	registry                              *prometheus.Registry
	requests, attempts, refusals, records *prometheus.CounterVec
	requestTime, attemptTime              *prometheus.HistogramVec
	shed                                  prometheus.Counter
}

func newMetrics() *metrics {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	factory := promauto.With(registry)
	counter := func(name, help string, labels ...string) *prometheus.CounterVec {
		return factory.NewCounterVec(prometheus.CounterOpts{Name: name, Help: help}, labels)
	}
	histogram := func(name, help string, labels ...string) *prometheus.HistogramVec {
		buckets := append([]float64{.0005, .001, .0025}, prometheus.DefBuckets...)
		return factory.NewHistogramVec(prometheus.HistogramOpts{Name: name, Help: help, Buckets: buckets}, labels)
	}
	return &metrics{
		registry:    registry,
		requests:    counter("breakwater_requests_total", "Requests answered.", "route", "status", "outcome"),
		requestTime: histogram("breakwater_request_duration_seconds", "Time to answer a request.", "route"),
		shed:        counter("breakwater_requests_shed_total", "Requests turned away at limits.concurrency.").WithLabelValues(),
		attempts:    counter("breakwater_upstream_attempts_total", "Attempts to call an upstream.", "upstream", "operation", "outcome"),
		attemptTime: histogram("breakwater_upstream_attempt_duration_seconds", "Time of one attempt.", "upstream", "operation"),
		records:     counter("breakwater_records_total", "Records that consumers have taken up.", "consumer", "topic", "outcome"),
		refusals:    counter("breakwater_upstream_refusals_total", "Calls that the gateway itself failed.", "upstream", "operation", "outcome"),
	}
}

// Registry holds the metrics, or is nil if they are off.
func (t *Telemetry) Registry() *prometheus.Registry {
	if t.metrics == nil {
		return nil
	}
	return t.metrics.registry
}

type operationMetrics struct {
	successes          prometheus.Counter
	attempts, refusals *prometheus.CounterVec
	attemptTime        prometheus.Observer
}

func (m *metrics) operation(upstream, operation string) *operationMetrics {
	labels := prometheus.Labels{"upstream": upstream, "operation": operation}
	attempts := m.attempts.MustCurryWith(labels)
	return &operationMetrics{
		successes:   attempts.WithLabelValues(outcomeLabel(0)),
		attempts:    attempts,
		refusals:    m.refusals.MustCurryWith(labels),
		attemptTime: m.attemptTime.With(labels),
	}
}

func (m *operationMetrics) attempted(took time.Duration, err *errmap.Error) {
	m.attemptTime.Observe(took.Seconds())
	if err == nil {
		m.successes.Inc()
		return
	}
	m.attempts.WithLabelValues(outcomeLabel(err.Category)).Inc()
}

func outcomeLabel(c errmap.Category) string {
	if c == 0 {
		return "OK"
	}
	return c.String()
}
