package policy

import "sync/atomic"

// budget bounds the rate of retries and hedges. failsafe's own bounds only how
// many are under way at once, which lets a lone caller triple the load.
type budget struct {
	// All three are in units of 1/token of a retry.
	balance      atomic.Int64
	income, most int64
}

const token = 1_000_000

func newBudget(config Retry) *budget {
	b := &budget{income: int64(config.Budget * token), most: int64(config.Burst) * token}
	b.balance.Store(b.most)
	return b
}

func (b *budget) earn() {
	for {
		balance := b.balance.Load()
		if balance == b.most || b.balance.CompareAndSwap(balance, min(balance+b.income, b.most)) {
			return
		}
	}
}

func (b *budget) spend() bool {
	for {
		balance := b.balance.Load()
		if balance < token || b.balance.CompareAndSwap(balance, balance-token) {
			return balance >= token
		}
	}
}
