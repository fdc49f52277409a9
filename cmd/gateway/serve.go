package main

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/breakwater-graphql/breakwater"
)

type serveOptions struct {
	config, listen string
	lookupEnv      func(string) (string, bool)
	// development is for a person at a terminal, rather than for production.
	development bool
}

func newServeCommand() *cobra.Command {
	var run serveOptions
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Run the gateway",
		Args:  cobra.NoArgs,
		RunE:  func(cmd *cobra.Command, _ []string) error { return serve(cmd, run) },
	}
	addConfigFlag(cmd, &run.config)
	cmd.Flags().StringVar(&run.listen, "listen", "", "the `address` to listen on, in place of the config's")
	return cmd
}

func serve(cmd *cobra.Command, run serveOptions) (err error) {
	ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	var handler slog.Handler = slog.NewJSONHandler(cmd.ErrOrStderr(), nil)
	if run.development {
		handler = slog.NewTextHandler(cmd.ErrOrStderr(), nil)
	}
	gateway, err := breakwater.Load(ctx, run.config, breakwater.Options{Logger: slog.New(handler), LookupEnv: run.lookupEnv})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, gateway.Close()) }()

	listener, err := net.Listen("tcp", cmp.Or(run.listen, gateway.Address()))
	if err != nil {
		return fmt.Errorf("%w; choose another address with --listen", err)
	}
	if run.development {
		fmt.Fprintf(cmd.OutOrStdout(), "Open GraphiQL at http://%s/\n", listener.Addr())
	}
	return gateway.Serve(ctx, listener)
}
