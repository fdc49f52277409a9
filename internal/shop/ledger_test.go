package shop

import (
	"strconv"
	"testing"
)

func TestLedgerForgetsItsOldestPlacedOrders(t *testing.T) {
	l := newLedger()
	first := l.place(sampleOrders[0].input, "first")
	for i := range ledgerCapacity {
		l.place(sampleOrders[0].input, strconv.Itoa(i))
	}
	if len(l.orders) != ledgerCapacity || len(l.byID) != ledgerCapacity || len(l.byKey) != ledgerCapacity-len(sampleOrders) {
		t.Errorf("kept %d orders, %d ids and %d keys", len(l.orders), len(l.byID), len(l.byKey))
	}
	if _, ok := l.get(first.ID); ok {
		t.Error("kept the oldest placed order")
	}
	if _, ok := l.get("o-1"); !ok {
		t.Error("forgot a sample order")
	}
}
