package main

import (
	"slices"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/breakwater-graphql/breakwater/internal/consumer"
)

// dlqOptions say which dead letters a command is about.
type dlqOptions struct {
	config     string
	codes, ids []string
}

func newDLQCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "dlq",
		Short: "See why a consumer's records died, and send them back",
		Args:  cobra.NoArgs,
		RunE:  func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(newDLQListCommand(), newDLQReplayCommand())
	return cmd
}

func (o *dlqOptions) addFlags(cmd *cobra.Command) {
	cmd.Args = cobra.MaximumNArgs(1)
	addConfigFlag(cmd, &o.config)
	cmd.Flags().StringSliceVar(&o.codes, "code", nil, "only records that died with this `code` or category")
	cmd.Flags().StringSliceVar(&o.ids, "id", nil, "only the record with this `id`")
}

func (o *dlqOptions) matches(l consumer.DeadLetter) bool {
	return (o.codes == nil || slices.Contains(o.codes, l.Code) || slices.Contains(o.codes, l.Category)) && (o.ids == nil || slices.Contains(o.ids, l.ID))
}

func mayApplyTwice(l consumer.DeadLetter) bool { return l.OutcomeUnknown && !l.Retryable }

func records(n int) string {
	if n == 1 {
		return "1 record"
	}
	return strconv.Itoa(n) + " records"
}
