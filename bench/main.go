// Command bench measures the built gateway, with its default settings, under
// bounded load on loopback. It prints figures and asserts nothing, since they
// depend on the machine. It needs Linux.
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

	add := func(name, about string, measure func(context.Context) error) {
		root.AddCommand(&cobra.Command{Use: name, Short: about, Args: cobra.NoArgs, RunE: func(c *cobra.Command, _ []string) error {
			fmt.Printf("\n## %s\n\n", about)
			return measure(c.Context())
		}})
	}
	add("fan-out", "Many clients with many calls each", b.fanOut)
	add("outage", "Calls to an upstream that is down", b.outage)
	add("recovery", "Time to full service after an outage", b.recovery)
	add("isolation", "Other queries while one upstream hangs", b.isolation)
	add("slow-upstream", "Useful throughput when the upstream is overloaded", b.slowUpstream)
	add("busy-gateway", "Useful throughput when the gateway is overloaded", b.busyGateway)
	add("limits", "The cost of the worst documents", b.limits)
	add("plot", "Draw "+plotFile, b.plot)
	return root
}
