//go:build unix

package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/breakwater-graphql/breakwater/e2e/harness"
)

// wholeShop needs all four services.
const wholeShop = `{
	order(id: "o-1") { total reviews { rating } lines { product { stock } } }
	customer(id: "c-1") { name }
}`

// wholeShopData is the answer to wholeShop, without the named upstream's field.
func wholeShopData(without string) string {
	from := func(upstream, data string) string {
		if upstream == without {
			return "null"
		}
		return data
	}
	order := fmt.Sprintf(`{"total": 42.5, "reviews": %s, "lines": [{"product": {"stock": %s}}]}`,
		from("reviews", `[{"rating": 5}]`), from("inventory", "140"))
	return fmt.Sprintf(`{"order": %s, "customer": %s}`, from("orders", order), from("customers", `{"name": "North Pier Ferries"}`))
}

// serveShop serves the example's schema, with keys added to the config and
// each upstream's timeout given by its name.
func serveShop(t *testing.T, services map[string]*harness.ShopService, keys string, timeout func(upstream string) string) *harness.Gateway {
	t.Helper()
	var config strings.Builder
	config.WriteString(keys + "\nlimits: {request_timeout: 25s}\nupstreams:\n")
	for name, service := range services {
		fmt.Fprintf(&config, "  %s:\n    url: %s\n    policy: {timeout: %s}\n", name, service.URL, timeout(name))
		if name == "inventory" {
			config.WriteString("    protos: [inventory.proto]\n")
		}
	}
	gateway := harness.Start(t, harness.Project{
		Config: config.String(),
		Schema: shopFile(t, "schema.graphql"),
		Files:  map[string]string{"inventory.proto": shopFile(t, "inventory.proto")},
	})
	awaitWholeShop(t, gateway)
	return gateway
}

func patiently(string) string { return "20s" }

// impatientWith keeps a busy machine from timing out the healthy services.
func impatientWith(victim string) func(string) string {
	return func(upstream string) string {
		if upstream == victim {
			return "1s"
		}
		return patiently(upstream)
	}
}

func awaitWholeShop(t *testing.T, gateway *harness.Gateway) {
	t.Helper()
	var answer *harness.Response
	gateway.Await("every service to answer", func() bool {
		answer = gateway.Query(t, wholeShop)
		return len(answer.Errors) == 0
	})
	answer.Want(wholeShopData(""))
}

// stalls reports whether a fault shows as a timeout, and not as a lost connection.
func stalls(fault harness.Fault) bool { return fault == harness.Frozen || fault == harness.Slow }

func categoryOf(fault harness.Fault) string {
	if stalls(fault) {
		return "DEADLINE_EXCEEDED"
	}
	return "UNAVAILABLE"
}

func TestRealFaultCostsOnlyItsOwnFieldUntilItEnds(t *testing.T) {
	for victim, path := range map[string]string{
		"orders":    `["order"]`,
		"reviews":   `["order", "reviews"]`,
		"inventory": `["order", "lines", 0, "product", "stock"]`,
		"customers": `["customer"]`,
	} {
		t.Run(victim, func(t *testing.T) {
			t.Parallel()
			services := harness.StartShop(t)
			gateway := serveShop(t, services, "", impatientWith(victim))
			for _, fault := range harness.Faults() {
				services[victim].Strike(fault)
				// The first answers may be about the connection that the fault began by cutting.
				var answer *harness.Response
				gateway.Await(fmt.Sprintf("%s from a service that is %s", categoryOf(fault), fault), func() bool {
					answer = gateway.Query(t, wholeShop)
					return len(answer.Errors) > 0 && answer.Errors[0].Text("category") == categoryOf(fault)
				})
				answer.Want(wholeShopData(victim),
					fmt.Sprintf(`{"path": %s, "upstream": %q, "code": %q, "retryable": true}`, path, victim, categoryOf(fault)))
				services[victim].Heal()
				awaitWholeShop(t, gateway)
			}
		})
	}
}

func TestSlowBodyThatArrivesInTimeIsWhole(t *testing.T) {
	t.Parallel()
	services := harness.StartShop(t)
	gateway := serveShop(t, services, "", patiently)
	services["reviews"].Strike(harness.Slow)
	services["inventory"].Strike(harness.Slow)
	awaitWholeShop(t, gateway)
}

func TestReplyCutOffAtAnyByteIsALostConnection(t *testing.T) {
	t.Parallel()
	services := harness.StartShop(t)
	gateway := serveShop(t, services, "policy: {retry: {attempts: 1}, breaker: {enabled: false}}", patiently)
	for kind, operation := range map[string]string{"read": wholeShop, "write": placeOrderIn("Cork")} {
		sizes := map[string][]int{}
		for size := range 1000 {
			services["orders"].CutAfter(size)
			answer := gateway.Query(t, operation)
			if len(answer.Errors) == 0 {
				break
			}
			code := answer.Errors[0].Text("code")
			sizes[code] = append(sizes[code], size)
		}
		if n := len(sizes["UNAVAILABLE"]); n < 100 || n == 1000 {
			t.Errorf("%d cuts of a %s were UNAVAILABLE; want one for each byte of its reply", n, kind)
		}
		if delete(sizes, "UNAVAILABLE"); len(sizes) > 0 {
			t.Errorf("a %s's reply that is cut after these bytes is not UNAVAILABLE: %v", kind, sizes)
		}
	}
}

func TestWriteWhoseReplyIsLostIsAppliedOnceAndSaysSo(t *testing.T) {
	t.Parallel()
	services := harness.StartShop(t)
	orders := services["orders"]
	gateway := serveShop(t, services, "", impatientWith("orders"))
	for _, fault := range []harness.Fault{harness.Frozen, harness.Reset, harness.Slow, harness.CutOff} {
		city := string(fault)
		orders.Strike(fault)
		// A read that fails leaves no connection from before the fault.
		gateway.Await("a read to fail", func() bool { return len(gateway.Query(t, wholeShop).Errors) > 0 })
		gateway.Query(t, placeOrderIn(city)).Want(`{"placeOrder": null}`, `{"retryable": false, "outcomeUnknown": true}`)
		orders.Heal()
		awaitWholeShop(t, gateway)
		gateway.Await("the order", func() bool { return len(placedOrders(t, orders)[city]) > 0 })
	}
	for city, ids := range placedOrders(t, orders) {
		if len(ids) != 1 {
			t.Errorf("the write to a service that was %s made the orders %v", city, ids)
		}
	}

	orders.Strike(harness.Killed)
	gateway.Await("a read to fail", func() bool { return len(gateway.Query(t, wholeShop).Errors) > 0 })
	gateway.Query(t, placeOrderIn("nowhere")).Want(`{"placeOrder": null}`, `{"code": "UNAVAILABLE", "retryable": true, "outcomeUnknown": null}`)
}
