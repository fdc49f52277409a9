package main

import (
	"net/http/httptest"
	"testing"

	"github.com/breakwater-graphql/breakwater/e2e/harness"
)

func TestOneHeavyParcelCostsOnlyItsPostage(t *testing.T) {
	parcels := harness.NewREST(t)
	parcels.Handle("/parcels", harness.JSON(`[{"id": "p1", "grams": 500}, {"id": "p2", "grams": 40000}]`))
	t.Setenv("PARCELS_URL", parcels.URL)
	gateway, err := load(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	defer gateway.Close()
	server := httptest.NewServer(gateway)
	defer server.Close()

	harness.ClientOf(server).Query(t, "{ parcels { id postage(express: true) { cents days } } }").Want(
		`{"parcels": [{"id": "p1", "postage": {"cents": 700, "days": 1}}, {"id": "p2", "postage": null}]}`,
		`{"path": ["parcels", 1, "postage"], "code": "FAILED_PRECONDITION", "message": "a parcel over 30 kg goes by freight", "upstream": "postage"}`)
}
