// Command bench measures the built gateway, with its default settings, under
// bounded load on loopback. It fails on a wrong answer, but never on a figure,
// since those depend on the machine. It needs Linux, and runs from the project's root.
package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"
)

// bench is what every measurement needs to know.
type bench struct {
	// binary is the path of the gateway.
	binary string

	// These are for the measurements of CPU cost.
	seconds, repeat int
	only, protocols []string
	cache, profile  string

	// minutes is the length of a soak.
	minutes int
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := newCommand().ExecuteContext(ctx)
	stop()
	if err != nil {
		os.Exit(1)
	}
}

func newCommand() *cobra.Command {
	b := &bench{}
	root := &cobra.Command{Use: "bench", Short: "Measure the built gateway", SilenceUsage: true}
	root.CompletionOptions.DisableDefaultCmd = true
	root.PersistentFlags().StringVar(&b.binary, "gateway", "bin/gateway", "the binary to measure")

	add := func(name, about string, measure func(context.Context) error) *cobra.Command {
		command := &cobra.Command{Use: name, Short: about, Args: cobra.NoArgs, RunE: func(c *cobra.Command, _ []string) error {
			fmt.Printf("\n## %s\n\n", about)
			return measure(c.Context())
		}}
		root.AddCommand(command)
		return command
	}
	addCost := func(name, about string, measure func(context.Context) error) *cobra.Command {
		command := add(name, about, measure)
		command.Flags().IntVar(&b.seconds, "seconds", 5, "the length of a run")
		command.Flags().IntVar(&b.repeat, "repeat", 3, "the runs of which the median is taken")
		command.Flags().StringSliceVar(&b.only, "only", nil, "the `names` of the workloads to run, if not all")
		command.Flags().StringSliceVar(&b.protocols, "protocol", nil, "rest or grpc, if not both")
		return command
	}
	addCost("compare", "CPU and memory beside the best peers", b.compare).
		Flags().StringVar(&b.cache, "cache", "", "the `folder` to build the peers in, if not the user's cache")
	addCost("wide", "CPU on many kinds of input", b.wide).
		Flags().StringVar(&b.profile, "profile", "", "the `file` for a CPU profile of one workload, over one protocol")
	addCost("scaling", "CPU for ten times the objects", b.scaling)
	add("fan-out", "Many clients with many calls each", b.fanOut)
	add("outage", "Calls to an upstream that is down", b.outage)
	add("recovery", "Time to full service after an outage", b.recovery)
	add("isolation", "Other queries while one upstream hangs", b.isolation)
	add("slow-upstream", "Useful throughput when the upstream is overloaded", b.slowUpstream)
	add("busy-gateway", "Useful throughput when the gateway is overloaded", b.busyGateway)
	add("limits", "The cost of the worst documents", b.limits)
	kafka := addCost("kafka", "Consumers, publishing, subscriptions and dead letters on Apache Kafka", b.kafka)
	kafka.Flags().StringVar(&b.profile, "profile", "", "the `file` for a CPU profile of one consumer, over one protocol")
	soak := add("soak", "Memory, goroutines and descriptors under mixed traffic, reloads and faults", b.soak)
	soak.Flags().IntVar(&b.minutes, "minutes", 10, "the length of the run")
	soak.Flags().StringVar(&b.profile, "profile", "", "the `folder` for each minute's heap profiles")
	root.AddCommand(newBareConsumerCommand())
	add("plot", "Draw "+plotFile, b.plot)
	return root
}
