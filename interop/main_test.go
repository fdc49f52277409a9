//go:build interop

// Package interop tests the gateway with programs that others wrote. Run it
// with `make interop`, which first compiles the TypeScript here.
package interop

import (
	"context"
	"os"
	"os/exec"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/breakwater-graphql/breakwater/e2e/harness"
	"github.com/breakwater-graphql/breakwater/interop/broker"
)

func TestMain(m *testing.M) { harness.Main(m) }

// The broker takes seconds to start, so tests share one. It ends with this process.
var sharedBroker = sync.OnceValues(func() (*broker.Broker, error) {
	return broker.Start(context.Background(), "../bin/kafka")
})

// apacheKafka returns the shared broker, on which a test names its own topics and groups.
func apacheKafka(t *testing.T) *broker.Broker {
	t.Helper()
	b, err := sharedBroker()
	if err != nil {
		t.Fatal(err)
	}
	return b
}

// run runs a program to a successful end, and returns its standard output.
func run(t *testing.T, program string, args ...string) string {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	defer cancel()
	var stderr strings.Builder
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Stderr = &stderr
	stdout, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s%s", program, err, stdout, &stderr)
	}
	return string(stdout)
}

func readFile(t *testing.T, name string) string {
	t.Helper()
	content, err := os.ReadFile(name)
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}
