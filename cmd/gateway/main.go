// Command gateway is Breakwater: a GraphQL gateway over gRPC, REST and GraphQL
// services and Kafka topics.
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
		Short: "Breakwater, a GraphQL gateway over gRPC, REST, GraphQL and Kafka",
		Long: `Breakwater serves one GraphQL API over the gRPC, REST and GraphQL services and
the Kafka topics that you have. A service that fails nulls only its own fields,
and says why in one shape.

Try it with "gateway demo", or start on your own services with "gateway import".`,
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

// onlyConfigFlag refuses arguments, the likeliest of which is a config without its -c.
func onlyConfigFlag(cmd *cobra.Command, args []string) error {
	if len(args) == 0 {
		return nil
	}
	return fmt.Errorf("%s takes no arguments; to name the config, write %[1]s -c %s", cmd.CommandPath(), shellWord(args[0]))
}

func addConfigFlag(cmd *cobra.Command, path *string) {
	cmd.Flags().StringVarP(path, "config", "c", "gateway.yaml", "the config `file`")
}
