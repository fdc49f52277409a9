//go:build interop

package interop

import (
	"net"
	"net/http"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/breakwater-graphql/breakwater/e2e/harness"
)

const (
	exampleFolder = "../examples/temporal-prometheus/"

	bothQuery = `{
		namespace(name: "default") { name state retention workflows { id type status closeTime } }
		samples(query: "label_replace(vector(40 + 2), 'name', 'a&b', '', '')") { labels }
	}`
	namespaceData = `"namespace": {"name": "default", "state": "REGISTERED", "retention": "86400s",
		"workflows": [{"id": "w-1", "type": "Ship", "status": "RUNNING", "closeTime": null}]}`
	samplesData = `"samples": [{"labels": {"name": "a&b"}}]`
)

type realServers struct {
	temporal, prometheus *harness.Process
	gateway              *harness.Gateway
}

func TestTemporalAndPrometheusInOneQuery(t *testing.T) {
	gateway := startRealServers(t).gateway

	overview := gateway.Query(t, readFile(t, exampleFolder+"overview.graphql"))
	values := regexp.MustCompile(`"startTime":"20\d\d-[\d-]+T[\d:.]+Z".*"value":\[[\d.]+,"42"\]`)
	if len(overview.Errors) > 0 || !values.Match(overview.Data) {
		t.Errorf("the example's query gave %s", overview.Body)
	}

	gateway.Query(t, `{
		absent: namespace(name: "absent") { name }
		namespace(name: "default") { name workflows(filter: "not a filter") { id } }
		samples(query: "sum(") { value }
	}`).Want(`{"absent": null, "namespace": {"name": "default", "workflows": null}, "samples": null}`,
		`{"path": ["namespace", "workflows"], "upstream": "temporal", "category": "INVALID_ARGUMENT", "retryable": false}`,
		`{"path": ["samples"], "upstream": "prometheus", "category": "INVALID_ARGUMENT", "retryable": false}`)
}

func TestPrometheusFieldsOutliveTemporal(t *testing.T) {
	servers := startRealServers(t)
	servers.temporal.Kill()
	servers.gateway.Query(t, bothQuery).Want(`{"namespace": null, `+samplesData+`}`,
		`{"path": ["namespace"], "upstream": "temporal", "category": "UNAVAILABLE", "retryable": true}`)
}

func TestTemporalFieldsOutlivePrometheus(t *testing.T) {
	servers := startRealServers(t)
	servers.prometheus.Kill()
	servers.gateway.Query(t, bothQuery).Want(`{`+namespaceData+`, "samples": null}`,
		`{"path": ["samples"], "upstream": "prometheus", "category": "UNAVAILABLE", "retryable": true}`)
}

// startRealServers returns once the gateway has answered bothQuery in full.
func startRealServers(t *testing.T) realServers {
	t.Helper()
	prometheus, prometheusURL := startPrometheus(t)
	temporal, temporalURL := startTemporal(t)
	gateway := harness.StartFile(t, exampleFolder+"gateway.yaml", "TEMPORAL_URL="+temporalURL, "PROMETHEUS_URL="+prometheusURL)

	// Temporal lists a workflow a moment after starting it.
	var response *harness.Response
	harness.Await(t, "the workflow to be listed", func() bool {
		response = gateway.Query(t, bothQuery)
		return !strings.Contains(response.Body, `"workflows":[]`)
	})
	response.Want(`{` + namespaceData + `, ` + samplesData + `}`)
	return realServers{temporal, prometheus, gateway}
}

func startPrometheus(t *testing.T) (server *harness.Process, url string) {
	t.Helper()
	server = harness.StartProcess(t, exec.Command("prometheus", "--config.file", exampleFolder+"prometheus.yml",
		"--storage.tsdb.path", t.TempDir(), "--web.listen-address", "127.0.0.1:0"))
	url = "http://" + server.Address()
	server.Await("Prometheus to be ready", func() bool {
		response, err := http.Get(url + "/-/ready")
		if err != nil {
			return false
		}
		defer response.Body.Close()
		return response.StatusCode == http.StatusOK
	})
	return server, url
}

// startTemporal starts the development server, with one running workflow.
func startTemporal(t *testing.T) (server *harness.Process, url string) {
	t.Helper()
	t.Setenv("TEMPORAL_VERSION_CHECK_DISABLED", "1")
	ports := freePorts(t, 2)
	address := "127.0.0.1:" + ports[0]
	server = harness.StartProcess(t, exec.Command("temporal", "server", "start-dev", "--headless",
		"--ip", "127.0.0.1", "--port", ports[0], "--http-port", ports[1]))
	server.Await("Temporal to start a workflow", func() bool {
		return exec.CommandContext(t.Context(), "temporal", "workflow", "start", "--address", address,
			"--disable-config-file", "--disable-config-env", "--command-timeout", "10s",
			"--workflow-id", "w-1", "--type", "Ship", "--task-queue", "unattended").Run() == nil
	})
	return server, "grpc://" + address
}

// freePorts is for a server that cannot be given port 0.
func freePorts(t *testing.T, n int) []string {
	t.Helper()
	var ports []string
	for range n {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			t.Fatal(err)
		}
		defer listener.Close()
		_, port, _ := strings.Cut(listener.Addr().String(), ":")
		ports = append(ports, port)
	}
	return ports
}
