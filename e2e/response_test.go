package e2e_test

import (
	"testing"

	"google.golang.org/grpc/codes"

	"github.com/breakwater-graphql/breakwater/e2e/harness"
)

func TestFieldsReadTheResponse(t *testing.T) {
	overBoth(t, func(t *testing.T, s *service) {
		s.on("Get", harness.JSON(`{"id":"1","address":{"city":"Bergen"}}`).With("Etag", `"v7"`))
		s.on("Other", harness.JSON(`{"name":"other"}`))
		g := s.start(`
			type Query { item: Item @read(Get)  version: String @read(Get, select: "$response.headers.ETag") }
			type Item {
			  id: ID @from(path: "$response.body.id")
			  etag: String @from(path: "$response.headers.etag")
			  absent: String @from(path: "$response.headers.x-absent")
			  address: Address
			  other: String @read(Other, {note: "$response.headers.etag"}, select: "name")
			}
			type Address { etag: String @from(path: "$response.headers.etag") }`,
			"policy: {retry: {attempts: 1}, stale: {max_age: 1h}}")
		query := `{ version item { id etag absent address { etag } other } }`
		data := `{"version":"\"v7\"","item":{"id":"1","etag":"\"v7\"","absent":null,"address":{"etag":"\"v7\""},"other":"other"}}`
		g.Query(t, query).Want(data)
		wantContains(t, sent(s.TakeCalls(t, 2)[1], "note")[0], "v7")

		s.on("Get", harness.Fail(codes.Unavailable, "down"))
		g.Query(t, query).Want(data)
	})
}

func TestBatchedItemsReadTheResponse(t *testing.T) {
	overBoth(t, func(t *testing.T, s *service) {
		s.on("List", harness.JSON(`{"items":[{"ownerId":"a"}]}`))
		s.on("Batch", page(itemA1, "").With("X-Version", "7"))
		s.start(`
			type Query { items: [Item] @read(List, select: "items") }
			type Item { to: [Owned] @read(Batch, {ids: "$keys"}, select: "items", batch: {key: "$parent.ownerId", itemKey: "ownerId"}) }
			type Owned { name: String @from(path: "$response.headers.x-version") }`).
			Query(t, batchQuery).Want(joined("[" + named("7") + "]"))
	})
}

const pageSchema = `
type Query { page: Page @read(List) }
type Page {
  items: [Int] @from(path: "$response.body")
  status: Int @from(path: "$response.status")
  next: String @from(path: "$response.links.next.query.page")
}`

func TestAListBodyIsWrappedWithItsHeaders(t *testing.T) {
	s := overREST(t)
	s.on("List", harness.JSON(`[1,2]`).With("Link", `<?page=2>; rel="next"`), harness.HTTP(204, "", ""))
	g := s.start(pageSchema)
	g.Query(t, `{ page { items status next } }`).Want(`{"page":{"items":[1,2],"status":200,"next":"2"}}`)
	g.Query(t, `{ page { items status next } }`).Want(`{"page":{"items":null,"status":204,"next":null}}`)
}

func TestLinksFollowRFC8288(t *testing.T) {
	s := overREST(t)
	g := s.start(pageSchema)
	for link, want := range map[string]string{
		`<?page=1>; rel=prev, <?a=x,y&page=2>; rel=next`:                 `"2"`,
		`<?page=a%2Bb> ; REL = "last NEXT"`:                              `"a+b"`,
		`<?page=1>; title="x, <y>; rel=next"; rel=up,<?page=3>;rel=next`: `"3"`,
		`<?page=1>; rel=prev; rel=next`:                                  `null`,
		`<?page=1>; rel=next; anchor="/other"`:                           `null`,
		`not a link`:                                                     `null`,
	} {
		s.on("List", harness.JSON(`[]`).With("Link", link))
		g.Query(t, `{ page { next } }`).Want(`{"page":{"next":` + want + `}}`)
	}
}
