package e2e

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/breakwater-graphql/breakwater/e2e/harness"
	"github.com/breakwater-graphql/breakwater/internal/config"
)

// manifest has the members that the tests read, of every kind of object.
type manifest struct {
	APIVersion string `yaml:"apiVersion"`
	Kind       string
	Metadata   struct{ Name string }
	Data       map[string]string
	Spec       struct {
		Replicas int
		Selector map[string]any
		Ports    []struct {
			Port       string
			TargetPort string `yaml:"targetPort"`
		}
		Template struct {
			Metadata struct{ Labels map[string]any }
			Spec     struct {
				GraceSeconds int `yaml:"terminationGracePeriodSeconds"`
				Containers   []podContainer
			}
		}
	}
}

type podContainer struct {
	Args  []string
	Ports []struct {
		Name   string
		Number string `yaml:"containerPort"`
	}
	Readiness podProbe `yaml:"readinessProbe"`
	Liveness  podProbe `yaml:"livenessProbe"`
}

type podProbe struct {
	HTTP     struct{ Path, Port string } `yaml:"httpGet"`
	GRPC     struct{ Port string }
	Period   int `yaml:"periodSeconds"`
	Failures int `yaml:"failureThreshold"`
}

// address returns ":NUMBER" for a port's name or number.
func (c podContainer) address(port string) string {
	for _, declared := range c.Ports {
		if declared.Name == port {
			return ":" + declared.Number
		}
	}
	return ":" + port
}

// readManifests returns the example's objects by KIND/NAME.
func readManifests(t *testing.T) map[string]manifest {
	t.Helper()
	objects := map[string]manifest{}
	files, _ := filepath.Glob("../examples/kubernetes/*.yaml")
	for _, file := range files {
		text, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		for decoder := yaml.NewDecoder(bytes.NewReader(text)); ; {
			var m manifest
			err := decoder.Decode(&m)
			if errors.Is(err, io.EOF) {
				break
			}
			if err != nil || m.APIVersion == "" || m.Kind == "" || m.Metadata.Name == "" {
				t.Fatalf("%s has a bad object (%v): %+v", file, err, m)
			}
			objects[m.Kind+"/"+m.Metadata.Name] = m
		}
	}
	return objects
}

// servedBy returns the container behind a Service, and the address that it is sent to.
func servedBy(t *testing.T, objects map[string]manifest, name string) (podContainer, string) {
	t.Helper()
	service, pod := objects["Service/"+name].Spec, objects["Deployment/"+name].Spec.Template
	if len(service.Ports) != 1 || len(pod.Spec.Containers) != 1 || !maps.Equal(service.Selector, pod.Metadata.Labels) {
		t.Fatalf("the Service %s does not lead to one port of one container", name)
	}
	container := pod.Spec.Containers[0]
	return container, container.address(service.Ports[0].TargetPort)
}

// loadPodConfig saves the ConfigMap's file, with the image's paths and the
// cluster's names replaced, and also loads it with the names as they are.
func loadPodConfig(t *testing.T, objects map[string]manifest) (c *config.Config, runnable string) {
	t.Helper()
	folder, err := filepath.Abs(shopFolder)
	if err != nil {
		t.Fatal(err)
	}
	save := func(text string) string {
		file := filepath.Join(t.TempDir(), "gateway.yaml")
		if err := os.WriteFile(file, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		return file
	}
	text := strings.ReplaceAll(objects["ConfigMap/gateway"].Data["gateway.yaml"], "/usr/share/breakwater/shop", folder)
	c, problems := config.Load(save(text), func(string) (string, bool) { return "", false })
	if problems != nil {
		t.Fatal(problems)
	}
	for _, upstream := range c.Upstreams {
		text = strings.ReplaceAll(text, upstream.URL.Host, harness.RefusingAddress(t))
	}
	return c, save(strings.ReplaceAll(text, fmt.Sprintf("%q", c.Admin), "127.0.0.1:0"))
}

func TestKubernetesProbesAndGracePeriodFitTheShutdown(t *testing.T) {
	t.Parallel()
	objects := readManifests(t)
	c, runnable := loadPodConfig(t, objects)
	container, address := servedBy(t, objects, "gateway")
	ready, live := container.Readiness, container.Liveness
	deployment := objects["Deployment/gateway"].Spec

	const lastSpans = 3 * time.Second
	grace := time.Duration(deployment.Template.Spec.GraceSeconds) * time.Second
	if needed := c.Shutdown.DrainDelay + c.Shutdown.Timeout + lastSpans; grace <= needed {
		t.Errorf("the grace period is %v, and a shutdown may take %v", grace, needed)
	}
	if noticed := time.Duration(ready.Period*ready.Failures) * time.Second; noticed == 0 || noticed >= c.Shutdown.DrainDelay {
		t.Errorf("readiness fails after %v, and the port closes after %v", noticed, c.Shutdown.DrainDelay)
	}
	if c.Shutdown.Timeout <= c.Limits.RequestTimeout {
		t.Errorf("a request may take %v, and a shutdown waits %v", c.Limits.RequestTimeout, c.Shutdown.Timeout)
	}
	if deployment.Replicas < 2 {
		t.Errorf("%d replicas cannot cover for each other", deployment.Replicas)
	}
	for _, used := range []string{address, container.address(ready.HTTP.Port), container.address(live.HTTP.Port)} {
		if used != c.Listen {
			t.Errorf("the manifest uses %s, and the gateway listens on %s", used, c.Listen)
		}
	}

	// With every upstream down, the pod is still ready. Once told to stop, it is only alive.
	gateway := harness.StartFile(t, runnable)
	passes := func(p podProbe) bool {
		return gateway.Do(t, http.MethodGet, p.HTTP.Path, nil, "").Status == http.StatusOK
	}
	if !passes(ready) || !passes(live) {
		t.Error("a probe fails at the start")
	}
	gateway.Signal(syscall.SIGTERM)
	gateway.Await("readiness to fail", func() bool { return !passes(ready) })
	if !passes(live) {
		t.Error("liveness fails while the gateway drains")
	}
	gateway.WantExit(0)
}

func TestKubernetesServicesAreWhereTheConfigLooks(t *testing.T) {
	t.Parallel()
	objects := readManifests(t)
	c, _ := loadPodConfig(t, objects)
	for _, upstream := range c.Upstreams {
		name := upstream.URL.Hostname()
		container, address := servedBy(t, objects, name)
		probe, listen := container.Readiness, slices.Index(container.Args, address)
		if listen < 0 || objects["Service/"+name].Spec.Ports[0].Port != upstream.URL.Port() ||
			container.address(probe.HTTP.Port+probe.GRPC.Port) != address {
			t.Fatalf("the ports of %s do not agree", name)
		}
		container.Args[listen] = "127.0.0.1:0"
		scheme := "http://"
		if probe.GRPC.Port != "" {
			scheme = "grpc://"
		}
		running := harness.StartProcess(t, harness.Command(t, container.Args...))
		if result := harness.Run(t, "health", "--timeout", "20s", scheme+running.Address()+probe.HTTP.Path); result.ExitCode != 0 {
			t.Errorf("the probe of %s fails: %s", name, result.Stderr)
		}
	}
}
