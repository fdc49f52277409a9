// Command embedded serves a gateway from a program of its own, with one field
// that is resolved in Go. Run it in this folder.
package main

import (
	"context"
	"log"
	"net/http"
	"time"

	"github.com/breakwater-graphql/breakwater"
	"github.com/breakwater-graphql/breakwater/errmap"
)

type parcel struct {
	Grams   int  `json:"grams"`
	Express bool `json:"express"`
}

type postage struct {
	Cents int `json:"cents"`
	Days  int `json:"days"`
}

func price(_ context.Context, parcels []parcel) ([]breakwater.Result[postage], error) {
	results := make([]breakwater.Result[postage], len(parcels))
	for i, p := range parcels {
		switch cents := 300 + p.Grams/10; {
		case p.Grams > 30_000:
			results[i].Err = errmap.New(errmap.FailedPrecondition, "a parcel over 30 kg goes by freight")
		case p.Express:
			results[i].Value = postage{Cents: 2 * cents, Days: 1}
		default:
			results[i].Value = postage{Cents: cents, Days: 4}
		}
	}
	return results, nil
}

func load(ctx context.Context) (*breakwater.Gateway, error) {
	return breakwater.Load(ctx, "gateway.yaml", breakwater.Options{
		Resolvers: map[string]breakwater.Resolver{"postage": breakwater.Batch(price)},
	})
}

func main() {
	gateway, err := load(context.Background())
	if err != nil {
		log.Fatal(err)
	}
	routes := http.NewServeMux()
	routes.Handle("/graphql", gateway)
	server := http.Server{Addr: gateway.Address(), Handler: routes, ReadHeaderTimeout: 10 * time.Second}
	log.Fatal(server.ListenAndServe())
}
