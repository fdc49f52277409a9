package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/breakwater-graphql/breakwater/e2e/harness"
	"github.com/breakwater-graphql/breakwater/internal/shop"
)

const (
	shopFolder = "../examples/shop/"

	welcomeData = `{
		"product": {"name": "Folding anchor", "stock": null},
		"order": {
			"total": 42.5,
			"customer": {"name": "North Pier Ferries"},
			"lines": [{"product": {"name": "Mooring rope", "stock": 140}}],
			"reviews": [{"rating": 5}]
		}
	}`
)

func shopFile(t *testing.T, name string) string {
	t.Helper()
	content, err := os.ReadFile(shopFolder + name)
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

func TestDemoRunsFromTheBinaryAlone(t *testing.T) {
	cmd := harness.Command(t, "demo", "--listen", "127.0.0.1:0")
	cmd.Dir = t.TempDir()
	// The demo uses its own services, whatever the environment says.
	cmd.Env = append(cmd.Env, "TMPDIR="+cmd.Dir, "ORDERS_URL=http://"+harness.RefusingAddress(t))
	demo := harness.StartProcess(t, cmd)

	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet,
		"http://"+demo.Address()+"/graphql?query="+url.QueryEscape(shopFile(t, "welcome.graphql")), nil)
	if err != nil {
		t.Fatal(err)
	}
	request.Header.Set("Content-Type", "application/json")
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	var body struct{ Data json.RawMessage }
	if err := json.NewDecoder(response.Body).Decode(&body); err != nil {
		t.Fatal(err)
	}
	if !harness.EqualJSON(t, string(body.Data), welcomeData) {
		t.Errorf("got %s\nwant %s", body.Data, welcomeData)
	}

	demo.Terminate()
	if left, err := os.ReadDir(cmd.Dir); err != nil || len(left) > 0 {
		t.Errorf("the demo left %v behind (%v)", left, err)
	}
}

func TestDemoNamesItsServices(t *testing.T) {
	result := harness.Run(t, "demo", "service", "stock")
	if result.ExitCode == 0 || !strings.Contains(result.Stderr, "orders, reviews, inventory, customers, events") {
		t.Errorf("got %+v", result)
	}
}

func TestShopAsSeparateProcesses(t *testing.T) {
	services := map[string]*harness.Process{}
	var env []string
	for _, service := range shop.Services() {
		running := harness.StartProcess(t, harness.Command(t, "demo", "service", service.Name, "--listen", "127.0.0.1:0"))
		services[service.Name] = running
		env = append(env, strings.ToUpper(service.Name)+"_URL="+service.Scheme+"://"+running.Address())
	}
	gateway := harness.StartFile(t, shopFolder+"gateway.yaml", env...)

	t.Run("the opening query fails one field, however often it runs", func(t *testing.T) {
		for range 50 {
			gateway.Query(t, shopFile(t, "welcome.graphql")).Want(welcomeData, `{
				"path": ["product", "stock"], "message": "inventory is unavailable", "upstream": "inventory", "domain": "shop",
				"code": "STOCK_DOWN", "category": "UNAVAILABLE", "retryable": true, "retryAfter": 2}`)
		}
	})
	t.Run("writes", func(t *testing.T) { checkShopWrites(t, gateway) })
	t.Run("the other operations are clean", func(t *testing.T) {
		files, err := filepath.Glob(shopFolder + "ops/*.graphql")
		if len(files) == 0 {
			t.Fatalf("found no operations (%v)", err)
		}
		for _, file := range files {
			response := gateway.Query(t, shopFile(t, "ops/"+filepath.Base(file)))
			if len(response.Errors) > 0 || strings.Contains(response.Body, "null") {
				t.Errorf("%s: %s", file, response.Body)
			}
		}
	})
	t.Run("bad reads", func(t *testing.T) {
		gateway.Query(t, `{ order(id: "o-0") { id } absent: customer(id: "c-9") { id } customer(id: "9") { id } orders(first: 101) { id } }`).
			Want(`{"order": null, "absent": null, "customer": null, "orders": null}`,
				`{"path": ["customer"], "code": "MALFORMED_ID", "violations": [{"field": "id", "message": "must start with \"c-\""}]}`,
				`{"path": ["orders"], "violations": [{"field": "first", "message": "must be from 0 to 100"}]}`)
	})

	services["customers"].Kill()
	gateway.Query(t, `{ orders(first: 2) { customer { tier } reviews { id } } }`).Want(`{"orders": [
			{"customer": null, "reviews": [{"id": "r-1"}]},
			{"customer": null, "reviews": [{"id": "r-2"}, {"id": "r-3"}]}]}`,
		`{"path": ["orders", 0, "customer"], "upstream": "customers", "code": "UNAVAILABLE", "retryable": true}`,
		`{"path": ["orders", 1, "customer"], "upstream": "customers", "code": "UNAVAILABLE", "retryable": true}`)

	gateway.Stop()
	for _, name := range []string{"orders", "reviews", "inventory", "events"} {
		services[name].Terminate()
	}
}

func checkShopWrites(t *testing.T, gateway *harness.Gateway) {
	place := func(sku string, quantity int) *harness.Response {
		return gateway.Query(t, fmt.Sprintf(`mutation {
			placeOrder(idempotencyKey: "k-1", input: {customerId: "c-2", address: {city: "Cork"}, lines: [{sku: %q, quantity: %d}]}) {
				id total city customer { tier }
			}
		}`, sku, quantity))
	}
	const refused = `{"placeOrder": null}`
	place("rope", 0).Want(refused, `{"code": "VALIDATION_FAILED", "category": "INVALID_ARGUMENT", "retryable": false,
		"violations": [{"field": "input.lines[0].quantity", "message": "must be from 1 to 1000"}]}`)
	place("lantern", 13).Want(refused, `{"code": "STOCK_UNAVAILABLE", "category": "FAILED_PRECONDITION",
		"message": "Storm lantern has 12 in stock.", "retryable": false, "outcomeUnknown": null}`)
	place("anchor", 1).Want(refused, `{"code": "STOCK_DOWN", "category": "UNAVAILABLE", "retryable": true, "retryAfter": 2}`)
	for range 2 {
		place("rope", 4).Want(`{"placeOrder": {"id": "o-6", "total": 85, "city": "Cork", "customer": {"tier": "STANDARD"}}}`)
	}
	place("rope", 5).Want(refused, `{"code": "IDEMPOTENCY_KEY_REUSED"}`)
}
