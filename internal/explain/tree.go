package explain

import (
	"fmt"
	"slices"
	"strings"

	"github.com/breakwater-graphql/breakwater/internal/operation"
)

// maxArguments is how many characters of a field's arguments are shown.
const maxArguments = 60

func writeTree(out *strings.Builder, op *operation.Operation) {
	roots := op.Root().Children()
	if !op.IsMutation() {
		writeCalls(out, "", callsFrom(op, roots), "in parallel")
		return
	}
	var calls []*call
	for _, root := range roots {
		calls = append(calls, callsFrom(op, []*operation.Field{root})...)
	}
	writeCalls(out, "", calls, "in order, each after all that is beneath the one before")
}

func writeCalls(out *strings.Builder, indent string, calls []*call, manner string) {
	if len(calls) > 1 {
		fmt.Fprintf(out, "%s│ %s:\n", indent, manner)
	}
	for i, c := range calls {
		branch, rest := "├─ ", indent+"│  "
		if i == len(calls)-1 {
			branch, rest = "└─ ", indent+"   "
		}
		fmt.Fprintf(out, "%s%s%s\n", indent, branch, strings.Join(c.places(), "\n"+rest))
		fmt.Fprintf(out, "%s%s [%s]\n", rest, c.target(), c.cost())
		writeCalls(out, rest, c.beneath, "then, in parallel")
	}
}

func (c *call) places() (places []string) {
	for _, f := range c.fields {
		text := f.Place.String()
		if arguments := []rune(c.arguments(f, nil)); len(arguments) > maxArguments {
			text += "(" + string(arguments[:maxArguments]) + "…)"
		} else if len(arguments) > 0 {
			text += "(" + string(arguments) + ")"
		}
		if text += onMember(f); !slices.Contains(places, text) {
			places = append(places, text)
		}
	}
	return places
}

// onMember names the member of the nearest union or interface that f lies in, if any.
func onMember(f *operation.Field) string {
	for ; f.Parent.Def != nil; f = f.Parent {
		if f.Parent.Def.Type.Name() != f.Owner.Name {
			return " on " + f.Owner.Name
		}
	}
	return ""
}
