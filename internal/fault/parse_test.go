package fault

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/breakwater-graphql/breakwater/errmap"
)

var shop = Targets{Upstreams: []string{"inventory", "orders"}, Fields: []string{"Product.stock", "Query.order"}}

func mustParse(t *testing.T, text string) List {
	t.Helper()
	list, err := Parse(text, shop)
	if err != nil {
		t.Fatalf("%q: %v", text, err)
	}
	return list
}

func TestParseReadsEachPart(t *testing.T) {
	got := mustParse(t, "inventory=UNAVAILABLE;reason=STOCK_DOWN;retryAfter=2s, Query.order=latency:1s;percent=25, orders=429")
	want := List{
		{Target: "inventory", Kind: Code, Category: errmap.Unavailable, Reason: "STOCK_DOWN", RetryAfter: 2 * time.Second, Percent: 100},
		{Target: "Query.order", Kind: Latency, Delay: time.Second, Percent: 25},
		{Target: "orders", Kind: Status, Status: 429, Percent: 100},
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %#v\nwant %#v", got, want)
	}
}

func TestEveryFaultIsWrittenAsItIsRead(t *testing.T) {
	kinds := []string{"hang", "drop", "down", "malformed", "latency:1m30s", "latency:250µs"}
	for _, reply := range append([]string{"300", "503", "599"}, errmap.CategoryNames()...) {
		kinds = append(kinds, reply, reply+";reason=a.B-1", reply+";retryAfter=1.5s", reply+";reason=DOWN;retryAfter=2s")
	}
	for _, kind := range kinds {
		for _, share := range []string{"", ";percent=50", ";percent=0.001"} {
			text := "orders=" + kind + share + ", Product.stock=" + kind
			if got := mustParse(t, text).String(); got != text {
				t.Errorf("%q came back as %q", text, got)
			}
		}
	}
}

func TestLooseSpellings(t *testing.T) {
	for text, want := range map[string]string{
		"":                                     "",
		" , \n":                                "",
		"orders=unavailable":                   "orders=UNAVAILABLE",
		"orders=HANG;":                         "orders=hang",
		"orders=drop;percent=100":              "orders=drop",
		" orders = 503 ; percent = 5% ":        "orders=503;percent=5",
		"orders=latency: 1000ms":               "orders=latency:1s",
		"orders=down\r\ninventory=hang\r\n":    "orders=down, inventory=hang",
		"orders=503;percent=5;reason=OUR_CODE": "orders=503;reason=OUR_CODE;percent=5",
	} {
		if got := mustParse(t, text).String(); got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func TestAMistakeIsNamedWithTheChoices(t *testing.T) {
	const kinds = "choose from latency:DURATION, hang, drop, down, malformed, an HTTP status from 300 to 599, or CANCELLED, UNKNOWN"
	for text, want := range map[string]string{
		"orders":                      "write TARGET=KIND",
		"order=hang":                  `"order" is not an upstream; choose from inventory, orders`,
		"Product.stok=hang":           `did you mean "Product.stock"`,
		"orders=hang, orders=UNAVAIL": `"UNAVAIL" is not a kind of fault; ` + kinds,
		"orders=":                     kinds,
		"orders=OK":                   kinds,
		"orders=299":                  kinds,
		"orders=600":                  kinds,
		"orders=code":                 kinds,
		"orders=hang:1s":              kinds,
		"orders=latency":              "latency needs a duration",
		"orders=latency:200":          "latency needs a duration",
		"orders=latency:-1s":          "latency needs a duration",
		"orders=503;percnt=5":         "choose from reason, retryAfter, percent",
		"orders=503;percent=0":        "percent must be above 0",
		"orders=503;percent=101":      "at most 100",
		"orders=503;percent=NaN":      "percent must be above 0",
		"orders=503;reason=two words": "reason must be a code",
		"orders=503;retryAfter=2":     "retryAfter needs a duration",
		"orders=drop;reason=GONE":     "reason goes with a gRPC code or an HTTP status, not with drop",
	} {
		if list, err := Parse(text, shop); list != nil || err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, %v; want an error with %q", text, list, err, want)
		}
	}
}

func TestAMessageQuotesLittleOfALongMistake(t *testing.T) {
	long := strings.Repeat("x", 10_000)
	for _, text := range []string{long, long + "=hang", "A." + long + "=hang", "orders=" + long, "orders=503;" + long} {
		if _, err := Parse(text, shop); err == nil || len(err.Error()) > 500 {
			t.Errorf("%.20q…: got %.600v, want a short error", text, err)
		}
	}
}

func TestForKeepsAFieldsOwnFaultsInOrder(t *testing.T) {
	list := mustParse(t, "Product.stock=latency:1s, orders=hang, inventory=503, Query.order=drop")
	if got, want := list.For("inventory", "Product.stock").String(), "Product.stock=latency:1s, inventory=503"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
