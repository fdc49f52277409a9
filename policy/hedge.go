package policy

import (
	"context"

	"github.com/failsafe-go/failsafe-go"
	"github.com/failsafe-go/failsafe-go/hedgepolicy"
)

func (c *Chain[T]) hedgePolicy() failsafe.Policy[outcome[T]] {
	// By default any outcome ends the race, so a quick failure would beat a
	// slower success.
	return hedgepolicy.NewBuilderWithDelay[outcome[T]](c.config.Hedge.Delay).
		CancelIf(func(o outcome[T], _ error) bool {
			_, pending := o.run.state()
			return o.succeeded || pending == 0 && !o.withheld
		}).
		Build()
}

// race is an attempt that is cancelled if the other one wins.
func (c *Chain[T]) race(r *run[T], e failsafe.Execution[outcome[T]]) outcome[T] {
	if e.IsHedge() && (c.breaker.isOpen() || !c.budget.spend()) {
		return outcome[T]{run: r, withheld: true}
	}
	ctx, cancel := context.WithCancel(r.ctx)
	defer cancel()
	defer context.AfterFunc(e.Context(), cancel)()
	return c.attempt(ctx, r)
}
