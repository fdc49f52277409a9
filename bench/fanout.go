package main

import (
	"context"
	"errors"
	"fmt"
	"time"
)

func (b *bench) fanOut(ctx context.Context) error {
	const clients, width, latency = 100, 100, 5 * time.Millisecond
	fmt.Printf("Goal: no error, when %d clients each make %d unbatched calls of %v.\n\n", clients, width, latency)
	printHeading("protocol", "requests with errors", "calls", "p99", "peak MiB")
	for _, p := range protocols() {
		s, err := b.startStack(ctx, setup{protocol: p})
		if err != nil {
			return err
		}
		s.store.set(func(ctx context.Context) bool { return sleepUntil(ctx, time.Now().Add(latency)) == nil })
		// All the clients arrive within a millisecond.
		all, errLoad := s.offer(ctx, load{differentCalls(width), clients * 1000, time.Now(), time.Millisecond})
		memory, errMemory := s.peakMemory()
		s.stop()
		if err := errors.Join(errLoad, errMemory); err != nil {
			return err
		}
		printRow(p, len(all.failures()), len(s.store.calls()), all.p99(), memory)
	}
	return nil
}

func differentCalls(n int) string { return "{" + numbered(n, "a%[1]d:store(id:%[1]d){id}") + "}" }
