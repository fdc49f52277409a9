//go:build interop

package interop

import (
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/breakwater-graphql/breakwater/e2e/harness"
)

// startNode runs a program of federation/. It gets none of the environment,
// where a key could turn on reports to Apollo or Hive.
func startNode(t *testing.T, name string, args ...string) *harness.Process {
	t.Helper()
	cmd := exec.Command("node", append([]string{"federation/dist/" + name + ".js"}, args...)...)
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + os.Getenv("HOME")}
	return harness.StartProcess(t, cmd)
}

// shopProject is the example shop, with lines added to its config after the last upstream.
func shopProject(t *testing.T, config string) harness.Project {
	t.Helper()
	files := map[string]string{}
	for _, name := range []string{"gateway.yaml", "schema.graphql", "events.graphql", "fulfil.graphql", "welcome.graphql", "inventory.proto"} {
		files[name] = readFile(t, "../examples/shop/"+name)
	}
	files["gateway.yaml"] += config
	return harness.Project{Files: files}
}

// shopEnv leads the shop's config to services, and to a broker that it starts.
func shopEnv(t *testing.T, services map[string]*harness.ShopService) []string {
	t.Helper()
	env := []string{"EVENTS_URL=kafka://" + harness.StartShopBroker(t)}
	for name, service := range services {
		env = append(env, strings.ToUpper(name)+"_URL="+service.DirectURL)
	}
	return env
}

// startRouter composes subgraphs, each given as NAME=URL, and returns a client of their router.
func startRouter(t *testing.T, subgraphs ...string) *harness.Gateway {
	t.Helper()
	router := &url.URL{Scheme: "http", Host: startNode(t, "router", subgraphs...).Address()}
	front := httptest.NewServer(httputil.NewSingleHostReverseProxy(router))
	t.Cleanup(front.Close)
	return harness.ClientOf(front)
}

func TestTheShopBehindARouter(t *testing.T) {
	t.Parallel()
	wishlists := startNode(t, "wishlists")
	services := harness.StartShop(t)
	project := shopProject(t, "subgraph: true\nintrospection: false\n")
	project.Files["schema.graphql"] += `
		extend type Customer {
		  favouriteSku: ID @external
		  favourite: Product @requires(fields: "favouriteSku") @rest(upstream: "orders", path: "/products/{$parent.favouriteSku}")
		}`
	shop := harness.Start(t, project, shopEnv(t, services)...)
	router := startRouter(t, "shop="+shop.URL+"/graphql", "wishlists=http://"+wishlists.Address())

	t.Run("introspection is off", func(t *testing.T) {
		if answer := shop.Query(t, `{ __schema { types { name } } }`); len(answer.Errors) == 0 || strings.Contains(answer.Body, "Product") {
			t.Errorf("got %s, want a refusal", answer.Body)
		}
	})

	t.Run("the shop fills in another subgraph's entities", func(t *testing.T) {
		router.Query(t, `{
			wishlist(skus: ["rope", "compass"]) { name stock shipsFree }
			followers(ids: ["c-2", "c-1"]) { name tier }
			gift(orderId: "o-1") { city customer { name } reviews { rating } }
		}`).Want(`{
			"wishlist":[{"name":"Mooring rope","stock":140,"shipsFree":false},{"name":"Hand compass","stock":31,"shipsFree":true}],
			"followers":[{"name":"Slipway Repairs","tier":"STANDARD"},{"name":"North Pier Ferries","tier":"GOLD"}],
			"gift":{"city":"Bergen","customer":{"name":"North Pier Ferries"},"reviews":[{"rating":5}]}}`)
	})

	t.Run("another subgraph fills in the shop's", func(t *testing.T) {
		router.Query(t, `{ order(id: "o-1") { lines { product { shipsFree } } customer { wishes { name } } } }`).
			Want(`{"order":{"lines":[{"product":{"shipsFree":false}}],"customer":{"wishes":[{"name":"Hand compass"}]}}}`)
		router.Query(t, `mutation {
			placeOrder(input: {customerId: "c-2", address: {city: "Porto"}, lines: [{sku: "compass", quantity: 1}]}) {
			  total lines { product { shipsFree } }
			}
		}`).Want(`{"placeOrder":{"total":58,"lines":[{"product":{"shipsFree":true}}]}}`)
	})

	t.Run("a call reads a field that it requires of another subgraph", func(t *testing.T) {
		router.Query(t, `{ orders(first: 2) { customer { name favourite { name } } } }`).Want(`{"orders":[
			{"customer":{"name":"North Pier Ferries","favourite":{"name":"Storm lantern"}}},
			{"customer":{"name":"Slipway Repairs","favourite":null}}]}`)
	})

	t.Run("one failure is one null", func(t *testing.T) {
		shop.Query(t, `{ _entities(representations: [{__typename: "Product", sku: "rope"}, {__typename: "Product", sku: "anchor"}]) {
			... on Product { left: stock }
		} }`).Want(`{"_entities":[{"left":140},{"left":null}]}`, `{"path":["_entities",1,"left"]}`)

		// Hive Gateway drops the position from that path, as it does from an Apollo subgraph's.
		answer := router.Query(t, `{ wishlist(skus: ["rope", "anchor"]) { name left: stock } }`)
		answer.Want(`{"wishlist":[{"name":"Mooring rope","left":140},{"name":"Folding anchor","left":null}]}`,
			`{"code":"STOCK_DOWN","category":"UNAVAILABLE","retryable":true,"retryAfter":2}`)
		wantUnsaid(t, answer, "warehouse-7")
	})

	t.Run("an unknown entity nulls its own slot", func(t *testing.T) {
		router.Query(t, `{ wishlist(skus: ["oar", "rope"]) { name } followers(ids: ["c-1", "c-9"]) { name } }`).
			Want(`{"wishlist":[null,{"name":"Mooring rope"}],"followers":[{"name":"North Pier Ferries"},null]}`,
				`{"code":"PRODUCT_NOT_FOUND","upstream":"orders"}`, `{"code":"NOT_FOUND","upstream":"customers"}`)
	})

	t.Run("an outage of inventory is one null, with a trace id that the log has", func(t *testing.T) {
		services["inventory"].Strike(harness.Killed)
		answer := router.Query(t, `{ customer(id: "c-1") { name favourite { name shipsFree stock } } }`)
		answer.Want(`{"customer":{"name":"North Pier Ferries","favourite":{"name":"Storm lantern","shipsFree":false,"stock":null}}}`,
			`{"path":["customer","favourite","stock"],"code":"UNAVAILABLE","retryable":true,"upstream":"inventory"}`)
		for _, failure := range answer.Errors {
			shop.Await("the trace id in its log", func() bool { return strings.Contains(shop.Log(), failure.Text("traceId")) })
		}
	})
}
