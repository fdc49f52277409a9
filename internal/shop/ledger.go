package shop

import (
	"slices"
	"sync"
)

// ledgerCapacity bounds the memory of a demo that is left under load.
const ledgerCapacity = 10_000

// ledger keeps the sample orders and the latest placed ones. An idempotency
// key is forgotten together with its order.
type ledger struct {
	mu         sync.Mutex
	orders     []*order // oldest first
	byID       map[string]*order
	byKey      map[string]*order
	lastNumber int
}

func newLedger() *ledger {
	l := &ledger{byID: map[string]*order{}, byKey: map[string]*order{}}
	for _, sample := range sampleOrders {
		l.add(sample.status, sample.input)
	}
	return l
}

func (l *ledger) get(id string) (*order, bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	found, ok := l.byID[id]
	return found, ok
}

func (l *ledger) getByKey(key string) (*order, bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	found, ok := l.byKey[key]
	return found, ok
}

// list returns the oldest orders that have status, or any status if it is empty.
func (l *ledger) list(status string, limit int) []*order {
	l.mu.Lock()
	defer l.mu.Unlock()
	matches := make([]*order, 0, limit)
	for _, candidate := range l.orders {
		if len(matches) == limit {
			break
		}
		if status == "" || candidate.Status == status {
			matches = append(matches, candidate)
		}
	}
	return matches
}

// place records a new order, unless key already has one, which it returns instead.
func (l *ledger) place(input orderInput, key string) *order {
	l.mu.Lock()
	defer l.mu.Unlock()
	if earlier, ok := l.byKey[key]; ok {
		return earlier
	}
	if len(l.orders) == ledgerCapacity {
		oldest := len(sampleOrders)
		delete(l.byID, l.orders[oldest].ID)
		delete(l.byKey, l.orders[oldest].idempotencyKey)
		l.orders = slices.Delete(l.orders, oldest, oldest+1)
	}
	placed := l.add(statusPlaced, input)
	if key != "" {
		placed.idempotencyKey = key
		l.byKey[key] = placed
	}
	return placed
}

func (l *ledger) add(status string, input orderInput) *order {
	l.lastNumber++
	added := newOrder(l.lastNumber, status, input)
	l.orders = append(l.orders, added)
	l.byID[added.ID] = added
	return added
}
