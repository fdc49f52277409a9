package explain

import (
	"fmt"
	"slices"
	"strings"

	"github.com/breakwater-graphql/breakwater/internal/operation"
)

func writeNulls(out *strings.Builder, op *operation.Operation, upstream string) {
	var nulls []string
	op.Root().Walk(operation.Visits{}, func(f *operation.Field) bool {
		if f.Upstream() != upstream {
			return true
		}
		if text := nullOf(f); !slices.Contains(nulls, text) {
			nulls = append(nulls, text)
		}
		return false
	})
	fmt.Fprintf(out, "If %s fails, null is left at:\n  %s\n", upstream, strings.Join(nulls, "\n  "))
}

func nullOf(f *operation.Field) string {
	if !f.Def.Type.NonNull {
		return f.Place.String() + onMember(f)
	}
	text := fmt.Sprintf("%s, through the ! on %s (%s)", f.Landing, f.Coordinate(), operation.LineOf(f.Def.Type.Position))
	var lost []string
	for _, other := range f.Collateral() {
		if other.IsLeaf() {
			lost = append(lost, other.Place.String())
		}
	}
	if slices.Sort(lost); lost != nil {
		text += "\n    which also wipes out " + strings.Join(slices.Compact(lost), ", ")
	}
	return text
}
