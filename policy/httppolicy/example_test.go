package httppolicy_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"

	"github.com/breakwater-graphql/breakwater/errmap"
	"github.com/breakwater-graphql/breakwater/policy/httppolicy"
)

func Example() {
	calls := 0
	service := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		calls++
		w.WriteHeader(http.StatusServiceUnavailable)
	}))
	defer service.Close()

	client := &http.Client{Transport: httppolicy.New(httppolicy.Options{Errors: errmap.Upstream{Name: "orders"}})}
	response, err := client.Get(service.URL)
	if err == nil {
		response.Body.Close()
	}
	failure := errmap.From(err)
	fmt.Printf("%s, after %d calls (retryable: %t)\n", failure.Message, calls, failure.Retryable)
	// Output: orders is unavailable, after 3 calls (retryable: true)
}
