package httppolicy_test

import (
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/breakwater-graphql/breakwater/policy/httppolicy"
)

func TestHeadKeepsTheContentLength(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.Header().Set("Content-Length", "1234") }))
	defer server.Close()
	request, err := http.NewRequestWithContext(t.Context(), http.MethodHead, server.URL, nil)
	if err != nil {
		t.Fatal(err)
	}
	response, err := httppolicy.New(httppolicy.Options{}).RoundTrip(request)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	if response.ContentLength != 1234 {
		t.Errorf("got a length of %d", response.ContentLength)
	}
}
