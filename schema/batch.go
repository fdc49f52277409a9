package schema

import (
	"slices"

	"github.com/vektah/gqlparser/v2/ast"

	"github.com/breakwater-graphql/breakwater/errmap"
	"github.com/breakwater-graphql/breakwater/internal/value"
)

const (
	defaultBatchSize = 100
	defaultMaxPages  = 50
)

// Batch says how one call serves many parents.
type Batch struct {
	// Key has one template, or one for each part of a composite key.
	Key []Template
	// Composite keys go into $keys as objects, with the names of PartNames.
	Composite bool
	// ItemKey finds Key in an item of the reply. It is nil if the reply is a
	// map from key to item.
	ItemKey []value.Path
	// Select leads from a matched item to the field's value.
	Select value.Path
	// Max is the most keys in one call.
	Max int
	// Errors is nil if the reply has no failures for single keys.
	Errors *BatchErrors
	// SplitOn lists the failures of a whole call that may be due to one key.
	SplitOn []errmap.Category

	// Next, if not nil, leads from the top of a reply to the next call's $page.
	Next value.Path
	// More, if not nil, leads to a boolean that says whether there is a next page.
	More     value.Path
	MaxPages int
}

// BatchErrors says where a reply reports the failures of single keys.
type BatchErrors struct {
	// Select leads from the top of the reply to a list or a map of failures.
	// If it is nil, they are among the batch's items.
	Select value.Path
	// ItemKey finds the key in a listed failure.
	ItemKey []value.Path
	// Status leads from a failure to its google.rpc.Status or problem object.
	Status value.Path
}

// PartNames returns the names of a composite key's parts: the last step of each
// of their item keys.
func (b *Batch) PartNames() []string {
	names := make([]string, len(b.ItemKey))
	for i, path := range b.ItemKey {
		if len(path) > 0 {
			names[i] = path[len(path)-1].Name.String()
		}
	}
	return names
}

func (l *loader) batch(v *ast.Value) *Batch {
	if v == nil {
		return nil
	}
	args, ok := l.objectArguments("batch", v, "key", "itemKey", "select", "max", "errors", "splitOn", "next", "more", "maxPages")
	if !ok {
		return nil
	}
	args.require("key")
	b := &Batch{
		Composite: args.has("key") && args.values["key"].Kind == ast.ListValue,
		ItemKey:   l.itemKey(args),
		Select:    args.path("select"),
		Max:       args.positive("max", defaultBatchSize),
		SplitOn:   []errmap.Category{errmap.NotFound, errmap.PermissionDenied, errmap.InvalidArgument},
		Next:      args.path("next"),
		More:      args.path("more"),
		MaxPages:  args.positive("maxPages", defaultMaxPages),
	}
	if args.has("splitOn") {
		b.SplitOn = l.categories("splitOn", args.values["splitOn"])
	}
	if !args.has("next") && (args.has("more") || args.has("maxPages")) {
		l.addf(v.Position, "more and maxPages go with next, the path to the next page's token")
	}
	for _, item := range items(args.values["key"]) {
		key := l.template(item)
		if _, isObject := key.(Object); isObject || item.Kind == ast.ListValue || len(References(key)) == 0 {
			l.addf(item.Position, `a batch's key is a reference such as "$parent.customerId", or a list of them`)
		}
		b.Key = append(b.Key, key)
	}
	if args.has("key") && (b.Composite || args.has("itemKey")) && (len(b.Key) != len(b.ItemKey) || len(b.Key) == 0) {
		l.addf(args.position("itemKey"), "key has %d parts and itemKey has %d; give one path for each part", len(b.Key), len(b.ItemKey))
	}
	if names := slices.Sorted(slices.Values(b.PartNames())); len(slices.Compact(names)) < len(b.ItemKey) {
		l.addf(args.position("itemKey"), "the parts of a key are named for the last step of their itemKey, and two have the same name")
	}
	if args.has("errors") {
		b.Errors = l.batchErrors(args.values["errors"], b)
	}
	return b
}

func (l *loader) batchErrors(v *ast.Value, batch *Batch) *BatchErrors {
	args, ok := l.objectArguments("batch.errors", v, "select", "itemKey", "status")
	if !ok {
		return nil
	}
	e := &BatchErrors{Select: args.path("select"), ItemKey: l.itemKey(args), Status: args.path("status")}
	if e.ItemKey == nil {
		e.ItemKey = batch.ItemKey
	} else if len(e.ItemKey) != len(batch.Key) {
		l.addf(args.position("itemKey"), "key has %d parts and errors.itemKey has %d; give one path for each part", len(batch.Key), len(e.ItemKey))
	}
	if e.Select == nil && e.Status == nil {
		l.addf(v.Position, "batch.errors needs select (where the reply lists its failures) or status (where a failed item has its error)")
	}
	return e
}

func (l *loader) itemKey(args arguments) []value.Path {
	var paths []value.Path
	for _, item := range items(args.values["itemKey"]) {
		paths = append(paths, l.path("itemKey", item))
	}
	return paths
}
