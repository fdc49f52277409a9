package shop

import (
	"io"
	"net/http"
	"strings"
	"sync"
	"testing"
)

type httpReply struct {
	status int
	header http.Header
	body   string
}

// send makes a GET request, or a POST if there is a body.
func send(t *testing.T, url, body, idempotencyKey string) httpReply {
	t.Helper()
	method := http.MethodGet
	if body != "" {
		method = http.MethodPost
	}
	request, err := http.NewRequestWithContext(t.Context(), method, url, strings.NewReader(body))
	if err != nil {
		t.Error(err)
		return httpReply{}
	}
	request.Close = true // An unused spare connection would hold up the server's stop.
	request.Header.Set("Idempotency-Key", idempotencyKey)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		t.Error(err)
		return httpReply{}
	}
	defer response.Body.Close()
	data, err := io.ReadAll(response.Body)
	if err != nil {
		t.Error(err)
	}
	return httpReply{response.StatusCode, response.Header, string(data)}
}

func (r httpReply) expect(t *testing.T, status int, part string) {
	t.Helper()
	if r.status != status || !strings.Contains(r.body, part) {
		t.Errorf("got %d %s\nwant %d with %s", r.status, r.body, status, part)
	}
	if got := r.header.Get("Content-Type"); (got == "application/problem+json") != (status >= 400) {
		t.Errorf("status %d has the content type %q", status, got)
	}
}

func orderOf(lines string) string {
	return `{"customerId":"c-1","address":{"city":"Cork"},"lines":[` + lines + `]}`
}

func TestRESTServices(t *testing.T) {
	orders, reviews := "http://"+start(t, "orders"), "http://"+start(t, "reviews")
	for _, test := range []struct {
		name, url, body string
		status          int
		part            string
	}{
		{"health", reviews + "/healthz", "", 200, `"ok"`},
		{"order", orders + "/orders/o-1", "", 200, `"price":21.25},"quantity":2}],"total":42.5}`},
		{"unknown order", orders + "/orders/o-99", "", 404, `"ORDER_NOT_FOUND"`},
		{"by status", orders + "/orders?status=SHIPPED", "", 200, `{"items":[{"id":"o-3"`},
		{"empty page", orders + "/orders?limit=0", "", 200, `{"items":[]}`},
		{"long page", orders + "/orders?limit=101", "", 422, `"field":"limit"`},
		{"unknown status", orders + "/orders?status=LOST", "", 422, `"field":"status"`},
		{"product", orders + "/products/anchor", "", 200, `{"sku":"anchor","name":"Folding anchor","price":89}`},
		{"unknown product", orders + "/products/oar", "", 404, `"PRODUCT_NOT_FOUND"`},
		{"exact total", orders + "/orders", orderOf(`{"sku":"lantern","quantity":3}`), 201, `"total":104.7}`},
		{"not JSON", orders + "/orders", "{", 400, `"MALFORMED_ORDER"`},
		{"every bad field", orders + "/orders", "{}", 422, `"errors":[` +
			`{"pointer":"#/customerId","detail":"is not a known customer"},` +
			`{"pointer":"#/address/city","detail":"must have from 1 to 100 characters"},` +
			`{"pointer":"#/lines","detail":"must have from 1 to 20 lines"}]`},
		{"bad line", orders + "/orders", orderOf(`{"sku":"rope","quantity":1},{"sku":"oar","quantity":0}`), 422,
			`[{"pointer":"#/lines/1/sku","detail":"is not a known product"},{"pointer":"#/lines/1/quantity"`},
		{"lines add up", orders + "/orders", orderOf(`{"sku":"lantern","quantity":7},{"sku":"lantern","quantity":6}`), 409,
			`"detail":"Storm lantern has 12 in stock.","code":"STOCK_UNAVAILABLE"`},
		{"reviews", reviews + "/reviews?orderIds=o-9,o-1", "", 200, `[{"id":"r-1","orderId":"o-1","rating":5,"text":"Held through a winter of gales."}]`},
		{"no reviews", reviews + "/reviews?orderIds=o-5", "", 200, `[]`},
		{"unfiltered reviews", reviews + "/reviews", "", 422, `"field":"orderIds"`},
	} {
		t.Run(test.name, func(t *testing.T) {
			send(t, test.url, test.body, "").expect(t, test.status, test.part)
		})
	}
}

func TestOrderFromAWarehouseThatIsDown(t *testing.T) {
	reply := send(t, "http://"+start(t, "orders")+"/orders", orderOf(`{"sku":"anchor","quantity":1}`), "")
	reply.expect(t, 503, `"code":"STOCK_DOWN","retryable":true`)
	if got := reply.header.Get("Retry-After"); got != "2" {
		t.Errorf("Retry-After is %q, want 2", got)
	}
}

func TestIdempotencyKeyPlacesOneOrder(t *testing.T) {
	url, rope := "http://"+start(t, "orders")+"/orders", orderOf(`{"sku":"rope","quantity":1}`)
	var racers sync.WaitGroup
	for range 8 {
		racers.Go(func() { send(t, url, rope, "k").expect(t, 201, `"id":"o-6"`) })
	}
	racers.Wait()
	send(t, url, orderOf(`{"sku":"rope","quantity":2}`), "k").expect(t, 422, `"IDEMPOTENCY_KEY_REUSED"`)
	send(t, url, rope, strings.Repeat("k", maxKeyBytes+1)).expect(t, 400, `"IDEMPOTENCY_KEY_TOO_LONG"`)
	send(t, url, rope, "").expect(t, 201, `"id":"o-7"`)
	send(t, url, rope, "").expect(t, 201, `"id":"o-8"`)
}
