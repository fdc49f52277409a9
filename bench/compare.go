package main

import (
	"context"
	"fmt"
)

// contest is the best peer on a workload, and the goal for its CPU over ours.
type contest struct {
	peer string
	goal float64
}

func contests() map[string]map[protocol]contest {
	return map[string]map[protocol]contest{
		"small":        {overREST: {tailcall, 1}, overGRPC: {tailcall, 0.85}},
		"list":         {overREST: {tailcall, 2}, overGRPC: {tailcall, 3}},
		"join":         {overREST: {tailcall, 6}, overGRPC: {goTools, 4}},
		"large":        {overREST: {tailcall, 12}, overGRPC: {goTools, 5}},
		"join-failing": {overREST: {tailcall, 5}, overGRPC: {goTools, 5}},
	}
}

func comparedWorkloads() []workload {
	join := joinWorkload("posts", shortList())
	return []workload{
		smallWorkload(), listWorkload("posts", shortList()), join,
		joinWorkload("postsLarge", longList(longPosts)).as("large", func(w *workload) { w.connections = 4 }),
		join.as("join-failing", func(w *workload) { w.usersDown, w.calls = true, 1 }),
		join.as("join-1conn", func(w *workload) { w.connections = 1 }),
	}
}

func (b *bench) compare(ctx context.Context) error {
	chosen, err := b.choose(comparedWorkloads())
	if err != nil {
		return err
	}
	peers := map[string]starter{}
	for _, p := range chosen {
		if match, ok := contests()[p.name][p.protocol]; ok && peers[match.peer] == nil {
			if peers[match.peer], err = b.buildPeer(ctx, match.peer); err != nil {
				return fmt.Errorf("building %s: %w", match.peer, err)
			}
		}
	}
	if err := moveToLoadCore(ctx); err != nil {
		return err
	}
	fmt.Print("Goals: the ratio of CPU for one request; half the peer's memory on large; a median under 0.3 ms on join-1conn.\n" + interferenceNote)
	printHeading("workload", "protocol", "best peer", "its CPU µs", "ours", "ratio", "goal", "its peak MiB", "ours", "our median", "others on the core")
	for _, p := range chosen {
		ours, err := try(ctx, p, b.startOurs, b.measureOurs)
		if err != nil {
			return err
		}
		match, ok := contests()[p.name][p.protocol]
		if !ok {
			printRow(p.name, p.protocol, "", "", ours.cpuMicroseconds, "", "", "", ours.peakMiB, ours.median.String(), ours.interference)
			continue
		}
		theirs, err := try(ctx, p, peers[match.peer], b.measure)
		if err != nil {
			return fmt.Errorf("%s: %w", match.peer, err)
		}
		printRow(p.name, p.protocol, match.peer, theirs.cpuMicroseconds, ours.cpuMicroseconds,
			fmt.Sprintf("%.2f", theirs.cpuMicroseconds/ours.cpuMicroseconds), fmt.Sprint(match.goal),
			theirs.peakMiB, ours.peakMiB, ours.median.String(), max(theirs.interference, ours.interference))
	}
	return nil
}
