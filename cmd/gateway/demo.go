package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	example "github.com/breakwater-graphql/breakwater/examples/shop"
	"github.com/breakwater-graphql/breakwater/internal/shop"
)

func newDemoCommand() *cobra.Command {
	var listen string
	cmd := &cobra.Command{
		Use:   "demo",
		Short: "Run an example shop's services, a Kafka broker and a gateway in front of them",
		Args:  cobra.NoArgs,
		RunE:  func(cmd *cobra.Command, _ []string) error { return runDemo(cmd, listen) },
	}
	cmd.Flags().StringVar(&listen, "listen", "", "the gateway's `address` (default 127.0.0.1:4000)")
	cmd.AddCommand(newDemoServiceCommand())
	return cmd
}

func runDemo(cmd *cobra.Command, listen string) (err error) {
	dir, err := os.MkdirTemp("", "breakwater-demo-")
	if err != nil {
		return fmt.Errorf("make a folder for the demo's config: %w", err)
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	if err := os.CopyFS(dir, example.Files); err != nil {
		return fmt.Errorf("write the demo's config: %w", err)
	}

	// The services outlive a signal, so that the gateway can finish its requests.
	ctx, stop := context.WithCancel(context.WithoutCancel(cmd.Context()))
	var services errgroup.Group
	defer func() {
		stop()
		err = errors.Join(err, services.Wait())
	}()
	var urls []string // each reference in the config, and its replacement
	for _, service := range shop.Services() {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			return fmt.Errorf("start the %s service: %w", service.Name, err)
		}
		urls = append(urls, service.Reference(), service.Scheme+"://"+listener.Addr().String())
		services.Go(func() error { return service.Serve(ctx, listener) })
	}

	// With the addresses in the file, other commands can use it as it is.
	config := filepath.Join(dir, "gateway.yaml")
	if err := rewrite(config, strings.NewReplacer(urls...)); err != nil {
		return fmt.Errorf("write the demo's config: %w", err)
	}
	fmt.Fprintf(cmd.OutOrStdout(), demoHint, os.Args[0], config)
	return serve(cmd, serveOptions{config: config, listen: listen, development: true})
}

const demoHint = `To see the submitted orders that could not be completed, and to send them back:
  %[1]s dlq list -c "%[2]s"
  %[1]s dlq replay -c "%[2]s"
`

func rewrite(path string, replacer *strings.Replacer) error {
	text, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	return os.WriteFile(path, []byte(replacer.Replace(string(text))), 0o600) //nolint:gosec // the path is in the demo's own temporary folder
}

func newDemoServiceCommand() *cobra.Command {
	services := shop.Services()
	var names []string
	for _, service := range services {
		names = append(names, service.Name)
	}
	var listen string
	cmd := &cobra.Command{
		Use:       "service " + strings.Join(names, "|"),
		Short:     "Run one of the example shop's services alone",
		ValidArgs: names,
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) != 1 || !slices.Contains(names, args[0]) {
				return fmt.Errorf("name one service: %s", strings.Join(names, ", "))
			}
			service := services[slices.Index(names, args[0])]
			if listen != "" {
				service.Address = listen
			}
			return runDemoService(cmd, service)
		},
	}
	cmd.Flags().StringVar(&listen, "listen", "", "the service's `address` (default: the one in the example's gateway.yaml)")
	return cmd
}

func runDemoService(cmd *cobra.Command, service shop.Service) error {
	ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	listener, err := net.Listen("tcp", service.Address)
	if err != nil {
		return fmt.Errorf("start the %s service: %w", service.Name, err)
	}
	slog.New(slog.NewJSONHandler(cmd.ErrOrStderr(), nil)).
		Info("listening", "address", listener.Addr().String(), "service", service.Name)
	return service.Serve(ctx, listener)
}
