package e2e_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"google.golang.org/grpc/codes"

	"github.com/breakwater-graphql/breakwater/e2e/harness"
)

// allOrNothing fails a batch as a whole if it holds a bad key.
func allOrNothing(bad map[string]codes.Code) harness.Func {
	return func(call harness.Call) harness.Reply {
		for _, id := range sent(call, "ids") {
			if code, isBad := bad[id]; isBad {
				return harness.Fail(code, "no")
			}
		}
		return echoKeys(call)
	}
}

// numberedOwners gives n parents, and the value of "to" for each.
func numberedOwners(n int) (parents string, values []string) {
	var list []string
	for i := range n {
		list, values = append(list, fmt.Sprintf(`{"ownerId":"k%d"}`, i)), append(values, named(fmt.Sprint("k", i)))
	}
	return strings.Join(list, ","), values
}

func toOwnerWith(batchKeys, arguments string) string {
	return `Item @read(Batch, {ids: "$keys"}, select: "items", batch: {key: "$parent.ownerId", itemKey: "id", ` + batchKeys + `}, ` + arguments + `)`
}

func TestABadKeyCostsOnlyItsOwnField(t *testing.T) {
	overBoth(t, func(t *testing.T, s *service) {
		parents, values := numberedOwners(100)
		s.on("Batch", allOrNothing(map[string]codes.Code{"k0": codes.NotFound, "k41": codes.PermissionDenied, "k99": codes.InvalidArgument}))
		values[0], values[41], values[99] = "null", "null", "null"
		startBatch(s, parents, toOwner).Query(t, batchQuery).
			Want(joined(values...), failedAt(0, "NOT_FOUND"), failedAt(41, "PERMISSION_DENIED"), failedAt(99, "INVALID_ARGUMENT"))
		if calls := len(s.Calls()); calls > 2+3*2*7 {
			t.Errorf("three bad keys took %d calls", calls)
		}
	})
}

func TestNullOnCoversAKeyThatIsSingledOut(t *testing.T) {
	overBoth(t, func(t *testing.T, s *service) {
		s.on("Batch", allOrNothing(map[string]codes.Code{"b": codes.NotFound}))
		g := startBatch(s, ownersABC, toOwnerWith("max: 2", "nullOn: [NOT_FOUND]"))
		g.Query(t, batchQuery).Want(joined(named("a"), "null", named("c")))

		s.on("List", harness.JSON(`{"items":[{"ownerId":"b"}]}`))
		g.Query(t, batchQuery).Want(joined("null"))
	})
}

func TestSplittingGivesUpWhenNoKeyIsToBlame(t *testing.T) {
	overBoth(t, func(t *testing.T, s *service) {
		parents, values := numberedOwners(100)
		var errors []string
		for i := range values {
			values[i], errors = "null", append(errors, failedAt(i, "NOT_FOUND"))
		}
		s.on("Batch", harness.Fail(codes.NotFound, "no such route"))
		startBatch(s, parents, toOwnerWith("", "nullOn: [NOT_FOUND]")).Query(t, batchQuery).Want(joined(values...), errors...)
		s.TakeCalls(t, 2+16)
	})
}

func TestSplittingIsBounded(t *testing.T) {
	overBoth(t, func(t *testing.T, s *service) {
		parents, values := numberedOwners(400)
		bad := map[string]codes.Code{}
		for i := 200; i < 400; i++ {
			bad[fmt.Sprint("k", i)] = codes.NotFound
		}
		var errors []string
		for i := 200; i < 400; i++ {
			values[i], errors = "null", append(errors, failedAt(i, "NOT_FOUND"))
		}
		s.on("Batch", allOrNothing(bad))
		startBatch(s, parents, toOwnerWith("max: 400", "")).Query(t, batchQuery).Want(joined(values...), errors...)
		s.TakeCalls(t, 2+100)
	})
}

func TestWhichFailuresAreSplit(t *testing.T) {
	overBoth(t, func(t *testing.T, s *service) {
		wantWhole := func(field, code string) {
			t.Helper()
			startBatch(s, ownersABC, field).Query(t, batchQuery).
				Want(joined("null", "null", "null"), failedAt(0, code), failedAt(1, code), failedAt(2, code))
			s.TakeCalls(t, 2)
		}
		s.on("Batch", allOrNothing(map[string]codes.Code{"b": codes.NotFound}))
		wantWhole(toOwnerWith("splitOn: []", ""), "NOT_FOUND")
		wantWhole(toOwnerWith("", "idempotent: false"), "NOT_FOUND")

		s.on("Batch", allOrNothing(map[string]codes.Code{"b": codes.FailedPrecondition}))
		wantWhole(toOwner, "FAILED_PRECONDITION")
		startBatch(s, ownersABC, toOwnerWith("splitOn: [FAILED_PRECONDITION]", "")).Query(t, batchQuery).
			Want(joined(named("a"), "null", named("c")), failedAt(1, "FAILED_PRECONDITION"))
	})
}

func TestARateLimitIsNotSplit(t *testing.T) {
	s := overREST(t)
	s.on("Batch", harness.HTTP(403, "application/json", `{}`).With("Retry-After", "60"))
	answer := startBatch(s, ownersABC, toOwner).Query(t, batchQuery)
	answer.Want(joined("null", "null", "null"), slices.Repeat([]string{`{"retryAfter":60}`}, 3)...)
	s.TakeCalls(t, 2)
}

func TestAKeyIsBuiltFromParts(t *testing.T) {
	overBoth(t, func(t *testing.T, s *service) {
		s.on("Batch", harness.Func(echoKeys))
		startBatch(s, `{"region":"eu","ownerId":"a"},{"region":"us"}`, `Item @read(Batch, {ids: "$keys"}, select: "items",
			batch: {key: "regions/{$parent.region}/owners/{$parent.ownerId}", itemKey: "id"})`).
			Query(t, batchQuery).Want(joined(named("regions/eu/owners/a"), "null"))
	})
}
