package e2e_test

import (
	"fmt"
	"strings"
	"testing"

	"google.golang.org/grpc/codes"

	"github.com/breakwater-graphql/breakwater/e2e/harness"
)

// startBatch serves a list of parents, whose field "to" is the one under test.
func startBatch(s *service, parents, field string) *harness.Gateway {
	s.on("List", harness.JSON(`{"items":[`+parents+`]}`))
	return s.start(`
		type Query { items: [Item] @read(List, select: "items") }
		type Item { name: String  to: ` + field + ` }`)
}

const (
	batchQuery = `{ items { to { name } } }`
	toOwner    = `Item @read(Batch, {ids: "$keys"}, select: "items", batch: {key: "$parent.ownerId", itemKey: "id"})`
	ownersABC  = `{"ownerId":"a"},{"ownerId":"b"},{"ownerId":"c"}`
)

// joined is the data of batchQuery, given the value of "to" for each parent.
func joined(values ...string) string {
	return `{"items":[{"to":` + strings.Join(values, `},{"to":`) + `}]}`
}

func named(name string) string { return fmt.Sprintf(`{"name":%q}`, name) }

func failedAt(index int, code string) string {
	return fmt.Sprintf(`{"path":["items",%d,"to"],"code":%q,"upstream":"store"}`, index, code)
}

// echoKeys answers a batch with an item for each key, named after it.
func echoKeys(call harness.Call) harness.Reply {
	var items []string
	for _, id := range sent(call, "ids") {
		items = append(items, fmt.Sprintf(`{"id":%[1]q,"name":%[1]q}`, id))
	}
	return harness.JSON(`{"items":[` + strings.Join(items, ",") + `]}`)
}

func TestABatchIsMatchedByKey(t *testing.T) {
	overBoth(t, func(t *testing.T, s *service) {
		s.on("Batch", harness.JSON(`{"items":[{"id":"c","name":"C"},{"id":"z","name":"Z"},{"id":"a","name":"A"},{"id":"c","name":"C"}]}`))
		startBatch(s, ownersABC+`,{"ownerId":"a"}`, toOwner).Query(t, batchQuery).
			Want(joined(named("A"), "null", named("C"), named("A")), failedAt(1, "NOT_FOUND"))
		wantSent(t, s.TakeCalls(t, 2), "ids", "a", "b", "c")
	})
}

func TestNullIsNoKeyButZeroAndEmptyAre(t *testing.T) {
	overBoth(t, func(t *testing.T, s *service) {
		s.on("Batch", harness.Func(echoKeys))
		g := startBatch(s, `{"ownerId":null},{"ownerId":""},{}`, toOwner)
		g.Query(t, batchQuery).Want(joined("null", named(""), "null"))
		wantSent(t, s.TakeCalls(t, 2), "ids", "")

		s.on("List", harness.JSON(`{"items":[{}]}`))
		g.Query(t, batchQuery).Want(joined("null"))
		s.TakeCalls(t, 1)

		// The parents have numbers, and the items strings.
		s.on("Batch", harness.JSON(`{"items":[{"id":"1","name":"one"},{"id":"0","name":"zero"}]}`))
		startBatch(s, `{"number":0},{"number":1}`, `Item @read(Batch, {numbers: "$keys"}, select: "items", batch: {key: "$parent.number", itemKey: "id"})`).
			Query(t, batchQuery).Want(joined(named("zero"), named("one")))
		wantSent(t, s.TakeCalls(t, 2), "numbers", "0", "1")
	})
}

func TestAListFieldTakesAllMatches(t *testing.T) {
	overBoth(t, func(t *testing.T, s *service) {
		s.on("Batch", harness.JSON(`{"items":[{"ownerId":"a","name":"1"},{"ownerId":"c","name":"2"},{"ownerId":"a","name":"3"}]}`))
		startBatch(s, ownersABC+",{}", `[Item!] @read(Batch, {ids: "$keys"}, select: "items", batch: {key: "$parent.ownerId", itemKey: "ownerId"})`).
			Query(t, batchQuery).Want(joined(`[{"name":"1"},{"name":"3"}]`, `[]`, `[{"name":"2"}]`, "null"))
	})
}

