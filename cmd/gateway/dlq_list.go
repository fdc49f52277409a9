package main

import (
	"encoding/json"
	"fmt"
	"io"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/spf13/cobra"

	"github.com/breakwater-graphql/breakwater/internal/consumer"
)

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
					_, err = fmt.Fprintf(out, "%s in %s\n", records(count), letters.DeadLetterTopic())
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
	if head := fmt.Sprintf("%.*s", longest, text); len(head) < len(text) { // which cuts between characters
		text = head + "…"
	}
	return strings.Map(func(r rune) rune {
		if unicode.IsPrint(r) {
			return r
		}
		return ' '
	}, text)
}
