package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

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

func newDLQListCommand() *cobra.Command {
	var options dlqOptions
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "list [CONSUMER]",
		Short: "List the dead letters that have not been sent back",
		Long: `List prints each record that a consumer gave up on, and why. It changes nothing.
CONSUMER is a name under consumers in the config, and is needed if there are several.`,
		Example: "  gateway dlq list -c gateway.yaml --code BAD_USER_INPUT",
		RunE: func(cmd *cobra.Command, args []string) error {
			return withDeadLetters(options.config, args, func(letters consumer.DeadLetters) error {
				out, count := cmd.OutOrStdout(), 0
				err := letters.Each(cmd.Context(), func(l consumer.DeadLetter) error {
					if !options.matches(l) {
						return nil
					}
					if count++; asJSON {
						return json.NewEncoder(out).Encode(l)
					}
					return printDeadLetter(out, l)
				})
				if err == nil && !asJSON {
					_, err = fmt.Fprintf(out, "%s in %s.DLQ\n", records(count), letters.Topic)
				}
				return err
			})
		},
	}
	options.addFlags(cmd)
	cmd.Flags().BoolVar(&asJSON, "json", false, "print a line of JSON for each record, with all of its value")
	return cmd
}

func printDeadLetter(out io.Writer, l consumer.DeadLetter) error {
	var text strings.Builder
	line := func(label, content string) { fmt.Fprintf(&text, "  %-8s%s\n", label, printable(content)) }
	fmt.Fprintf(&text, "%s  %s  %s\n", l.ID, l.Time.Format(time.RFC3339), printable(l.Code))
	line("why", l.Message)
	for _, v := range l.Violations {
		line("", v.Field+": "+v.Message)
	}
	if mayApplyTwice(l) {
		line("", "its write may have been applied")
	}
	line("retries", strconv.Itoa(l.Retries))
	line("trace", l.TraceID)
	if l.ValueOmitted {
		line("value", "too large to move or to replay; its id gives the topic, partition and offset to read it at")
	} else {
		line("key", l.Key)
		line("value", l.Value)
	}
	_, err := fmt.Fprintln(out, text.String())
	return err
}

// printable keeps a record's text from filling a terminal, or from controlling it.
func printable(text string) string {
	const longest = 200
	if len(text) > longest {
		text = text[:longest] + "…"
	}
	return strings.Map(func(r rune) rune {
		if unicode.IsPrint(r) {
			return r
		}
		return ' '
	}, text)
}

func mayApplyTwice(l consumer.DeadLetter) bool { return l.OutcomeUnknown && !l.Retryable }

func records(n int) string {
	if n == 1 {
		return "1 record"
	}
	return strconv.Itoa(n) + " records"
}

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
