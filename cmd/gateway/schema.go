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
		Args:  cobra.NoArgs,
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
