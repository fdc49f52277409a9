package schema

import (
	"regexp"
	"slices"

	"github.com/breakwater-graphql/breakwater/internal/problem"
)

// Kafka is what is particular to @publish and to @consume.
type Kafka struct {
	Topic string
	// Key, which may be nil, and Value are for @publish.
	Key, Value Template
	// Filter is for @consume.
	Filter Object
}

var topicName = regexp.MustCompile(`^[\w.-]{1,249}$`)

// IsTopicName reports whether Kafka allows a topic to have this name.
func IsTopicName(name string) bool { return topicName.MatchString(name) }

func (l *loader) kafka(b *Binding, directive string, args arguments) *Kafka {
	args.require("topic")
	k := &Kafka{Topic: args.text("topic"), Key: l.template(args.values["key"]), Value: l.template(args.values["value"])}
	if args.has("topic") && !IsTopicName(k.Topic) {
		l.addf(args.position("topic"), `topic is a fixed name, of letters, digits, ".", "_" and "-"`)
	}
	if directive == "consume" {
		var isObject bool
		if k.Filter, isObject = l.template(args.values["filter"]).(Object); !isObject && args.has("filter") {
			l.addf(args.position("filter"), `filter must be an object, as in {orderId: "$args.id"}`)
		}
		if !b.IsSubscription {
			l.addf(args.at, "@consume belongs on a field of Subscription")
		}
		return k
	}
	if k.Value == nil {
		k.Value = &Reference{At: args.at, Source: Args}
	}
	if !b.IsMutation {
		l.addf(args.at, "@publish belongs on a field of Mutation")
	}
	l.checkReceipt(b)
	return k
}

// The parts of $record, and of a record that has been published.
var (
	recordParts  = []string{"id", "key", "offset", "partition", "topic"}
	receiptParts = slices.Concat(recordParts, []string{"value"})
)

// checkReceipt refuses a type that would be null, or fail, after each write.
func (l *loader) checkReceipt(b *Binding) {
	t := l.schema.Public.Types[b.Field.Type.Name()]
	switch {
	case len(b.Select) > 0 && !slices.Contains(receiptParts, b.Select[0].Name.String()):
		l.addf(b.arguments.position("select"), "a published record has no %q; %s", b.Select[0].Name, problem.Suggest(b.Select[0].Name.String(), receiptParts))
	case len(b.Select) == 0 && (b.IsList() || t.BuiltIn && t.Name != "Boolean"):
		l.addf(b.arguments.at, `@publish gives true, or the record as an object; make %s a Boolean, or add select: "id"`, b.Name())
	}
}

// checkReceiptFields comes once every field's place is known.
func (l *loader) checkReceiptFields() {
	for _, b := range l.schema.Bindings {
		if b.Kafka == nil || !b.IsMutation || len(b.Select) > 0 {
			continue
		}
		for _, f := range l.schema.Public.Types[b.Field.Type.Name()].Fields {
			if from := l.schema.From(f); l.schema.bindings[f] == nil && len(from) > 0 && !slices.Contains(receiptParts, from[0].Name.String()) {
				l.addf(b.arguments.at, `a published record has no %q for %s; to give back what was published, add select: "value"`, from[0].Name, b.Field.Type.Name())
				break
			}
		}
	}
}
