package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"os"
	"os/signal"
	"runtime"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/breakwater-graphql/breakwater"
	"github.com/breakwater-graphql/breakwater/internal/server"
)

type serveOptions struct {
	config, listen string
	// development is for a person at a terminal, rather than for production.
	development bool
}

func newServeCommand() *cobra.Command {
	return servingCommand(&cobra.Command{
		Use:   "serve",
		Short: "Run the gateway; SIGHUP reloads its files",
		Long: `Serve runs the gateway and its Kafka consumers, and logs JSON lines to standard
error. An upstream that is down does not stop it from starting.

SIGHUP reloads the files, and keeps the old ones if the new have a problem.
SIGTERM fails /readyz for shutdown.drain_delay, and then lets the requests under
way finish. Ctrl-C skips the delay, and a second signal stops it at once.`,
		Example: "  gateway serve -c gateway.yaml --listen :8080",
	}, serveOptions{})
}

// servingCommand makes cmd run a gateway from a config file.
func servingCommand(cmd *cobra.Command, run serveOptions) *cobra.Command {
	cmd.Args = onlyConfigFlag
	cmd.RunE = func(cmd *cobra.Command, _ []string) error { return serve(cmd, run) }
	addConfigFlag(cmd, &run.config)
	cmd.Flags().StringVar(&run.listen, "listen", "", "the `address` to listen on, as HOST:PORT or :PORT, in place of the config's")
	return cmd
}

func serve(cmd *cobra.Command, run serveOptions) error {
	defer runtime.KeepAlive(newBallast())
	signals := make(chan os.Signal, 2)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	defer signal.Stop(signals)
	hangUps := make(chan os.Signal, 1)
	if !run.development { // which must end when its terminal is closed
		signal.Notify(hangUps, syscall.SIGHUP)
		defer signal.Stop(hangUps)
	}

	var handler slog.Handler = slog.NewJSONHandler(cmd.ErrOrStderr(), nil)
	if run.development {
		handler = slog.NewTextHandler(cmd.ErrOrStderr(), nil)
	}
	ctx, stop := context.WithCancel(cmd.Context())
	defer stop()
	gateway, err := breakwater.Load(ctx, run.config, breakwater.Options{
		Logger:      slog.New(handler),
		Watch:       run.development,
		Development: run.development,
		Profiler:    profiler(),
	})
	if err != nil {
		return err
	}
	listener, err := server.Listen(ctx, cmp.Or(run.listen, gateway.Address()))
	if err != nil {
		advice := "choose another address with --listen"
		if _, isMalformed := errors.AsType[*net.AddrError](err); isMalformed {
			advice = "write it as HOST:PORT, like 127.0.0.1:4000"
		}
		return errors.Join(fmt.Errorf("%w; %s", err, advice), gateway.Close())
	}
	if run.development {
		fmt.Fprintf(cmd.OutOrStdout(), "Open GraphiQL at %s/\n", gateway.URL(listener))
	}

	go reloadOn(ctx, hangUps, gateway)
	ended := make(chan error, 1)
	go func() { ended <- errors.Join(gateway.Serve(ctx, listener), gateway.Close()) }()
	select {
	case err := <-ended:
		return err
	case first := <-signals:
		go func() {
			if first == syscall.SIGTERM && !run.development { // no load balancer watches a terminal
				gateway.Drain(ctx)
			}
			stop()
		}()
	}
	select {
	case err := <-ended:
		return err
	case <-signals:
		return errors.New("stopped at once by a second signal")
	}
}

func reloadOn(ctx context.Context, signals <-chan os.Signal, gateway *breakwater.Gateway) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-signals:
			_ = gateway.Reload(ctx) // which logs its problems
		}
	}
}
