package e2e_test

import (
	"strings"
	"testing"

	"google.golang.org/grpc/codes"

	"github.com/breakwater-graphql/breakwater/e2e/harness"
)

const (
	ownersAB = `{"ownerId":"a"},{"ownerId":"b"}`
	itemA1   = `{"id":"1","ownerId":"a","name":"a1"}`
	itemA2   = `{"id":"2","ownerId":"a","name":"a2"}`
	itemB1   = `{"id":"3","ownerId":"b","name":"b1"}`
	allPages = `{"items":[{"to":[{"name":"a1"},{"name":"a2"}]},{"to":[{"name":"b1"}]}]}`
)

// paged is a batched field of the given type, which sends $page.
func paged(fieldType, batchKeys string) string {
	return fieldType + ` @read(Batch, {ids: "$keys", page: "$page"}, select: "items", batch: {key: "$parent.ownerId", itemKey: "ownerId", ` + batchKeys + `})`
}

func page(items, members string) harness.Reply {
	return harness.JSON(`{"items":[` + items + `]` + members + `}`)
}

func byPage(replies map[string]harness.Reply) harness.Func {
	return func(call harness.Call) harness.Reply { return replies[strings.Join(sent(call, "page"), ",")] }
}

func wantBothUnread(answer *harness.Response) {
	answer.Want(joined("null", "null"), failedAt(0, "BAD_UPSTREAM_RESPONSE"), failedAt(1, "BAD_UPSTREAM_RESPONSE"))
}

func TestPagesAreFollowed(t *testing.T) {
	overBoth(t, func(t *testing.T, s *service) {
		// A page may be empty without being the last.
		s.on("Batch", byPage(map[string]harness.Reply{
			"":     page(itemA1, `,"next_page_token":"p+/="`),
			"p+/=": page("", `,"next_page_token":"q"`),
			"q":    page(itemB1+","+itemA2, `,"next_page_token":""`),
		}))
		startBatch(s, ownersAB, paged("[Item]", `next: "nextPageToken"`)).Query(t, batchQuery).Want(allPages)
		wantSent(t, s.TakeCalls(t, 4), "ids", "a", "a", "a", "b", "b", "b")
	})
}

func TestPagesByTheLastItem(t *testing.T) {
	overBoth(t, func(t *testing.T, s *service) {
		s.on("Batch", byPage(map[string]harness.Reply{"": page(itemA1+","+itemB1, `,"has_more":true`), "3": page(itemA2, "")}))
		field := paged("[Item]", `next: "items.-1.id", more: "hasMore"`)
		startBatch(s, ownersAB, field).Query(t, batchQuery).Want(allPages)
		s.TakeCalls(t, 3)
		if !s.grpc { // where no descriptor shows the slip
			startBatch(s, ownersAB, strings.Replace(field, "hasMore", "hasMoor", 1)).Query(t, batchQuery).Want(allPages)
		}
	})
}

func TestPageZeroIsTheEnd(t *testing.T) {
	overBoth(t, func(t *testing.T, s *service) {
		s.on("Batch", page(itemA1, `,"next_page":2`), page(itemA2+","+itemB1, `,"next_page":0`))
		field := strings.Replace(paged("[Item]", `next: "nextPage"`), "page:", "big:", 1)
		startBatch(s, ownersAB, field).Query(t, batchQuery).Want(allPages)
		wantSent(t, s.TakeCalls(t, 3), "big", "2")
	})
}

func TestPagesByLink(t *testing.T) {
	s := overREST(t)
	s.on("Batch", byPage(map[string]harness.Reply{
		"":  page(itemA1, "").With("Link", `</Batch?page=9>; rel="last", </Batch?ids=a,b&page=2>; rel="next"`),
		"2": page(itemA2+","+itemB1, "").With("Link", `</Batch?page=1>; rel="prev"`),
	}))
	startBatch(s, ownersAB, paged("[Item]", `next: "$response.links.next.query.page"`)).Query(t, batchQuery).Want(allPages)
}

func TestAPagedReplyNeverPassesAsComplete(t *testing.T) {
	overBoth(t, func(t *testing.T, s *service) {
		g := startBatch(s, ownersAB, `[Item] @read(Batch, {ids: "$keys"}, select: "items", batch: {key: "$parent.ownerId", itemKey: "ownerId"})`)
		replies := []harness.Reply{page(itemA1, `,"next_page_token":"p"`), page(itemA1, `,"has_more":true`), page(itemA1, `,"next_page":2`)}
		if !s.grpc {
			replies = append(replies, page(itemA1, "").With("Link", `</Batch?page=2>; rel=next`),
				page(itemA1, `,"response_metadata":{"next_cursor":"c"}`), page(itemA1, `,"@odata.nextLink":"/Batch?skip=1"`))
		}
		for _, reply := range replies {
			s.on("Batch", reply)
			wantBothUnread(g.Query(t, batchQuery))
		}
		s.on("Batch", page(itemA1, `,"next_page_token":"","has_more":false,"next_page":0`))
		g.Query(t, batchQuery).Want(joined("["+named("a1")+"]", "[]"))
	})
}

func TestEndlessPagesAreAnError(t *testing.T) {
	overBoth(t, func(t *testing.T, s *service) {
		s.on("Batch", page(itemA1, `,"nextPageToken":"p"`), page(itemA2, `,"nextPageToken":"q"`), page("", `,"nextPageToken":"r"`))
		answer := startBatch(s, ownersAB, paged("[Item]", `next: "nextPageToken", maxPages: 3`)).Query(t, batchQuery)
		wantBothUnread(answer)
		wantContains(t, answer.Body, "maxPages")
		s.TakeCalls(t, 4)
	})
}

func TestKeysThatAreFoundNeedNoMorePages(t *testing.T) {
	overBoth(t, func(t *testing.T, s *service) {
		g := startBatch(s, ownersAB, paged("Item", `next: "nextPageToken"`))
		s.on("Batch", page(itemA1+","+itemB1, `,"nextPageToken":"p"`))
		g.Query(t, batchQuery).Want(joined(named("a1"), named("b1")))
		s.TakeCalls(t, 2)

		// An expired token is no key's fault, so the batch is not split.
		s.on("Batch", page(itemA1, `,"nextPageToken":"p"`), harness.Fail(codes.InvalidArgument, "expired"))
		g.Query(t, batchQuery).Want(joined(named("a1"), "null"), failedAt(1, "INVALID_ARGUMENT"))
		s.TakeCalls(t, 3)
	})
}
