package main

import (
	"context"
	"fmt"
)

func (b *bench) scaling(ctx context.Context) error {
	sized := map[string]func(string, []post) workload{"list": listWorkload, "join": joinWorkload}
	chosen, err := b.choose([]workload{{name: "list"}, {name: "join"}})
	if err != nil {
		return err
	}
	if err := moveToLoadCore(ctx); err != nil {
		return err
	}
	fmt.Print("Goal: at most 12 × the CPU of the row before. " + interferenceNote)
	printHeading("workload", "protocol", "objects", "CPU µs", "× the row before", "peak MiB", "others on its core")
	for _, p := range chosen {
		var before cost
		for i, n := range longListSizes() {
			p.workload = sized[p.name](fmt.Sprintf("firstPosts(count:%d)", n), longList(n))
			p.connections = 4
			c, err := try(ctx, p, b.startOurs, b.measureOurs)
			if err != nil {
				return err
			}
			var growth any = ""
			if i > 0 {
				growth = c.cpuMicroseconds / before.cpuMicroseconds
			}
			printRow(p.name, p.protocol, n, c.cpuMicroseconds, growth, c.peakMiB, c.interference)
			before = c
		}
	}
	return nil
}
