// Command gateway is Breakwater: a GraphQL gateway over gRPC and REST services.
package main

import (
	"fmt"
	"os"

	"github.com/spf13/cobra"
)

func main() {
	if err := newRootCommand().Execute(); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func newRootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "gateway",
		Short: "Breakwater, a GraphQL gateway over gRPC and REST services",
		Long: `Breakwater serves one GraphQL API over the gRPC and REST services that you have.
A service that fails nulls only its own fields, and says why in one shape.

Try it with "gateway demo".`,
		Version:       version(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w; see %s --help", err, cmd.CommandPath())
	})
	root.AddCommand(newServeCommand(), newDevCommand(), newCheckCommand(), newDrillCommand(), newExplainCommand(), newEditorCommand(), newSchemaCommand(), newImportCommand(), newDLQCommand(), newDemoCommand(), newHealthCommand(), newVersionCommand())
	return root
}

func addConfigFlag(cmd *cobra.Command, path *string) {
	cmd.Flags().StringVarP(path, "config", "c", "gateway.yaml", "the config `file`")
}
