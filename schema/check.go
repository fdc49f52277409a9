package schema

import (
	"slices"

	"github.com/breakwater-graphql/breakwater/internal/problem"
)

// checkBinding checks what the SDL alone can tell. If the binding is not
// complete, what seems to be missing from it has been reported already.
func (l *loader) checkBinding(b *Binding, complete bool) {
	references := b.References()
	for _, r := range references {
		l.checkReference(b, r)
	}
	for _, r := range References(b.Carry) {
		l.checkPerInput(b, "carry", r)
	}
	if b.IdempotencyKey != nil && len(References(b.IdempotencyKey)) == 0 {
		l.addf(b.arguments.position("idempotencyKey"), `a fixed key would make every write the same one; take it from the client, as in "$args.key"`)
	}
	if b.IdempotencyKey != nil && (b.Idempotent != nil || !b.IsMutation) {
		l.addf(b.arguments.position("idempotencyKey"), "idempotencyKey decides whether a mutation is idempotent; it is not for a query, and does not go with idempotent")
	}
	if b.NullOn != nil && b.Field.Type.NonNull {
		l.addf(b.arguments.position("nullOn"), "nullOn gives a null, which %s does not allow; drop the !", b.Field.Type)
	}
	if b.IsSubscription && (b.GRPC == nil && b.Kafka == nil || b.Batch != nil) {
		l.addf(b.arguments.at, "a subscription is bound to a gRPC method that streams its replies, with no batch, or to a topic with @consume")
	}
	if b.REST != nil {
		l.checkURL(b)
	}
	if b.Batch == nil {
		return
	}
	at := b.arguments.position("batch")
	for _, r := range References(b.Batch.Key...) {
		l.checkPerInput(b, "a batch's key", r)
	}
	if b.IsMutation {
		l.addf(at, "mutations run one at a time, and so cannot be batched; remove batch")
	}
	if complete && !slices.ContainsFunc(references, func(r *Reference) bool { return r.Source == Keys }) {
		l.addf(at, `the call never sends the batch's keys; use "$keys" in it`)
	}
	if complete && b.Batch.Next != nil && !slices.ContainsFunc(references, func(r *Reference) bool { return r.Source == Page }) {
		l.addf(at, `the call never sends what next reads; use "$page" in it`)
	}
}

// checkPerInput checks a reference that is read before there is any call.
func (l *loader) checkPerInput(b *Binding, what string, r *Reference) {
	if r.Source == Keys || r.Source == Page {
		l.addf(r.At, "%s cannot be made of %s; use $parent or $args", what, r)
	} else {
		l.checkReference(b, r)
	}
}

func (l *loader) checkReference(b *Binding, r *Reference) {
	switch r.Source {
	case Args, Mask:
		t, fault := l.schema.argumentType(b.Field, r)
		if fault != "" {
			l.addf(r.At, "%s: %s", r, fault)
		} else if t != nil || len(r.Path) == 0 {
			r.Shape = l.inputShape(b.Field, t)
		}
		if r.Source == Mask && fault == "" {
			l.checkMask(r, t)
		}
	case Page:
		if b.Batch == nil || b.Batch.Next == nil {
			l.addf(r.At, "$page needs batch.next, the path to the next page's token")
		}
	case Carried:
		if len(r.Path) == 0 {
			l.addf(r.At, "$carry needs the name of what an ancestor carries, as in $carry.owner")
		}
	case Parent:
		if b.Owner == l.schema.Public.Query || b.IsMutation || b.IsSubscription {
			l.addf(r.At, "%s: a field of %s has no parent; use $args", r, b.Owner.Name)
		}
	case Keys:
		switch {
		case b.Batch == nil:
			if !b.arguments.has("batch") {
				l.addf(r.At, `$keys needs a batch; add batch: {key: "$parent.…", itemKey: "…"}`)
			}
		case len(r.Path) == 0:
		case !b.Batch.Composite:
			l.addf(r.At, "%s: only a composite key has parts; write $keys", r)
		case !slices.Contains(b.Batch.PartNames(), r.Path.String()):
			l.addf(r.At, "%s: the key has no such part; %s", r, problem.Suggest(r.Path.String(), b.Batch.PartNames()))
		}
	case Claims:
		if l.schema.NeedsIdentity = r.At; len(r.Path) == 0 {
			l.addf(r.At, "$claims needs the name of a claim, as in $claims.sub")
		}
	case Record:
		if !slices.Contains(recordParts, r.Path.String()) {
			l.addf(r.At, "%s: a record has no such part; %s", r, problem.Suggest(r.Path.String(), recordParts))
		}
	case Headers, Cookies:
	}
}

// checkURL refuses objects where a URL has room only for text.
func (l *loader) checkURL(b *Binding) {
	isObject := func(r *Reference) bool {
		if r.Source == Keys {
			return len(r.Path) == 0 && b.Batch != nil && b.Batch.Composite
		}
		return r.Source == Args && r.Shape != nil
	}
	for _, r := range References(b.REST.Path) {
		if isObject(r) {
			l.addf(r.At, "%s holds objects, which do not fit in a path; name one of their fields", r)
		}
		if r.Source == Page {
			l.addf(r.At, "the first call has no $page, and a path cannot leave it out; put it in query or body")
		}
	}
	for _, p := range b.REST.Query {
		r, isReference := p.Value.(*Reference)
		switch {
		case !isReference:
		case p.Name == "" && r.Source == Args && !isObject(r):
			l.addf(r.At, "%s is not an input object; name the parameter, as in {name: %q}", r, r)
		case r.Source == Keys && isObject(r):
			l.addf(r.At, "a composite key does not fit in one parameter; send each part by its itemKey, as in $keys.sku")
		}
	}
}
