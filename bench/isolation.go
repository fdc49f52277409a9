package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	"golang.org/x/sync/errgroup"
)

func (b *bench) isolation(ctx context.Context) error {
	fmt.Print("Goal: p99 within 2 × normal; memory and goroutines flat. Each upstream's query is sent 1,000 times a second.\n\n")
	printHeading("protocol", "period", "p99 of the other query", "its errors", "peak MiB", "most goroutines")
	for _, p := range protocols() {
		if err := b.isolate(ctx, p); err != nil {
			return err
		}
	}
	return nil
}

func (b *bench) isolate(ctx context.Context, p protocol) error {
	const perSecond, period, normalPeriods, periods = 1000, 4 * time.Second, 2, 6
	s, err := b.startStack(ctx, setup{protocol: p})
	if err != nil {
		return err
	}
	defer s.stop()
	start := time.Now()
	s.store.breakFor(hang, start.Add(normalPeriods*period), start.Add(periods*period))

	var group errgroup.Group
	var others results
	group.Go(func() error {
		_, err := s.offer(ctx, load{storeQuery, perSecond, start, periods * period})
		return err
	})
	group.Go(func() (err error) {
		others, err = s.offer(ctx, load{otherQuery, perSecond, start, periods * period})
		return err
	})
	var memory, goroutines [periods]int
	group.Go(func() (err error) {
		for i := range periods {
			if memory[i], goroutines[i], err = s.watch(ctx, start.Add(time.Duration(i+1)*period)); err != nil {
				return err
			}
		}
		return nil
	})
	if err := group.Wait(); err != nil {
		return err
	}
	// The first period only warms up.
	for i := 1; i < periods; i++ {
		name := "normal"
		if i >= normalPeriods {
			name = fmt.Sprintf("hang, to %v", time.Duration(i+1-normalPeriods)*period)
		}
		during := others[i*len(others)/periods : (i+1)*len(others)/periods]
		printRow(p, name, during.p99(), len(during.failures()), memory[i], goroutines[i])
	}
	return nil
}

// watch returns the most memory and goroutines that the gateway has until then.
func (g *gateway) watch(ctx context.Context, until time.Time) (memory, goroutines int, err error) {
	const interval = 500 * time.Millisecond
	for time.Until(until) > interval/2 {
		now, err := g.goroutines()
		if err := errors.Join(err, sleepUntil(ctx, time.Now().Add(min(interval, time.Until(until))))); err != nil {
			return 0, 0, err
		}
		goroutines = max(goroutines, now)
	}
	memory, err = g.peakMemory()
	return memory, goroutines, err
}
