package main

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/vektah/gqlparser/v2/ast"

	"github.com/breakwater-graphql/breakwater/internal/importer"
)

func newImportCommand() *cobra.Command {
	options := importer.Options{LookupEnv: os.LookupEnv}
	cmd := &cobra.Command{
		Use:   "import URL --name NAME",
		Short: "Write a config and a schema for an existing service",
		Long: `Import reads a gRPC service by reflection or from its proto files, a REST
service from its OpenAPI document, or a GraphQL service by introspection or
from its saved schema. It adds the service to gateway.yaml, and writes its
schema as NAME.graphql. It never overwrites what you have edited.

In the patterns that choose what to import, * stands for any text.`,
		Example: `  gateway import grpc://127.0.0.1:9003 --name inventory --out shop
  gateway import https://orders.internal --openapi orders.yaml --name orders --out shop
  gateway import https://users.internal/graphql --name users --out shop`,
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) != 1 || options.Name == "" {
				return fmt.Errorf("give the service's URL and a --name; see %s --help", cmd.CommandPath())
			}
			options.URL = args[0]
			report, err := importer.Import(cmd.Context(), options)
			if err != nil {
				return err
			}
			_, err = fmt.Fprint(cmd.OutOrStdout(), describeImport(report))
			return err
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&options.Name, "name", "", "the upstream's `name`")
	flags.StringVar(&options.Folder, "out", ".", "the `folder` of gateway.yaml, new or not")
	flags.StringVar(&options.OpenAPI, "openapi", "", "the OpenAPI `file`, in version 2.0, 3.0 or 3.1")
	flags.StringVar(&options.GraphQL, "graphql", "", "a `file` of SDL or introspection JSON to read in place of introspection")
	flags.StringArrayVar(&options.Protos, "proto", nil, "a proto `file` to read in place of reflection (repeatable)")
	flags.StringArrayVarP(&options.ImportPaths, "import-path", "I", nil, "a `folder` in which to look for proto files (repeatable)")
	flags.StringArrayVar(&options.Selection.Services, "service", nil, "import the gRPC services, OpenAPI tags or GraphQL root types that match a `pattern` (repeatable)")
	flags.StringArrayVar(&options.Selection.Operations, "operation", nil, "import the operations that match a `pattern` (repeatable)")
	flags.StringArrayVar(&options.Selection.Exclude, "exclude", nil, "leave out the services, tags or operations that match a `pattern` (repeatable)")
	return cmd
}

// maxSubjects keeps the report on a large service readable.
const maxSubjects = 3

func describeImport(report *importer.Report) string {
	var text strings.Builder
	fmt.Fprintf(&text, "Fields: %d under Query, %d under Mutation", report.Fields[ast.Query], report.Fields[ast.Mutation])
	if streams := report.Fields[ast.Subscription]; streams > 0 {
		fmt.Fprintf(&text, ", %d under Subscription", streams)
	}
	text.WriteString(".\n")
	if report.Fields[ast.Query] == 0 && report.Fields[ast.Mutation] > 0 {
		text.WriteString("Nothing was known to be a read. Move any that is to Query, so that it is retried.\n")
	}
	var reasons []string
	subjects := map[string][]string{}
	for _, note := range report.Notes {
		if subjects[note.Reason] == nil {
			reasons = append(reasons, note.Reason)
		}
		subjects[note.Reason] = append(subjects[note.Reason], note.Subject)
	}
	if len(reasons) > 0 {
		text.WriteString("\nWhat the schema does not express, which its comments list in full:\n")
	}
	for _, reason := range reasons {
		list := subjects[reason]
		if len(list) > maxSubjects+1 {
			list = append(list[:maxSubjects], fmt.Sprintf("and %d more", len(list)-maxSubjects))
		}
		fmt.Fprintf(&text, "  %s:\n    %s\n", reason, strings.Join(list, ", "))
	}
	text.WriteString("\n")
	for _, path := range []string{report.Schema, report.Config} {
		switch {
		case slices.Contains(report.Written, path):
			fmt.Fprintf(&text, "Wrote %s.\n", path)
		case path == report.Schema && report.Proposal != "":
			fmt.Fprintf(&text, "Kept %s, which you have edited. Take what you want from %s.\n", path, report.Proposal)
		default:
			fmt.Fprintf(&text, "Left %s as it is.\n", path)
		}
	}
	fmt.Fprintf(&text, "Next: gateway dev -c %s\n", shellWord(report.Config))
	return text.String()
}

// shellWord quotes a path that a shell would otherwise split or expand.
func shellWord(path string) string {
	if !strings.ContainsAny(path, " \t'\"$`&|;<>()*?[]{}#!") {
		return path
	}
	return "'" + strings.ReplaceAll(path, "'", `'\''`) + "'"
}
