package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/breakwater-graphql/breakwater/internal/config"
	"github.com/breakwater-graphql/breakwater/schema"
)

func newEditorCommand() *cobra.Command {
	printer := func(name, short string, text func() string) *cobra.Command {
		return &cobra.Command{Use: name, Short: short, Args: cobra.NoArgs, RunE: func(cmd *cobra.Command, _ []string) error {
			_, err := fmt.Fprint(cmd.OutOrStdout(), text())
			return err
		}}
	}
	cmd := &cobra.Command{
		Use:   "editor",
		Short: "Print the files with which an editor completes and checks a config and a schema",
		Example: `  gateway editor config > gateway.schema.json
  gateway editor directives > directives.graphql`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(
		printer("config", "Print a JSON Schema for gateway.yaml", config.JSONSchema),
		printer("directives", "Print the definitions of the built-in directives", schema.Definitions),
	)
	return cmd
}
