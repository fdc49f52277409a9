package main

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"
	"time"
)

const overloadFactor = 5

func printOverloadHeading() {
	fmt.Printf("Goal: above 80%% of capacity. An answer is useful if it comes within %v, with no error.\n\n", patience)
	printHeading("protocol", "capacity/s", "offered/s", "useful/s", "% of capacity", "% in the first half", "p99 of the useful", "peak MiB")
}

// slowUpstream has an upstream whose queue outlasts the timeout, and one whose
// queue does not.
func (b *bench) slowUpstream(ctx context.Context) error {
	printOverloadHeading()
	for _, capacity := range []int{40, 400} {
		if err := printTogether(protocols(), func(p protocol) ([]any, error) {
			s, err := b.startStack(ctx, setup{protocol: p})
			if err != nil {
				return nil, err
			}
			defer s.stop()
			s.store.set(fixedCapacity(capacity))
			return s.overload(ctx, p, capacity, 30*time.Second)
		}); err != nil {
			return err
		}
	}
	return nil
}

// busyGateway gives the gateway one core, and long replies, so that it is the
// gateway that runs out of CPU and not the source of the load.
func (b *bench) busyGateway(ctx context.Context) error {
	printOverloadHeading()
	for _, p := range protocols() {
		s, err := b.startStack(ctx, setup{protocol: p, moreItems: 40_000, env: []string{"GOMAXPROCS=1"}})
		if err != nil {
			return err
		}
		row, err := s.overload(ctx, p, s.capacity(ctx), 16*time.Second)
		s.stop()
		if err != nil {
			return err
		}
		printRow(row...)
	}
	return nil
}

// capacity is the useful answers a second that a few back-to-back clients get.
func (s *stack) capacity(ctx context.Context) int {
	const clients, seconds = 8, 3
	ctx, cancel := context.WithTimeout(ctx, seconds*time.Second)
	defer cancel()
	var useful atomic.Int64
	var group sync.WaitGroup
	for range clients {
		group.Go(func() {
			for body := requestBody(storeQuery); ctx.Err() == nil; {
				if answer, err := s.post(ctx, body); err == nil && isWhole(answer) {
					useful.Add(1)
				}
			}
		})
	}
	group.Wait()
	return int(useful.Load() / seconds)
}

// overload reports on the second half of its run, by when queues have filled.
func (s *stack) overload(ctx context.Context, p protocol, capacity int, length time.Duration) ([]any, error) {
	start, half := time.Now(), length/2
	all, err := s.offer(ctx, load{storeQuery, overloadFactor * capacity, start, length})
	if err != nil {
		return nil, err
	}
	early, late := all.usefulBetween(start, start.Add(half)), all.usefulBetween(start.Add(half), start.Add(length))
	rate := func(r results) float64 { return float64(len(r)) / half.Seconds() }
	share := func(r results) float64 { return 100 * rate(r) / float64(capacity) }
	memory, err := s.peakMemory()
	return []any{p, capacity, overloadFactor * capacity, rate(late), share(late), share(early), late.p99(), memory}, err
}
