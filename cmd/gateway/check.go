package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/breakwater-graphql/breakwater"
)

func newCheckCommand() *cobra.Command {
	var config string
	cmd := &cobra.Command{
		Use:   "check",
		Short: "Report every problem in a config and its schema",
		Long: `Check builds the gateway just as serve does, without listening, and reports
every problem with its file, line and likely fix. It exits 1 if there is any.
It also holds each document of persisted_queries.manifest against the schema.

It contacts only the upstreams that are read by reflection, and those must answer.`,
		Args: onlyConfigFlag,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := breakwater.Check(cmd.Context(), config, breakwater.Options{}); err != nil {
				return err
			}
			_, err := fmt.Fprintf(cmd.OutOrStdout(), "%s: ok\n", config)
			return err
		},
	}
	addConfigFlag(cmd, &config)
	return cmd
}
