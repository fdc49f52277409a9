package resolvers

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/breakwater-graphql/breakwater/errmap"
	"github.com/breakwater-graphql/breakwater/internal/value"
)

// fetchPages sets the matches of some keys from one call, or from each of its pages.
func (o *fanOut) fetchPages(ctx context.Context, b *batch, keys keyRange) {
	r := o.resolver
	clear(keys.matches)
	m := matcher{resolver: r, indexOf: b.indexOf, keyRange: keys, firstItems: make([]value.Value, len(keys.matches))}
	defer func() { // dataloader would put the panic's text in its error
		if recovered := recover(); recovered != nil {
			m.failAll(errmap.Panic(recovered))
			m.reported = m.matches[0].err
		}
		if m.reported != nil {
			r.observer.Failed(ctx, r.name, m.reported)
		}
	}()

	var page value.Value
	var staleAge time.Duration
	for pages := 1; ; pages++ {
		var err *errmap.Error
		if m.flight, err = o.fetchPage(ctx, b, keys, page); err != nil {
			if pages == 1 {
				m.failAll(err)
			} else { // no key is to blame, and those that are settled stand
				m.finish(asRefusal(err), staleAge)
			}
			return
		}
		body := r.body(m.flight)
		if pages == 1 && m.failForItem(body) || !m.add(body) {
			return
		}
		staleAge = max(staleAge, m.flight.staleAge)
		for _, path := range []value.Path{r.Batch.Next, r.Batch.More} {
			if path != nil {
				m.noteLoss(body.At(path))
			}
		}
		var more bool
		if page, more = r.nextPage(body); !more || m.isComplete() {
			m.finish(m.lost, staleAge)
			return
		}
		if err = r.whyNotFollow(page, pages); err == nil {
			err = o.allowance.spendCalls(1)
		}
		if err != nil {
			m.reported = err
			m.finish(asRefusal(err), staleAge)
			return
		}
	}
}

// body returns what select begins at, in a call that is for one batch.
func (r *resolver) body(f *flight) value.Value {
	if r.GraphQL != nil {
		return f.reply.Lookup(r.GraphQL.Field)
	}
	return f.reply
}

// asRefusal marks a failure as one that splitting the batch would not cure.
func asRefusal(err *errmap.Error) *errmap.Error {
	refusal := *err
	refusal.Origin = errmap.OriginGateway
	return &refusal
}

func (o *fanOut) fetchPage(ctx context.Context, b *batch, keys keyRange, page value.Value) (*flight, *errmap.Error) {
	scope := o.newScope(b.input)
	scope.keys, scope.page = scope.doc.List(), page
	for _, key := range b.keys[keys.first : keys.first+len(keys.matches)] {
		scope.keys.Append(key)
	}
	f, isNew, err := o.join(o.resolver, scope)
	scope.doc.Release()
	if err != nil {
		return nil, err
	}
	if isNew {
		o.fly(ctx, f)
	}
	if f.done.Wait(); f.err != nil {
		return nil, o.resolver.withArgumentPaths(f.err)
	}
	return f, nil
}

// nextPage reports whether a reply has a sequel, and gives its $page if it can.
func (r *resolver) nextPage(reply value.Value) (page value.Value, more bool) {
	if r.Batch.Next != nil {
		if page = reply.At(r.Batch.Next); !isToken(page) {
			page = value.Value{}
		}
	}
	if r.Batch.More != nil {
		if more := reply.At(r.Batch.More); more.Kind() == value.Bool {
			return page, more.IsTrue()
		}
		return page, r.announcesMore(reply) // false is often left out, but the path may be wrong
	}
	return page, !page.IsNil() || r.announcesMore(reply)
}

// isToken is false for all that services put where the last page has no token.
func isToken(v value.Value) bool {
	if v.Kind() == value.String || v.Kind() == value.Number {
		return len(v.Text()) > 0 && string(v.Text()) != "0"
	}
	return v.IsTrue() || v.Kind() != value.Bool && hasScalar(v)
}

var (
	nextLink = paths("$response.links.next")[0]
	// sequelMarkers are where well-known conventions say that there is more.
	sequelMarkers = append(paths(
		"nextPageToken", "hasMore", "next", "nextCursor", "nextPage", "nextLink", "NextToken", "nextToken", "LastEvaluatedKey",
		"links.next", "_links.next", "paging.next", "pageInfo.hasNextPage", "meta.nextToken", "responseMetadata.nextCursor",
	), value.Key("@odata.nextLink"))
)

func paths(texts ...string) []value.Path {
	parsed := make([]value.Path, len(texts))
	for i, text := range texts {
		parsed[i], _ = value.ParsePath(text)
	}
	return parsed
}

// announcesMore looks in each object on the way to the items.
func (r *resolver) announcesMore(reply value.Value) bool {
	for depth := range r.Select {
		around := reply.At(r.Select[:depth])
		if slices.ContainsFunc(sequelMarkers, func(marker value.Path) bool { return isToken(around.At(marker)) }) {
			return true
		}
	}
	return !reply.At(nextLink).IsNil()
}

func (r *resolver) whyNotFollow(page value.Value, pages int) *errmap.Error {
	switch {
	case r.Batch.Next == nil:
		return errmap.BadValue(r.Upstream, fmt.Sprintf("%s has more pages for %s, whose batch has no next to follow them with", r.Upstream, r.name))
	case page.IsNil():
		return errmap.BadValue(r.Upstream, fmt.Sprintf("%s has more pages for %s, but nothing at its batch.next", r.Upstream, r.name))
	case pages >= r.Batch.MaxPages:
		return errmap.BadValue(r.Upstream, fmt.Sprintf("%s has more pages for %s than its batch.maxPages (%d)", r.Upstream, r.name, pages))
	}
	return nil
}
