package e2e_test

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/breakwater-graphql/breakwater/e2e/harness"
)

const limitsSchema = policySchema + `
extend type Item { name: String }`

func (s *service) startLimited(limits string) *harness.Gateway {
	s.t.Helper()
	p := s.project(limitsSchema)
	p.Config += "limits: {" + limits + "}"
	return harness.Start(s.t, p)
}

// wantLimit checks that an answer's only error is the refusal of that limit.
func wantLimit(t *testing.T, answer *harness.Response, key string) {
	t.Helper()
	if len(answer.Errors) != 1 {
		t.Errorf("got %.500s\nwant one error, for limits.%s", answer.Body, key)
		return
	}
	wantEqual(t, "the code for "+key, answer.Errors[0].Text("code"), "LIMIT_EXCEEDED")
	wantEqual(t, "retryable for "+key, answer.Errors[0]["retryable"], any(false))
	wantContains(t, answer.Errors[0].Text("message"), "limits."+key)
}

func nestedFields(depth int) string {
	return "{ item " + strings.Repeat("{ owner ", depth-2) + "{ id }" + strings.Repeat("}", depth-1)
}

func manyFragments(n int) string {
	return "{ item {" + numbered(n, " ...F%[1]d") + "} }" + numbered(n, " fragment F%[1]d on Item { id }")
}

func manyAliases(n int) string { return "{ item {" + numbered(n, " a%[1]d: id") + "} }" }

func TestTheDefaultLimitsRefuseBeforeAnyCall(t *testing.T) {
	overBoth(t, func(t *testing.T, s *service) {
		g := s.start(limitsSchema)
		for _, c := range []struct{ key, query string }{
			{"tokens", "{ item {" + strings.Repeat(" id", 100_000) + "} }"},
			{"depth", nestedFields(65)},
			{"depth", nestedFields(20_000)},
			{"depth", "{ item { ...F0 } } fragment F100 on Item { id }" + numbered(100, " fragment F%d on Item { ...F%d }")},
			{"fragments", manyFragments(2001)},
			{"fragments", numbered(2001, "query Q%[1]d { item { id } }")},
			{"aliases", manyAliases(1001)},
			{"plan_size", "{ item { ...F0 } } fragment F30 on Item { id }" +
				numbered(30, " fragment F%d on Item { a: owner { ...F%[2]d } b: owner { ...F%[2]d } }")},
		} {
			answer := g.Query(t, c.query)
			answer.WantRefusal(http.StatusOK, `{"category":"INVALID_ARGUMENT"}`)
			wantLimit(t, answer, c.key)
		}
		answer := g.Query(t, readItem+strings.Repeat(" ", 1<<20))
		answer.WantRefusal(http.StatusRequestEntityTooLarge, `{"category":"INVALID_ARGUMENT"}`)
		wantLimit(t, answer, "body_size")
		s.TakeCalls(t, 0)
	})
}

func TestADocumentMayReachALimitButNotPassIt(t *testing.T) {
	s := overREST(t)
	s.on("Get", harness.JSON(anItem))
	for _, c := range []struct {
		key      string
		limit    int
		document func(size int) string
	}{
		{"body_size", 100, func(n int) string { return readItem + strings.Repeat(" ", n-len(`{"query":""}`+readItem)) }},
		{"tokens", 20, func(n int) string { return "{ item {" + strings.Repeat(" id", n-5) + "} }" }},
		{"depth", 5, nestedFields},
		{"fragments", 5, manyFragments},
		{"aliases", 5, manyAliases},
		{"plan_size", 5, func(n int) string { return manyAliases(n - 1) }},
	} {
		g := s.startLimited(fmt.Sprintf("%s: %d", c.key, c.limit))
		wantEqual(t, "errors at limits."+c.key, len(g.Query(t, c.document(c.limit)).Errors), 0)
		calls := len(s.Calls())
		wantLimit(t, g.Query(t, c.document(c.limit+1)), c.key)
		s.TakeCalls(t, calls)
	}
}

// Relay gives each component a fragment, and most of them ask for the same fields.
func TestARelayPagePassesTheDefaults(t *testing.T) {
	overBoth(t, func(t *testing.T, s *service) {
		const components, children = 500, 4
		var page strings.Builder
		page.WriteString("query Page($id: ID, $full: Boolean = true) { item(id: $id) { ...Component0 } }")
		for i := range components {
			fmt.Fprintf(&page, "\nfragment Component%d on Item { __typename id name label%[1]d: name @include(if: $full) owner { id name }", i)
			for child := i*children + 1; child <= (i+1)*children && child < components; child++ {
				fmt.Fprintf(&page, []string{" ...Component%d", " owner { id ...Component%d }"}[child%2], child)
			}
			page.WriteString(" }")
		}
		s.on("Get", harness.JSON(`{"id":"1","name":"one"}`))
		answer := s.start(limitsSchema).Query(t, page.String())
		if len(answer.Errors) > 0 {
			t.Fatal(answer.Errors[0])
		}
		wantEqual(t, "components with data", strings.Count(answer.Body, `"label`), components)
	})
}

func TestARequestsCallsAreLimited(t *testing.T) {
	overBoth(t, func(t *testing.T, s *service) {
		s.on("List", itemList(9), itemList(100))
		s.on("Get", harness.JSON(anItem))
		g := s.startLimited("calls: 10")
		wantEqual(t, "errors at the limit", len(g.Query(t, readOwners).Errors), 0)
		s.TakeCalls(t, 10)

		answer := g.Query(t, readOwners)
		if len(answer.Errors) == 0 || len(s.Calls()) > 10 {
			t.Fatalf("got %d calls and %.500s\nwant at most 10, and an error", len(s.Calls()), answer.Body)
		}
		answer.Errors = answer.Errors[:1]
		wantLimit(t, answer, "calls")
	})
}

func TestAResponseIsLimited(t *testing.T) {
	overBoth(t, func(t *testing.T, s *service) {
		s.on("List", itemList(5), itemList(200))
		s.on("Get", harness.JSON(anItem))
		g := s.startLimited("objects: 50, response_size: 1KiB")
		wantEqual(t, "errors within the limits", len(g.Query(t, readOwners).Errors), 0)
		s.TakeCalls(t, 6)
		wantLimit(t, g.Query(t, readOwners), "objects")
		s.TakeCalls(t, 1)
		answer := g.Query(t, `{ items { id } }`)
		wantLimit(t, answer, "response_size")
		if len(answer.Body) > 1024 {
			t.Errorf("the response has %d bytes", len(answer.Body))
		}
	})
}

func TestAnOversizedReplyCostsOnlyItsField(t *testing.T) {
	overBoth(t, func(t *testing.T, s *service) {
		large := `{"name":"` + strings.Repeat("n", 100_000) + `"}`
		replies := []harness.Reply{harness.JSON(large)}
		if !s.grpc {
			var packed bytes.Buffer
			packer := gzip.NewWriter(&packed)
			fmt.Fprint(packer, large)
			packer.Close()
			replies = append(replies, harness.JSON(packed.String()).With("Content-Encoding", "gzip"))
		}
		s.on("Other", harness.JSON(anItem))
		g := s.startLimited("reply_size: 4KiB")
		for _, reply := range replies {
			s.on("Get", reply)
			answer := g.Query(t, `{ item { id } other { id } }`)
			answer.Want(`{"item":null,"other":{"id":"1"}}`, `{"code":"BAD_UPSTREAM_RESPONSE","retryable":false}`)
			wantContains(t, answer.Body, "limits.reply_size")
			s.TakeCalls(t, 2)
		}
	})
}
