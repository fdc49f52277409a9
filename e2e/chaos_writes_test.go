//go:build unix

package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"sync"
	"testing"

	"github.com/breakwater-graphql/breakwater/e2e/harness"
)

// placeOrderIn has no idempotency key, so the shop takes a repeat for a new order.
func placeOrderIn(city string) string {
	return fmt.Sprintf(`mutation {
		placeOrder(input: {customerId: "c-2", address: {city: %q}, lines: [{sku: "rope", quantity: 2}]}) { id city total customer { name } }
	}`, city)
}

// placedOrders asks the service itself for the ids of its new orders, by city.
func placedOrders(t *testing.T, orders *harness.ShopService) map[string][]string {
	t.Helper()
	const samples = 5
	ids := map[string][]string{}
	for number := samples + 1; ; number++ {
		reply, err := http.Get(fmt.Sprintf("%s/orders/o-%d", orders.DirectURL, number))
		if err != nil {
			t.Fatal(err)
		}
		var order struct {
			ID      string
			Address struct{ City string }
		}
		err = json.NewDecoder(reply.Body).Decode(&order)
		reply.Body.Close()
		if err != nil {
			t.Fatal(err)
		}
		if reply.StatusCode == http.StatusNotFound {
			return ids
		}
		ids[order.Address.City] = append(ids[order.Address.City], order.ID)
	}
}

// receipt is what a client was told of its write. With neither field set, it was not applied.
type receipt struct {
	id      string
	unknown bool
}

// writeAudit compares what clients were told with what the service did. Each
// write is known by its city.
type writeAudit struct {
	// writing is held by each write, so that an audit can keep them out.
	writing sync.RWMutex
	applied map[string][]string

	mu       sync.Mutex
	receipts map[string]receipt
}

func (a *writeAudit) write(t *testing.T, client *harness.Gateway, city string) *harness.Response {
	t.Helper()
	a.writing.RLock()
	defer a.writing.RUnlock()
	answer := client.Query(t, placeOrderIn(city))
	var data struct{ PlaceOrder struct{ ID string } }
	if err := json.Unmarshal(answer.Data, &data); err != nil {
		t.Errorf("%v: %s", err, answer.Body)
	}
	told := receipt{id: data.PlaceOrder.ID}
	checkChaosAnswer(t, answer, object{"placeOrder": object{
		"id": told.id, "city": city, "total": 42.5, "customer": object{"name": "Slipway Repairs"},
	}})
	for _, e := range answer.Errors {
		told.unknown = e["outcomeUnknown"] == true
		if placed := told.id != ""; e["retryable"] == (placed || told.unknown) || placed != (e["applied"] == true) {
			t.Errorf("the flags of a write's error are wrong: %s", answer.Body)
		}
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	a.receipts[city] = told
	return answer
}

// kill reads the service's orders first, since they die with it.
func (a *writeAudit) kill(t *testing.T, orders *harness.ShopService) {
	t.Helper()
	a.writing.Lock()
	defer a.writing.Unlock()
	a.collect(t, orders)
	orders.Strike(harness.Killed)
}

func (a *writeAudit) collect(t *testing.T, orders *harness.ShopService) {
	t.Helper()
	for city, ids := range placedOrders(t, orders) {
		a.applied[city] = append(a.applied[city], ids...)
	}
}

func (a *writeAudit) check(t *testing.T) {
	t.Helper()
	var confirmed, lostReplies, refused int
	for city, told := range a.receipts {
		switch ids := a.applied[city]; {
		case len(ids) > 1:
			t.Errorf("the write %s was applied %d times: %v", city, len(ids), ids)
		case told.unknown:
			lostReplies += len(ids)
		case told.id == "" && len(ids) == 0:
			refused++
		case slices.Equal(ids, []string{told.id}):
			confirmed++
		default:
			t.Errorf("the write %s made the orders %v, and its client was told %q", city, ids, told.id)
		}
	}
	t.Logf("%d writes: %d confirmed, %d refused, %d applied with the reply lost", len(a.receipts), confirmed, refused, lostReplies)
	if confirmed == 0 || refused == 0 || lostReplies == 0 {
		t.Error("want some writes of each kind")
	}
}
