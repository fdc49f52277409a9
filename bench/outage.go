package main

import (
	"context"
	"fmt"
	"time"

	"github.com/breakwater-graphql/breakwater/policy"
)

// fault is a way for an upstream to be down.
type fault struct {
	name string
	// behave is nil if no call gets through.
	behave behaviour
	// noticed is how long a call takes to fail.
	noticed time.Duration
}

// outage is a load on a new gateway, during which the upstream is down for a time.
type outage struct {
	setup
	fault               fault
	perSecond           int
	before, down, after time.Duration
}

// variants returns o for each protocol, with errors, a hang, and any more faults.
func (o outage) variants(more ...fault) (all []outage) {
	for _, o.fault = range append([]fault{{"errors", fail, 0}, {"hang", hang, policy.Defaults().Timeout}}, more...) {
		for _, o.protocol = range protocols() {
			all = append(all, o)
		}
	}
	return all
}

// history is what happened in an outage.
type history struct {
	start, broke, mended time.Time
	requests             results
	calls                []time.Time
}

func (b *bench) runOutage(ctx context.Context, o outage) (h history, err error) {
	s, err := b.startStack(ctx, o.setup)
	if err != nil {
		return h, err
	}
	defer s.stop()
	h.start = time.Now()
	h.broke, h.mended = h.start.Add(o.before), h.start.Add(o.before+o.down)
	if o.fault.behave != nil {
		s.store.breakFor(o.fault.behave, h.broke, h.mended)
	} else {
		time.AfterFunc(time.Until(h.broke), s.store.network.cut)
		time.AfterFunc(time.Until(h.mended), s.store.network.mend)
	}
	h.requests, err = s.offer(ctx, load{storeQuery, o.perSecond, h.start, o.before + o.down + o.after})
	h.calls = s.store.calls()
	return h, err
}

func (b *bench) outage(ctx context.Context) error {
	fmt.Print("Goal: at most 5 calls a second, once 2 s and 25 calls have passed (for a hang, one timeout more).\n\n")
	printHeading("protocol", "fault", "requests/s", "calls until then", "calls/s since", "most in any second")
	for _, perSecond := range []int{10, 100, 1000} {
		variants := outage{perSecond: perSecond, before: time.Second, down: 12 * time.Second}.variants()
		if err := printTogether(variants, func(o outage) ([]any, error) {
			h, err := b.runOutage(ctx, o)
			if err != nil {
				return nil, err
			}
			settled := h.settled().Add(o.fault.noticed)
			most := 0
			for _, call := range h.calls {
				if call.After(settled) {
					most = max(most, countBetween(h.calls, call, call.Add(time.Second)))
				}
			}
			rate := float64(countBetween(h.calls, settled, h.mended)) / h.mended.Sub(settled).Seconds()
			return []any{o.protocol, o.fault.name, perSecond, countBetween(h.calls, h.broke, settled), rate, most}, nil
		}); err != nil {
			return err
		}
	}
	return nil
}

// settled is when the outage had lasted for both 2 seconds and 25 calls.
func (h history) settled() time.Time {
	settled := h.broke.Add(2 * time.Second)
	failed := h.calls[countBetween(h.calls, h.start, h.broke):]
	if len(failed) >= 25 && failed[24].After(settled) {
		return failed[24]
	}
	return settled
}

func (b *bench) recovery(ctx context.Context) error {
	fmt.Print("Goal: under 3 s. Service is full once no later request has an error.\n\n")
	printHeading("protocol", "fault", "requests/s", "outage", "full service after")
	var variants []outage
	// The lengths end at different points between two probes.
	for _, down := range []time.Duration{5100 * time.Millisecond, 10300 * time.Millisecond, time.Minute} {
		o := outage{perSecond: 50, before: time.Second, down: down, after: 8 * time.Second}
		variants = append(variants, o.variants(fault{name: "no connection"})...)
	}
	// Under more load, the permits that a hang took away are missed.
	variants = append(variants, outage{perSecond: 500, before: time.Second, down: 10 * time.Second, after: 8 * time.Second}.variants()...)
	return printTogether(variants, func(o outage) ([]any, error) {
		h, err := b.runOutage(ctx, o)
		if err != nil {
			return nil, err
		}
		var took any = time.Duration(0)
		if failures := h.requests.failures(); !h.requests[len(h.requests)-1].useful {
			took = "over " + o.after.String()
		} else if len(failures) > 0 {
			took = max(0, failures[len(failures)-1].due.Sub(h.mended))
		}
		return []any{o.protocol, o.fault.name, o.perSecond, o.down.String(), took}, nil
	})
}
