package e2e_test

import (
	"context"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/breakwater-graphql/breakwater/e2e/harness"
)

const timedOut = `{"code":"DEADLINE_EXCEEDED","upstream":"store","retryable":true}`

// The healthy fields must finish in this time, even on a busy machine.
const shortTimeout = "1500ms"

const slowSchema = `
type Query { slow: Item @read(Other)  item: Item @read(Get) }
type Item { id: ID  next: Item @read(Put, {id: "$parent.id"}) }`

func TestAHangingFieldCostsOnlyItself(t *testing.T) {
	overBoth(t, func(t *testing.T, s *service) {
		s.on("Other", harness.Hang())
		s.on("Get", harness.JSON(`{"id":"1"}`))
		g := s.start(slowSchema, "policy: {timeout: "+shortTimeout+"}")
		g.Query(t, `{ slow { id } item { id } }`).Want(`{"slow":null,"item":{"id":"1"}}`, timedOut)

		// The gateway does not retry its own timeouts.
		for _, call := range s.TakeCalls(t, 2) {
			if s.grpc && (call.Timeout <= 0 || call.Timeout > 1500*time.Millisecond) {
				t.Errorf("the server saw a deadline %v away, want %s", call.Timeout, shortTimeout)
			}
		}
	})
}

func TestWhatIsDoneAtTheDeadlineIsReturned(t *testing.T) {
	overBoth(t, func(t *testing.T, s *service) {
		s.on("Other", harness.Hang())
		s.on("Get", harness.JSON(`{"id":"1"}`))
		s.on("Put", harness.JSON(`{"id":"2"}`))
		p := s.project(slowSchema, "policy: {timeout: 1m}")
		p.Config += "limits: {request_timeout: " + shortTimeout + "}"
		harness.Start(t, p).Query(t, `{ slow { id } item { next { id } } }`).Want(`{"slow":null,"item":{"next":{"id":"2"}}}`, timedOut)
	})
}

func TestAClientHangingUpIsNotAnOutage(t *testing.T) {
	overBoth(t, func(t *testing.T, s *service) {
		g := s.start(itemSchema)
		const clients = 30
		for range clients {
			ctx, hangUp := context.WithCancel(t.Context())
			s.on("Get", harness.Func(func(call harness.Call) harness.Reply {
				hangUp()
				<-call.Done
				return harness.JSON(`{"id":"late"}`)
			}))
			request, err := http.NewRequestWithContext(ctx, http.MethodPost, g.URL+"/graphql", strings.NewReader(`{"query":"`+readItem+`"}`))
			if err != nil {
				t.Fatal(err)
			}
			request.Header.Set("Content-Type", "application/json")
			if response, err := http.DefaultClient.Do(request); err == nil {
				response.Body.Close()
			}
		}
		s.on("Get", harness.JSON(`{"id":"1"}`))
		g.Query(t, readItem).Want(`{"item":{"id":"1"}}`)
		s.TakeCalls(t, clients+1)
	})
}