func TestAKeyThatIsAList(t *testing.T) {
	overBoth(t, func(t *testing.T, s *service) {
		s.on("Batch", harness.Func(echoKeys))
		startBatch(s, `{"tagIds":["b","a"]},{"tagIds":[]},{"tagIds":["a"]}`, `[Item!] @read(Batch, {ids: "$keys"}, select: "items", batch: {key: "$parent.tagIds", itemKey: "id"})`).
			Query(t, batchQuery).Want(joined(`[{"name":"b"},{"name":"a"}]`, `[]`, `[{"name":"a"}]`))
		wantSent(t, s.TakeCalls(t, 2), "ids", "a", "b")
	})
}

func TestCompositeKeys(t *testing.T) {
	overBoth(t, func(t *testing.T, s *service) {
		s.on("Batch", harness.JSON(`{"items":[{"region":"a","id":"bc","name":"2"},{"region":"ab","id":"c","name":"1"}]}`))
		startBatch(s, `{"region":"ab","ownerId":"c"},{"region":"a","ownerId":"bc"},{"region":"a","ownerId":"c"},{"region":"a"}`,
			`Item @write(Batch, {keys: "$keys"}, select: "items", batch: {key: ["$parent.region", "$parent.ownerId"], itemKey: ["region", "id"]})`).
			Query(t, batchQuery).Want(joined(named("1"), named("2"), "null", "null"), failedAt(2, "NOT_FOUND"))
		wantJSON(t, "the request", s.TakeCalls(t, 2)[1].Body, `{"keys":[{"region":"ab","id":"c"},{"region":"a","id":"bc"},{"region":"a","id":"c"}]}`)
	})
}

func TestABatchIsSplitAtMax(t *testing.T) {
	overBoth(t, func(t *testing.T, s *service) {
		s.on("Batch", harness.Func(echoKeys))
		for _, c := range []struct {
			max               string
			keys, calls, most int
		}{{"", 100, 1, 100}, {"", 101, 2, 100}, {", max: 2", 5, 3, 2}} {
			startBatch(s, repeated(c.keys, `{"ownerId":"#"}`), strings.Replace(toOwner, `"id"`, `"id"`+c.max, 1)).
				Query(t, batchQuery).Want(`{"items":[` + repeated(c.keys, `{"to":{"name":"#"}}`) + `]}`)
			for _, call := range s.TakeCalls(t, 1+c.calls) {
				if keys := len(sent(call, "ids")); keys > c.most {
					t.Errorf("a call had %d keys, want at most %d", keys, c.most)
				}
			}
		}
	})
}

func TestAliasesOfABatchedRootFieldShareACall(t *testing.T) {
	overBoth(t, func(t *testing.T, s *service) {
		s.on("Batch", harness.Func(echoKeys))
		s.start(`
			type Query { item(id: ID!): Item @read(Batch, {ids: "$keys"}, select: "items", batch: {key: "$args.id", itemKey: "id"}) }
			type Item { name: String }`).
			Query(t, `{ a: item(id: "a") { name } b: item(id: "b") { name } again: item(id: "a") { name } }`).
			Want(`{"a":{"name":"a"},"b":{"name":"b"},"again":{"name":"a"}}`)
		wantSent(t, s.TakeCalls(t, 1), "ids", "a", "b")
	})
}

func TestBatchesWithOtherArgumentsStayApart(t *testing.T) {
	overBoth(t, func(t *testing.T, s *service) {
		s.on("Batch", harness.Func(func(call harness.Call) harness.Reply {
			return harness.JSON(fmt.Sprintf(`{"items":[{"id":"a","name":%q}]}`, sent(call, "note")[0]))
		}))
		startBatch(s, `{"ownerId":"a","region":"eu"},{"ownerId":"a","region":"us"}`, strings.Replace(toOwner, `"$keys"`, `"$keys", note: "$parent.region"`, 1)).
			Query(t, batchQuery).Want(joined(named("eu"), named("us")))
	})
}

