package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/breakwater-graphql/breakwater"
	"github.com/breakwater-graphql/breakwater/internal/explain"
)

func newExplainCommand() *cobra.Command {
	var (
		config  string
		options explain.Options
	)
	cmd := &cobra.Command{
		Use:   "explain FILE...",
		Short: "Show the calls that an operation makes, and what each failure would null",
		Long: `Explain prints each operation's calls as a tree: what runs in parallel, what is
batched and where an N+1 hides. It then lists what the failure of each upstream
would null. It contacts no upstream.

A FILE holds operations and fragments, with the variables of NAME.graphql in NAME.json.`,
		Example: "  gateway explain -c gateway.yaml ops/orders.graphql",
		RunE: func(cmd *cobra.Command, files []string) error {
			if len(files) == 0 {
				return errors.New("name a file of operations, as in: gateway explain ops/orders.graphql")
			}
			s, err := breakwater.ReadSchema(config, breakwater.Options{})
			if err != nil {
				return err
			}
			text, err := explain.Files(s, files, options)
			if err != nil {
				return err
			}
			_, err = fmt.Fprint(cmd.OutOrStdout(), text)
			return err
		},
	}
	addConfigFlag(cmd, &config)
	cmd.Flags().StringVar(&options.Operation, "operation", "", "explain only the operation with this `name`")
	cmd.Flags().StringVar(&options.Variables, "variables", "", "a JSON `file` of variables, in place of the one beside each FILE")
	return cmd
}
