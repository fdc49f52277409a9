package main

import (
	"errors"
	"fmt"
	"io"
	"log/slog"
	"maps"
	"net/http"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/net/http/httpguts"

	"github.com/breakwater-graphql/breakwater"
	"github.com/breakwater-graphql/breakwater/internal/drill"
	"github.com/breakwater-graphql/breakwater/internal/lab"
	"github.com/breakwater-graphql/breakwater/internal/problem"
)

type drillFlags struct {
	config, format, output string
	headers                []string
	mutations              bool
	concurrency            int
}

func newDrillCommand() *cobra.Command {
	var flags drillFlags
	cmd := &cobra.Command{
		Use:   "drill FILE...",
		Short: "Run your operations with each upstream failing, and report what survives",
		Long: `Drill runs each operation against your real upstreams: healthy first, and then
with each upstream that it calls failing in each way. It exits 1 if a failure
wipes out data that did not depend on that upstream, or breaks the error contract.

A FILE holds operations and fragments, with the variables of NAME.graphql in
NAME.json. A .yaml or .yml FILE holds scenarios: exact faults, and the nulls and
codes to expect.`,
		Example: `  gateway drill -c gateway.yaml ops/*.graphql
  gateway drill -H "Authorization: Bearer $TOKEN" --format junit --output drill.xml ops/*.graphql scenarios/*.yaml`,
		RunE: func(cmd *cobra.Command, files []string) error { return runDrill(cmd, flags, files) },
	}
	addConfigFlag(cmd, &flags.config)
	cmd.Flags().StringArrayVarP(&flags.headers, "header", "H", nil, "a `header` for every request, as \"Name: value\"; may be repeated")
	cmd.Flags().BoolVar(&flags.mutations, "mutations", false, "run mutations too, which really applies them, many times")
	cmd.Flags().IntVar(&flags.concurrency, "concurrency", 8, "how many runs call the upstreams at once")
	cmd.Flags().StringVar(&flags.format, "format", "table", "the report's `format`: table, json or junit")
	cmd.Flags().StringVarP(&flags.output, "output", "o", "", "write the report to this `file`, and print the table")
	return cmd
}

func runDrill(cmd *cobra.Command, flags drillFlags, files []string) (err error) {
	formats := map[string]func(*drill.Report, io.Writer) error{
		"table": (*drill.Report).WriteTable,
		"json":  (*drill.Report).WriteJSON,
		"junit": (*drill.Report).WriteJUnit,
	}
	write := formats[flags.format]
	switch {
	case write == nil:
		return fmt.Errorf("%q is not a format; %s", flags.format, problem.Suggest(flags.format, slices.Collect(maps.Keys(formats))))
	case len(files) == 0:
		return errors.New("name the operations or scenarios to run, as in: gateway drill ops/*.graphql")
	case flags.concurrency < 1:
		return errors.New("--concurrency must be at least 1")
	}
	header, err := parseHeaders(flags.headers)
	if err != nil {
		return err
	}

	// The log would be a line for each injected fault. Real ones are in the report.
	gateway, err := breakwater.Load(cmd.Context(), flags.config, breakwater.Options{Logger: slog.New(slog.DiscardHandler), Development: true})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, gateway.Close()) }()
	suite, err := drill.Load(gateway, files)
	if err != nil {
		return err
	}
	out := cmd.OutOrStdout()
	if flags.output != "" { // before the runs, which a wrong path would waste
		var file *os.File
		if file, err = os.Create(flags.output); err != nil {
			return fmt.Errorf("--output: %w", err)
		}
		defer func() { err = errors.Join(err, file.Close()) }()
		out = file
	}

	report := suite.Run(cmd.Context(), drill.Options{Header: header, Mutations: flags.mutations, Concurrency: flags.concurrency, Progress: cmd.ErrOrStderr()})
	if err = write(report, out); err == nil && flags.output != "" {
		err = report.WriteTable(cmd.OutOrStdout())
	}
	if err == nil && !report.Passed {
		return errors.New("the drill failed")
	}
	return err
}

// parseHeaders never quotes a header, which may be a secret.
func parseHeaders(lines []string) (http.Header, error) {
	header := http.Header{}
	for i, line := range lines {
		name, value, found := strings.Cut(line, ":")
		if value = strings.TrimSpace(value); !found || !httpguts.ValidHeaderFieldName(name) || !httpguts.ValidHeaderFieldValue(value) {
			return nil, fmt.Errorf(`header %d is not valid; write -H "Name: value"`, i+1)
		}
		header.Add(name, value)
	}
	if header.Values(lab.FaultHeader) != nil {
		return nil, fmt.Errorf("the drill sets %s itself; for faults of your own, write a scenario", lab.FaultHeader)
	}
	return header, nil
}
