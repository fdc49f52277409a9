//go:build interop && unix

package interop

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	trace "go.opentelemetry.io/proto/otlp/trace/v1"

	"github.com/breakwater-graphql/breakwater/e2e/harness"
	"github.com/breakwater-graphql/breakwater/internal/shop"
)

type composeService struct {
	Build       *struct{}
	Command     []string
	Environment map[string]string
	Healthcheck struct{ Test []string }
	Ports       []struct {
		HostIP string `json:"host_ip"`
		Target json.Number
	}
}

// readCompose returns the services as Compose itself understands the file.
func readCompose(t *testing.T) map[string]composeService {
	t.Helper()
	t.Setenv("DO_NOT_TRACK", "1")
	t.Setenv("OTEL_SDK_DISABLED", "true")
	var project struct{ Services map[string]composeService }
	if err := json.Unmarshal([]byte(run(t, "docker-compose", "-f", "../docker-compose.yml", "config", "--format", "json")), &project); err != nil {
		t.Fatal(err)
	}
	return project.Services
}

// port returns the ":NUMBER" that a service listens on.
func (s composeService) port() string { return s.Command[slices.Index(s.Command, "--listen")+1] }

func TestComposePublishesOnLoopbackOnly(t *testing.T) {
	services := readCompose(t)
	for name, service := range services {
		for _, port := range service.Ports {
			if port.HostIP != "127.0.0.1" {
				t.Errorf("%s publishes %s on %q", name, port.Target, port.HostIP)
			}
		}
	}
	if gateway := services["gateway"]; len(gateway.Ports) != 1 || ":"+gateway.Ports[0].Target.String() != gateway.port() {
		t.Errorf("the gateway listens on %s, and publishes %v", gateway.port(), gateway.Ports)
	}
}

func TestComposeKafkaIsWhatTheShopNeeds(t *testing.T) {
	services := readCompose(t)
	if got := services["topics"].Command; !slices.Equal(got, shop.Topics()) {
		t.Errorf("it makes the topics %q, want %q", got, shop.Topics())
	}
	advertised, url := services["kafka"].Environment["KAFKA_ADVERTISED_LISTENERS"], services["gateway"].Environment["EVENTS_URL"]
	if strings.Replace(advertised, "PLAINTEXT", "kafka", 1) != url {
		t.Errorf("the broker advertises %s, and the gateway looks at %s", advertised, url)
	}
}

// composition runs services as processes, with a loopback address in place of each one's name and port.
type composition struct {
	t        *testing.T
	services map[string]composeService
	// addresses maps NAME:PORT to its stand-in.
	addresses map[string]string
}

// localURL fails the test for a URL that leads to no service.
func (c composition) localURL(url, from string) string {
	c.t.Helper()
	scheme, rest, _ := strings.Cut(strings.Replace(url, "127.0.0.1", from, 1), "://")
	host, _, _ := strings.Cut(rest, "/")
	if c.addresses[host] == "" {
		c.t.Fatalf("%s names %s, where nothing listens", from, url)
	}
	return scheme + "://" + c.addresses[host] + strings.TrimPrefix(rest, host)
}

func (c composition) start(name string) *harness.Process {
	c.t.Helper()
	service := c.services[name]
	paths := strings.NewReplacer(service.port(), c.addresses[name+service.port()], "/usr/share/breakwater/", "../examples/")
	var args []string
	for _, arg := range service.Command {
		args = append(args, paths.Replace(arg))
	}
	cmd := harness.Command(c.t, args...)
	for variable, value := range service.Environment {
		if strings.Contains(value, "://") {
			value = c.localURL(value, name)
		}
		cmd.Env = append(cmd.Env, variable+"="+value)
	}
	process := harness.StartProcess(c.t, cmd)
	process.Await(name+" to be healthy", func() bool { return c.isHealthy(name) })
	return process
}

func (c composition) isHealthy(name string) bool {
	c.t.Helper()
	test := c.services[name].Healthcheck.Test
	if len(test) != 4 || test[0] != "CMD" || test[1] != "gateway" {
		c.t.Fatalf("the image cannot run the health check of %s: %q", name, test)
	}
	return harness.Run(c.t, test[2], c.localURL(test[3], name)).ExitCode == 0
}

func TestComposeDemoAsProcesses(t *testing.T) {
	jaeger := harness.NewCollector(t, "http/protobuf")
	_, collectorAddress, _ := strings.Cut(jaeger.Env[0], "://")
	c := composition{t, readCompose(t), map[string]string{"jaeger:4318": collectorAddress, "kafka:9092": harness.StartShopBroker(t)}}
	running := map[string]*harness.Process{}
	for name, service := range c.services {
		if service.Build != nil {
			c.addresses[name+service.port()] = harness.SpareAddress(t)
			if name != "gateway" {
				running[name] = c.start(name)
			}
		}
	}
	gateway := harness.Attach(c.start("gateway"))

	const (
		query = `{ order(id: "o-1") { customer { tier } reviews { rating } lines { product { stock } } } }`
		data  = `{"order": {"customer": {"tier": "GOLD"}, "reviews": [{"rating": 5}], "lines": [{"product": {"stock": 140}}]}}`
	)
	gateway.Query(t, query).Want(data)

	running["inventory"].Terminate()
	if c.isHealthy("inventory") || !c.isHealthy("gateway") {
		t.Error("want only the stopped service to be unhealthy")
	}
	outage := gateway.Query(t, query)
	outage.Want(strings.Replace(data, "140", "null", 1), `{"upstream": "inventory", "code": "UNAVAILABLE", "retryable": true}`)
	for _, e := range outage.Errors {
		gateway.Await("the error's trace", func() bool { return len(jaeger.Trace(e.Text("traceId"), trace.Span_SPAN_KIND_SERVER)) > 0 })
	}

	completions := gateway.Stream(t, "text/event-stream", `subscription { orderCompleted { order { id } } }`)
	if answer := gateway.Query(t, readFile(t, "../examples/shop/ops/submit-order.graphql")); len(answer.Errors) > 0 {
		t.Fatalf("the order was not accepted: %s", answer.Body)
	}
	gateway.Await("the order to reach the last retry topic", func() bool { return strings.Contains(gateway.Log(), "a partition is paused") })
	gateway.Query(t, `{ order(id: "o-6") { id } }`).Want(`{"order": null}`)

	running["inventory"] = c.start("inventory")
	completions.Next().Want(`{"orderCompleted": {"order": {"id": "o-6"}}}`)
	completions.HangUp()
	gateway.Await("the stock to return", func() bool { return len(gateway.Query(t, query).Errors) == 0 })
	gateway.Query(t, query).Want(strings.Replace(data, "140", "138", 1))

	gateway.Terminate()
	for _, process := range running {
		process.Terminate()
	}
}
