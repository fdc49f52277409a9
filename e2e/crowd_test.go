package e2e_test

import (
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"google.golang.org/grpc/codes"

	"github.com/breakwater-graphql/breakwater/e2e/harness"
)

// policySchema has two reads, a write, and a join with no batching. The policy
// tests share it.
const policySchema = `
type Query {
  item(id: ID): Item @read(Get, {id: "$args.id"})
  other: Item @read(Other)
  items: [Item] @read(List, select: "items")
}
type Mutation { put: Item @write(Put, {id: "1"}) }
type Item { id: ID  owner: Item @read(Get, {id: "$parent.id"}) }`

const (
	readOther  = `{ other { id } }`
	readOwners = `{ items { owner { id } } }`

	anItem   = `{"id":"1"}`
	gotItem  = `{"item":` + anItem + `}`
	gotOther = `{"other":` + anItem + `}`
	noItem   = `{"item":null}`

	internal  = `{"code":"INTERNAL","upstream":"store"}`
	storeDown = `{"code":"UNAVAILABLE","category":"UNAVAILABLE","upstream":"store","retryable":true}`
)

// numbered writes format n times, with %[1]d counting from 0 and %[2]d from 1.
func numbered(n int, format string) string {
	var text strings.Builder
	for i := range n {
		fmt.Fprintf(&text, format, i, i+1)
	}
	return text.String()
}

// itemList is a reply with n different items.
func itemList(n int) harness.Reply {
	return harness.JSON(`{"items":[` + strings.TrimSuffix(numbered(n, `{"id":"%[1]d"},`), ",") + `]}`)
}

// inParallel runs each client, and waits for them all.
func inParallel(clients int, client func(number int)) {
	var group sync.WaitGroup
	for number := range clients {
		group.Go(func() { client(number) })
	}
	group.Wait()
}

// after is an upstream that takes some time to reply.
func after(latency time.Duration, reply harness.Reply) harness.Func {
	return func(harness.Call) harness.Reply {
		<-time.After(latency)
		return reply
	}
}

// gate holds calls until it is opened.
type gate chan struct{}

func (g gate) then(reply harness.Reply) harness.Func {
	return func(call harness.Call) harness.Reply {
		select {
		case <-g:
			return reply
		case <-call.Done: // A busy gateway may read this before its own timer fires.
			return harness.Fail(codes.DeadlineExceeded, "")
		}
	}
}

func (g gate) open() { close(g) }

// inBackground sends a query n times at once. The answers come as they arrive.
func inBackground(t *testing.T, g *harness.Gateway, n int, query string) <-chan *harness.Response {
	t.Helper()
	answers := make(chan *harness.Response, n)
	go func() {
		defer close(answers)
		inParallel(n, func(int) { answers <- g.Query(t, query) })
	}()
	t.Cleanup(func() {
		for range answers { //nolint:revive // No client may outlast its test.
		}
	})
	return answers
}

// wantNext checks the next n answers.
func wantNext(t *testing.T, answers <-chan *harness.Response, n int, data string, errors ...string) {
	t.Helper()
	for range n {
		answer, ok := <-answers
		if !ok {
			t.Fatal("a client got no answer")
		}
		answer.Want(data, errors...)
	}
}

func (s *service) awaitCalls(n int) {
	s.t.Helper()
	harness.Await(s.t, fmt.Sprint(n, " calls"), func() bool { return len(s.Calls()) >= n })
}

// seconds reads a JSON number of them.
func seconds(t *testing.T, number any) time.Duration {
	t.Helper()
	duration, err := time.ParseDuration(fmt.Sprint(number, "s"))
	if err != nil {
		t.Fatal(err)
	}
	return duration
}
