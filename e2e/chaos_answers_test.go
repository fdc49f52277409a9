//go:build unix

package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/breakwater-graphql/breakwater/e2e/harness"
)

type object = map[string]any

// chaosRead is a query, and its data when nothing is wrong.
type chaosRead struct {
	query string
	data  object
}

// chaosReads differ in their values, so that a reply given to the wrong request shows.
func chaosReads() []chaosRead {
	var reads []chaosRead
	add := func(weight int, query, data string) {
		read := chaosRead{query: query}
		if err := json.Unmarshal([]byte(data), &read.data); err != nil {
			panic(err)
		}
		reads = append(reads, slices.Repeat([]chaosRead{read}, weight)...)
	}
	for i, name := range []string{"North Pier Ferries", "Slipway Repairs", "Low Tide Sailing School"} {
		add(10, fmt.Sprintf(`{ customer(id: "c-%d") { name } }`, i+1), fmt.Sprintf(`{"customer": {"name": %q}}`, name))
	}
	for i, total := range []float64{42.5, 104.9, 79.25, 104.7, 127.5} {
		add(4, fmt.Sprintf(`{ order(id: "o-%d") { total } }`, i+1), fmt.Sprintf(`{"order": {"total": %v}}`, total))
	}
	add(2, `{ product(sku: "compass") { price stock } }`, `{"product": {"price": 58, "stock": 31}}`)
	add(2, `{ product(sku: "fender") { price stock } }`, `{"product": {"price": 17.5, "stock": 0}}`)
	add(1, `{ product(sku: "anchor") { price stock } }`, `{"product": {"price": 89, "stock": "always down"}}`)
	add(3, `{ order(id: "o-2") { reviews { rating } } }`, `{"order": {"reviews": [{"rating": 4}, {"rating": 2}]}}`)
	add(1, wholeShop, wholeShopData(""))
	add(1, `{ orders(first: 3) { customer { tier } reviews { id } lines { product { stock } } } }`, `{"orders": [
		{"customer": {"tier": "GOLD"}, "reviews": [{"id": "r-1"}], "lines": [{"product": {"stock": 140}}]},
		{"customer": {"tier": "STANDARD"}, "reviews": [{"id": "r-2"}, {"id": "r-3"}], "lines": [{"product": {"stock": 12}}, {"product": {"stock": 0}}]},
		{"customer": {"tier": "GOLD"}, "reviews": [], "lines": [{"product": {"stock": 31}}, {"product": {"stock": 140}}]}]}`)
	return reads
}

var (
	upstreamOfField = map[any]string{
		"order": "orders", "orders": "orders", "product": "orders", "placeOrder": "orders",
		"reviews": "reviews", "stock": "inventory", "customer": "customers",
	}
	// privateWords are in the causes of these faults' errors.
	privateWords = []string{"127.0.0.1", "warehouse-7", "dial ", "tcp", "EOF", "reset by", "broken pipe", "rpc error", "transport", "context "}
)

// checkChaosAnswer wants HTTP 200, and each value either right, or null with
// one entry that blames its upstream. The harness has checked the five facts.
func checkChaosAnswer(t *testing.T, answer *harness.Response, want object) {
	t.Helper()
	var got object
	if answer.Status != http.StatusOK || json.Unmarshal(answer.Data, &got) != nil || got == nil {
		t.Errorf("got HTTP %d %s", answer.Status, answer.Body)
		return
	}
	nulls := map[string]string{}
	if !rightOrNull(got, want, nil, nulls) {
		t.Errorf("a value is wrong: got %s\nwant %v", answer.Body, want)
		return
	}
	for _, e := range answer.Errors {
		path := fmt.Sprint(e["path"])
		if upstream := nulls[path]; upstream == "" || upstream != e.Text("upstream") {
			t.Errorf("the entry at %s fits no null: %s", path, answer.Body)
		}
		delete(nulls, path)
	}
	if len(nulls) > 0 {
		t.Errorf("the nulls %v have no entry: %s", nulls, answer.Body)
	}
	for _, word := range privateWords {
		if strings.Contains(answer.Body, word) {
			t.Errorf("%q leaked: %s", word, answer.Body)
		}
	}
}

// rightOrNull compares values, and notes the upstream of each null by its path.
func rightOrNull(got, want any, path []any, nulls map[string]string) bool {
	switch got := got.(type) {
	case nil:
		nulls[fmt.Sprint(path)] = upstreamOfField[path[len(path)-1]]
		return want != nil
	case object:
		want, _ := want.(object)
		for key := range got {
			if !rightOrNull(got[key], want[key], append(path, key), nulls) {
				return false
			}
		}
		return want != nil && len(got) == len(want)
	case []any:
		want, isList := want.([]any)
		for i := range min(len(got), len(want)) {
			if !rightOrNull(got[i], want[i], append(path, i), nulls) {
				return false
			}
		}
		return isList && len(got) == len(want)
	}
	return got == want
}
