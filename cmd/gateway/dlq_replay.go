package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/breakwater-graphql/breakwater/internal/consumer"
)

func newDLQReplayCommand() *cobra.Command {
	var options dlqOptions
	var evenUnknown bool
	cmd := &cobra.Command{
		Use:   "replay [CONSUMER]",
		Short: "Send dead letters back to their topic",
		Long: `Replay sends the records that list shows back to their topic, where they keep their
ids. One whose write may already have been applied stays, unless --id names it or
--outcome-unknown is given.`,
		Example: "  gateway dlq replay -c gateway.yaml --code UNAVAILABLE",
		RunE: func(cmd *cobra.Command, args []string) error {
			return withDeadLetters(options.config, args, func(letters consumer.DeadLetters) error {
				inDoubt := map[string]bool{}
				sent, err := letters.Replay(cmd.Context(), func(l consumer.DeadLetter) bool {
					if options.matches(l) && mayApplyTwice(l) && !evenUnknown && options.ids == nil {
						inDoubt[l.ID] = true
						return false
					}
					return options.matches(l)
				})
				if err == nil || sent > 0 {
					fmt.Fprintf(cmd.OutOrStdout(), "Sent %s back to %s.\n", records(sent), letters.Topic)
				}
				if len(inDoubt) > 0 {
					fmt.Fprintf(cmd.OutOrStdout(), "Kept %s whose write may have been applied; see --outcome-unknown.\n", records(len(inDoubt)))
				}
				if err == nil && sent < len(options.ids) {
					return errors.New("not every --id names a record that can be sent back; see gateway dlq list")
				}
				return err
			})
		},
	}
	options.addFlags(cmd)
	cmd.Flags().BoolVar(&evenUnknown, "outcome-unknown", false, "also send back records whose write may have been applied")
	return cmd
}
