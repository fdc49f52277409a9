package breakwater_test

import (
	"context"
	"encoding/json"
	"fmt"
	"log"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"

	"github.com/breakwater-graphql/breakwater"
	"github.com/breakwater-graphql/breakwater/errmap"
)

// A resolver answers all of a query's inputs at once, and may fail each alone.
func Example() {
	postage := breakwater.Batch(func(_ context.Context, weights []int) ([]breakwater.Result[int], error) {
		results := make([]breakwater.Result[int], len(weights))
		for i, grams := range weights {
			if results[i].Value = 100 + grams/10; grams > 2000 {
				results[i].Err = errmap.Invalid("TOO_HEAVY", "a parcel may weigh at most 2 kg")
			}
		}
		return results, nil
	})
	gateway, err := breakwater.Load(context.Background(), "testdata/postage/gateway.yaml", breakwater.Options{
		Resolvers: map[string]breakwater.Resolver{"postage": postage},
		Logger:    slog.New(slog.DiscardHandler),
	})
	if err != nil {
		log.Fatal(err)
	}
	defer gateway.Close()

	request := httptest.NewRequest(http.MethodPost, "/graphql", strings.NewReader(`{"query": "{ light: cents(grams: 500) heavy: cents(grams: 9000) }"}`))
	request.Header.Set("Content-Type", "application/json")
	recorder := httptest.NewRecorder()
	gateway.ServeHTTP(recorder, request)

	var response struct {
		Data   json.RawMessage
		Errors []struct{ Extensions struct{ Code string } }
	}
	if err := json.Unmarshal(recorder.Body.Bytes(), &response); err != nil {
		panic(err)
	}
	fmt.Println(string(response.Data), response.Errors[0].Extensions.Code)
	// Output: {"light":150,"heavy":null} TOO_HEAVY
}
