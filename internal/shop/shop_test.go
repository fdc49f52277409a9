package shop

import (
	"net"
	"slices"
	"strings"
	"testing"

	example "github.com/breakwater-graphql/breakwater/examples/shop"
)

// start runs a service until the test ends, and returns its address.
func start(t *testing.T, name string) string {
	t.Helper()
	services := Services()
	service := services[slices.IndexFunc(services, func(s Service) bool { return s.Name == name })]
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	stopped := make(chan error)
	go func() { stopped <- service.Serve(t.Context(), listener) }()
	t.Cleanup(func() {
		if err := <-stopped; err != nil {
			t.Error(err)
		}
	})
	return listener.Addr().String()
}

func TestExampleConfigFindsEachServiceByDefault(t *testing.T) {
	config, err := example.Files.ReadFile("gateway.yaml")
	if err != nil {
		t.Fatal(err)
	}
	for _, s := range Services() {
		if want := s.Reference(); !strings.Contains(string(config), want) {
			t.Errorf("gateway.yaml lacks %s", want)
		}
	}
}
