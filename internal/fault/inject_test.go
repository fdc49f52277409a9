package fault

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"github.com/breakwater-graphql/breakwater/errmap"
)

func TestFaultsStrikeInOrderUntilOneFails(t *testing.T) {
	for _, test := range []struct {
		faults, struck string
		took           time.Duration
		fails          bool
	}{
		{"", "", 0, false},
		{"orders=latency:1s, orders=latency:2s", "orders=latency:1s, orders=latency:2s", 3 * time.Second, false},
		{"orders=latency:1s, orders=503, orders=hang", "orders=latency:1s, orders=503", time.Second, true},
		{"orders=hang", "orders=hang", time.Minute, true},
		{"orders=latency:1h", "orders=latency:1h0m0s", time.Minute, true},
	} {
		synctest.Test(t, func(t *testing.T) {
			ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
			defer cancel()
			start, orders := time.Now(), errmap.Upstream{Name: "orders"}
			struck, failure := mustParse(t, test.faults).Inject(ctx, orders, orders.FromHTTP)
			if took := time.Since(start); struck.String() != test.struck || took != test.took || (failure != nil) != test.fails {
				t.Errorf("got %q, %v after %v; want %+v", struck, failure, took, test)
			}
		})
	}
}

func TestPercentIsTheShareOfAttempts(t *testing.T) {
	list, failures := mustParse(t, "orders=drop;percent=25"), 0
	for range 10_000 {
		if _, failure := list.Inject(t.Context(), errmap.Upstream{Name: "orders"}, nil); failure != nil {
			failures++
		}
	}
	// The margin is over eleven standard deviations.
	if failures < 2000 || failures > 3000 {
		t.Errorf("got %d failures, want about 2500", failures)
	}
}
