package explain

import (
	"fmt"
	"slices"
	"strings"

	"github.com/breakwater-graphql/breakwater/internal/operation"
	"github.com/breakwater-graphql/breakwater/schema"
)

// call is the places at which one binding is resolved together, as the engine
// groups them. The calls beneath it wait for it, and not for each other.
type call struct {
	op      *operation.Operation
	fields  []*operation.Field
	beneath []*call
}

// callsFrom finds the calls that are reached from fields with no other on the way.
func callsFrom(op *operation.Operation, fields []*operation.Field) (calls []*call) {
	seen := operation.Visits{}
	for _, start := range fields {
		start.Walk(seen, func(f *operation.Field) bool {
			if f.Binding() == nil {
				return true
			}
			i := slices.IndexFunc(calls, func(c *call) bool { return c.binding() == f.Binding() })
			if i < 0 {
				i, calls = len(calls), append(calls, &call{op: op})
			}
			calls[i].fields = append(calls[i].fields, f)
			return false
		})
	}
	for _, c := range calls {
		var children []*operation.Field
		for _, f := range c.fields {
			children = append(children, f.Children()...)
		}
		c.beneath = callsFrom(op, children)
	}
	return calls
}

func (c *call) binding() *schema.Binding { return c.fields[0].Binding() }

func (c *call) target() string {
	b := c.binding()
	if b.Go != nil {
		return b.Upstream + ": in Go"
	}
	if b.GraphQL != nil {
		return b.Upstream + ": GraphQL " + b.GraphQL.Field
	}
	if b.Kafka != nil && b.IsSubscription {
		return b.Upstream + ": consume " + b.Kafka.Topic
	}
	if b.Kafka != nil {
		return b.Upstream + ": publish " + b.Kafka.Topic
	}
	if b.GRPC != nil {
		return b.Upstream + ": " + b.GRPC.Method
	}
	var path strings.Builder
	for _, part := range b.REST.Path {
		if path.WriteString(part.Literal); part.Reference != nil {
			path.WriteString("{" + part.Reference.String() + "}")
		}
	}
	bare, _, _ := strings.Cut(path.String(), "?") // a query may hold a key
	return b.Upstream + ": " + b.REST.Method + " " + bare
}

// cost says how many calls are made, given that equal ones are shared.
func (c *call) cost() string {
	b := c.binding()
	variants, perItem := c.variants()
	var text string
	switch {
	case b.Go != nil:
		return fmt.Sprintf("batched: 1 call for every %d inputs", b.Go.Max)
	case b.GraphQL != nil && b.Batch == nil && (perItem != nil || len(c.fields) > 1) && !b.IsMutation:
		return fmt.Sprintf("batched: 1 call for every %d parents", b.GraphQL.Max)
	case perItem != nil && b.Batch == nil:
		return "N+1: a call for each distinct " + strings.Join(perItem, " and ")
	case perItem != nil:
		text = "N+1: batched, but separately for each distinct " + strings.Join(perItem, " and ")
	case b.Batch != nil:
		text = fmt.Sprintf("batched: %s for every %d keys", callCount(variants), b.Batch.Max)
	case b.Idempotent != nil && !*b.Idempotent && c.isInList():
		return "N+1: a call for each item, since it is not idempotent"
	case b.Idempotent != nil && !*b.Idempotent:
		return callCount(len(c.fields))
	case variants == 1 && (c.isInList() || len(c.fields) > 1):
		return "1 call, which all share"
	default:
		return callCount(variants)
	}
	if b.Batch.Next != nil {
		text += fmt.Sprintf(", times up to %d pages in turn", b.Batch.MaxPages)
	}
	return text
}

func callCount(n int) string {
	if n == 1 {
		return "1 call"
	}
	return fmt.Sprintf("up to %d calls", n)
}

func (c *call) isInList() bool {
	return slices.ContainsFunc(c.fields, func(f *operation.Field) bool { return slices.Contains(f.Place, operation.AnyItem) })
}

// variants counts the places whose calls may differ in more than a batch's keys,
// and lists the references that may differ between the items of a list.
func (c *call) variants() (count int, perItem []string) {
	distinct := map[string]bool{}
	for _, f := range c.fields {
		var inputs []string
		for _, r := range c.binding().References() {
			if r.Source == schema.Args || r.Source == schema.Mask {
				inputs = append(inputs, c.arguments(f, r))
			}
			from := origin(f, r)
			if inputs = append(inputs, from.String()); slices.Contains(from, operation.AnyItem) && !slices.Contains(perItem, r.String()) {
				perItem = append(perItem, r.String())
			}
		}
		distinct[strings.Join(inputs, "\n")] = true
	}
	return len(distinct), perItem
}

// arguments writes those of f that r reads, or all of them if r is nil.
func (c *call) arguments(f *operation.Field, r *schema.Reference) string {
	var texts []string
	for _, argument := range f.Arguments() {
		if r == nil || len(r.Path) == 0 || r.Path[0].Name.String() == argument.Name {
			text, _ := c.op.Text(argument.Value)
			texts = append(texts, argument.Name+": "+text)
		}
	}
	return strings.Join(texts, ", ")
}

// origin returns the place in the response whose value a reference of f reads,
// or nil if it reads none.
func origin(f *operation.Field, r *schema.Reference) operation.Path {
	switch {
	case r.Source == schema.Parent && f.IsEntity():
		return f.Place
	case r.Source == schema.Parent && !r.Path.InResponse():
		return f.Place[:len(f.Place)-1]
	case r.Source != schema.Parent && r.Source != schema.Carried:
		return nil
	}
	isRead := func(entry schema.Entry) bool { return len(r.Path) == 0 || entry.Name == r.Path[0].Name.String() }
	for above := f.Parent; above != nil; above = above.Parent {
		if b := above.Binding(); b != nil && (r.Source == schema.Parent || slices.ContainsFunc(b.Carry, isRead)) {
			return above.Place
		}
	}
	return nil
}
