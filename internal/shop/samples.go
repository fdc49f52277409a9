package shop

import "time"

// warehouseRetryDelay is how long callers are asked to leave a warehouse that is down.
const warehouseRetryDelay = 2 * time.Second

type product struct {
	SKU   string  `json:"sku"`
	Name  string  `json:"name"`
	Price float64 `json:"price"`

	// Only inventory's reservations use stock up, so that placing orders never runs dry.
	stock         int
	warehouseDown bool
}

// No sample order holds the anchor: only a query that names it fails.
var sampleProducts = map[string]product{
	"rope":    {SKU: "rope", Name: "Mooring rope", Price: 21.25, stock: 140},
	"lantern": {SKU: "lantern", Name: "Storm lantern", Price: 34.9, stock: 12},
	"compass": {SKU: "compass", Name: "Hand compass", Price: 58, stock: 31},
	"fender":  {SKU: "fender", Name: "Dock fender", Price: 17.5, stock: 0},
	"anchor":  {SKU: "anchor", Name: "Folding anchor", Price: 89, warehouseDown: true},
}

var sampleCustomers = map[string]customer{
	"c-1": {ID: "c-1", Name: "North Pier Ferries", Tier: "TIER_GOLD", JoinedAt: "2021-03-08T09:30:00Z"},
	"c-2": {ID: "c-2", Name: "Slipway Repairs", Tier: "TIER_STANDARD", JoinedAt: "2023-06-19T14:05:00Z"},
	"c-3": {ID: "c-3", Name: "Low Tide Sailing School", Tier: "TIER_STANDARD", JoinedAt: "2024-11-02T08:00:00Z"},
}

var sampleOrders = []struct {
	status string
	input  orderInput
}{
	{statusDelivered, orderInput{"c-1", address{"Bergen"}, []lineInput{{"rope", 2}}}},
	{statusDelivered, orderInput{"c-2", address{"Porto"}, []lineInput{{"lantern", 1}, {"fender", 4}}}},
	{statusShipped, orderInput{"c-1", address{"Bergen"}, []lineInput{{"compass", 1}, {"rope", 1}}}},
	{statusShipped, orderInput{"c-3", address{"Gdańsk"}, []lineInput{{"lantern", 3}}}},
	{statusPlaced, orderInput{"c-2", address{"Porto"}, []lineInput{{"rope", 6}}}},
}

var sampleReviews = []review{
	{ID: "r-1", OrderID: "o-1", Rating: 5, Text: "Held through a winter of gales."},
	{ID: "r-2", OrderID: "o-2", Rating: 4, Text: "A bright lantern, if a heavy one."},
	{ID: "r-3", OrderID: "o-2", Rating: 2, Text: "The fenders are smaller than they look."},
}
