package main

import "github.com/spf13/cobra"

func newDevCommand() *cobra.Command {
	return servingCommand(&cobra.Command{
		Use:   "dev",
		Short: "Run the gateway with reload on save, fault injection and readable logs",
		Long: `Dev is serve for your own machine. It reloads when you save a file, and keeps
serving through a bad edit. Any client can break an upstream, for one
request with the header "X-Fault: NAME=UNAVAILABLE" or for all from GraphiQL,
and can see the private cause of each error. Never use it in production.`,
	}, serveOptions{development: true})
}
