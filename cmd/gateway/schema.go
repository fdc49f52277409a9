package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/breakwater-graphql/breakwater"
)

func newSchemaCommand() *cobra.Command {
	var config string
	cmd := &cobra.Command{
		Use:   "schema",
		Short: "Print the schema that clients see, for code generators",
		Long: `Schema prints the SDL that clients see, without the gateway's own directives.
With "subgraph: true" it prints the SDL that a federation router composes.
It contacts no upstream.`,
		Example: "  gateway schema -c gateway.yaml > public.graphql",
		Args:    onlyConfigFlag,
		RunE: func(cmd *cobra.Command, _ []string) error {
			sdl, err := breakwater.PublicSchema(config, breakwater.Options{})
			if err != nil {
				return err
			}
			_, err = fmt.Fprint(cmd.OutOrStdout(), sdl)
			return err
		},
	}
	addConfigFlag(cmd, &config)
	return cmd
}
