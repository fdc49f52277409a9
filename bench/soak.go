package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
)

const (
	soakPerSecond = 100
	// The first minute fills the caches and the pools, and each end of the rest is judged by three.
	minSoakMinutes, maxSoakMinutes = 7, 120
)

// soak gives `serve` and `dev` the same minute of traffic and trouble again and
// again, so that what they hold at the end of each can be compared.
func (b *bench) soak(ctx context.Context) error {
	if b.minutes < 1 || b.minutes > maxSoakMinutes {
		return fmt.Errorf("--minutes must be from 1 to %d", maxSoakMinutes)
	}
	s, err := b.startSoakShop(ctx)
	if err != nil {
		return err
	}
	defer s.stop()
	history := map[*soaked][]holdings{}
	printHeading("Minute", "Command", "Whole answers", "With errors", "Resident MiB", "Live heap MiB", "Goroutines", "Descriptors")
	for minute := 1; minute <= b.minutes; minute++ {
		start, tallies := time.Now(), make([]tally, len(s.gateways))
		group, ctx := errgroup.WithContext(ctx)
		group.Go(func() error { return s.makeTrouble(ctx, start, minute) })
		for i, g := range s.gateways {
			group.Go(func() error { return g.visitForAMinute(ctx, start, minute, &tallies[i]) })
		}
		if err := group.Wait(); err != nil {
			return fmt.Errorf("minute %d: %w", minute, err)
		}
		for i, g := range s.gateways {
			h, err := g.holdings(b.profile, minute)
			if err != nil {
				return err
			}
			history[g] = append(history[g], h)
			printRow(minute, g.name, tallies[i].whole, tallies[i].partial, h[0], h[1], int(h[2]), int(h[3]))
		}
	}
	if b.minutes >= minSoakMinutes {
		for _, g := range s.gateways {
			printTrend(g.name, history[g])
		}
	}
	return s.checkConsumer(ctx)
}

// tally counts a minute's visits.
type tally struct {
	mu             sync.Mutex
	whole, partial int
}

// visitForAMinute fails on a wrong answer, or if some kind of visit never went well.
func (g *soaked) visitForAMinute(ctx context.Context, start time.Time, minute int, t *tally) error {
	const count = 60 * soakPerSecond
	var mix []visit
	for _, v := range soakVisits() {
		mix = append(mix, slices.Repeat([]visit{v}, v.share)...)
	}
	wentWell := map[string]bool{}
	group, ctx := errgroup.WithContext(ctx)
	for i := 0; i < count && sleepUntil(ctx, start.Add(time.Duration(i)*time.Second/soakPerSecond)) == nil; i++ {
		const stride = 37 // It has no factor in common with the mix's length, and so spreads each kind out.
		v := mix[i*stride%len(mix)]
		group.Go(func() error {
			ctx, hangUp := context.WithTimeout(ctx, patience)
			defer hangUp()
			err := v.pay(ctx, g.gateway, minute*count+i)
			t.mu.Lock()
			defer t.mu.Unlock()
			switch {
			case err == nil:
				t.whole, wentWell[v.name] = t.whole+1, true
			case errors.Is(err, errDegraded) || ctx.Err() != nil:
				t.partial++
			default:
				return fmt.Errorf("%s, %s: %w", g.name, v.name, err)
			}
			return nil
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	for _, v := range mix {
		if !wentWell[v.name] {
			return fmt.Errorf("%s, %s: no answer was whole", g.name, v.name)
		}
	}
	return nil
}

// holdings has a figure for each of the gauges.
type holdings [4]float64

// gauge is a line of the admin's answers, and by how much it may rise and still be flat.
type gauge struct {
	name, label string
	unit, slack float64
}

func gauges() [len(holdings{})]gauge {
	return [...]gauge{
		{"resident memory", "process_resident_memory_bytes", 1 << 20, 16},
		// The metrics' figure would count the garbage of the profile, which grows with the run.
		{"live heap", "# HeapAlloc =", 1 << 20, 1},
		{"goroutines", "go_goroutines", 1, 5},
		{"descriptors", "process_open_fds", 1, 5},
	}
}

// holdings is measured at rest. It keeps a heap profile in folder, if one is given.
func (g *soaked) holdings(folder string, minute int) (h holdings, err error) {
	g.client.CloseIdleConnections()
	// A pool takes two collections to empty.
	profile, errProfile := g.readAdmin("/debug/pprof/heap?gc=1")
	heap, errHeap := g.readAdmin("/debug/pprof/heap?gc=1&debug=1")
	metrics, errMetrics := g.readAdmin("/metrics")
	if err := errors.Join(errProfile, errHeap, errMetrics); err != nil {
		return h, err
	}
	if folder != "" {
		if err := os.WriteFile(filepath.Join(folder, fmt.Sprintf("%s-%d.heap", g.name, minute)), profile, 0o600); err != nil {
			return h, err
		}
	}
	for i, gauge := range gauges() {
		line := regexp.MustCompile(`(?m)^` + gauge.label + ` (\S+)`).FindSubmatch(slices.Concat(heap, metrics))
		if line == nil {
			return h, fmt.Errorf("found no line with %s", gauge.label)
		}
		if h[i], err = strconv.ParseFloat(string(line[1]), 64); err != nil {
			return h, err
		}
		h[i] /= gauge.unit
	}
	return h, nil
}

// printTrend compares the least of the last three minutes with the most of
// minutes 2 to 4, since a leak raises the floor and a busy moment does not.
func printTrend(name string, history []holdings) {
	fmt.Println()
	for i, gauge := range gauges() {
		figures := generate(len(history), func(minute int) float64 { return history[minute][i] })
		early, late := slices.Max(figures[1:4]), slices.Min(figures[len(figures)-3:])
		verdict := "flat"
		if late > early+gauge.slack {
			verdict = "GROWING"
		}
		fmt.Printf("%s, %s: %s (at most %.1f in minutes 2 to 4, at least %.1f in the last three)\n", name, gauge.name, verdict, early, late)
	}
}