func TestAReplyThatIsAMap(t *testing.T) {
	overBoth(t, func(t *testing.T, s *service) {
		s.on("Batch", harness.JSON(`{"byId":{"c":{"name":"C"},"a":{"name":"A"}}}`))
		startBatch(s, ownersABC, `Item @read(Batch, {ids: "$keys"}, select: "byId", batch: {key: "$parent.ownerId"})`).
			Query(t, batchQuery).Want(joined(named("A"), "null", named("C")), failedAt(1, "NOT_FOUND"))
	})
}

func TestNullOnHidesAMissingKeyButNotAFailedBatch(t *testing.T) {
	overBoth(t, func(t *testing.T, s *service) {
		s.on("Batch", harness.JSON(`{"items":[{"id":"a","name":"A"}]}`), harness.Fail(codes.NotFound, ""))
		g := startBatch(s, ownersABC, strings.Replace(toOwner, "select", "nullOn: [NOT_FOUND], select", 1))
		g.Query(t, batchQuery).Want(joined(named("A"), "null", "null"))
		g.Query(t, batchQuery).Want(joined("null", "null", "null"), failedAt(0, "NOT_FOUND"), failedAt(1, "NOT_FOUND"), failedAt(2, "NOT_FOUND"))
	})
}

func TestABatchReplyOfTheWrongShape(t *testing.T) {
	s := overREST(t)
	s.on("Batch", harness.JSON(`{"items":"none"}`))
	startBatch(s, `{"ownerId":"a"}`, toOwner).Query(t, batchQuery).Want(joined("null"), failedAt(0, "BAD_UPSTREAM_RESPONSE"))
}

func TestFailuresOfSingleItems(t *testing.T) {
	overBoth(t, func(t *testing.T, s *service) {
		const (
			good   = `{"id":"a","name":"A"}`
			denied = `{"code":7,"message":"Not yours","details":[{"@type":"type.googleapis.com/google.rpc.ErrorInfo","reason":"PRIVATE"}]}`
		)
		forms := map[string]string{
			`{select: "errors", status: "error"}`:                     `{"items":[` + good + `],"errors":[{"id":"b","error":` + denied + `}]}`,
			`{select: "errors", itemKey: "ownerId", status: "error"}`: `{"items":[` + good + `],"errors":[{"ownerId":"b","error":` + denied + `}]}`,
			`{select: "failed"}`:                                      `{"items":[` + good + `],"failed":{"b":` + denied + `}}`,
			`{status: "error"}`:                                       `{"items":[` + good + `,{"id":"b","error":` + denied + `}]}`,
		}
		if !s.grpc {
			forms[`{select: "errors"}`] = `{"items":[` + good + `],"errors":[{"id":"b","status":403,"code":"PRIVATE","detail":"Not yours"}]}`
			forms[`{select: "statuses"}`] = `{"items":[` + good + `],"statuses":[{"id":"b",` + denied[1:] + `]}`
		}
		for errors, reply := range forms {
			t.Run(errors, func(t *testing.T) {
				s.on("Batch", harness.JSON(reply))
				startBatch(s, ownersABC, strings.Replace(toOwner, `"id"`, `"id", errors: `+errors, 1)).Query(t, batchQuery).
					Want(joined(named("A"), "null", "null"), failedAt(2, "NOT_FOUND"),
						`{"path":["items",1,"to"],"category":"PERMISSION_DENIED","code":"PRIVATE","message":"Not yours"}`)
			})
		}
	})
}

func TestABatchOfWrites(t *testing.T) {
	overBoth(t, func(t *testing.T, s *service) {
		s.on("Batch", harness.Fail(codes.Unavailable, ""))
		startBatch(s, `{"ownerId":"a"},{"ownerId":"b"}`, strings.Replace(toOwner, "select", "idempotent: false, select", 1)).
			Query(t, batchQuery).Want(joined("null", "null"), outcomeUnknown, outcomeUnknown)
		s.TakeCalls(t, 2)
	})
}
