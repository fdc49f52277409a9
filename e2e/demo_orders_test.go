package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"testing"

	"github.com/breakwater-graphql/breakwater/e2e/harness"
)

// demoShop is a running `gateway demo`, with a subscription to its completed orders.
type demoShop struct {
	*harness.Gateway
	t           *testing.T
	completions *harness.Stream
}

func startDemoShop(t *testing.T) demoShop {
	t.Helper()
	cmd := harness.Command(t, "demo", "--listen", "127.0.0.1:0")
	cmd.Env = append(cmd.Env, "TMPDIR="+t.TempDir())
	g := harness.Attach(harness.StartProcess(t, cmd))
	t.Cleanup(g.Stop)
	return demoShop{g, t, g.Stream(t, "text/event-stream", `subscription { orderCompleted { id order { id } } }`)}
}

func (d demoShop) breakWith(faults string) {
	d.t.Helper()
	if answer := d.Do(d.t, http.MethodPut, "/dev/faults", nil, faults); answer.Status != http.StatusOK {
		d.t.Fatal(answer.Body)
	}
}

func (d demoShop) submit(sku string) (id string) {
	d.t.Helper()
	answer := d.Query(d.t, fmt.Sprintf(
		`mutation { submitOrder(input: {customerId: "c-1", address: {city: "Cork"}, lines: [{sku: %q, quantity: 2}]}) { id } }`, sku))
	var data struct{ SubmitOrder struct{ ID string } }
	if err := json.Unmarshal(answer.Data, &data); err != nil || data.SubmitOrder.ID == "" {
		d.t.Fatalf("the order was not accepted: %s", answer.Body)
	}
	return data.SubmitOrder.ID
}

func (d demoShop) wantOrder(id, order string) {
	d.t.Helper()
	d.Query(d.t, fmt.Sprintf(`{ submittedOrder(id: %q) { id } }`, id)).Want(`{"submittedOrder": ` + order + `}`)
}

// wantCompletedOnce expects the demo's first new order, of two ropes.
func (d demoShop) wantCompletedOnce(id string) {
	d.t.Helper()
	d.completions.Next().Want(fmt.Sprintf(`{"orderCompleted": {"id": %q, "order": {"id": "o-6"}}}`, id))
	d.wantOrder(id, `{"id": "o-6"}`)
	d.Query(d.t, `{ product(sku: "rope") { stock } order(id: "o-7") { id } }`).Want(`{"product": {"stock": 138}, "order": null}`)
}

// dlq runs the command that the demo printed, and returns its output.
func (d demoShop) dlq(command string, flags ...string) string {
	d.t.Helper()
	printed := regexp.MustCompile(` dlq ` + command + ` -c "(.+)"\n`).FindStringSubmatch(d.Log())
	if printed == nil {
		d.t.Fatalf("the demo did not say how to run dlq %s", command)
	}
	result := harness.Run(d.t, append([]string{"dlq", command, "-c", printed[1]}, flags...)...)
	if result.ExitCode != 0 {
		d.t.Fatalf("dlq %s: %+v", command, result)
	}
	return result.Stdout
}

func TestDemoCompletesAnOrderOnceInventoryIsBack(t *testing.T) {
	t.Parallel()
	d := startDemoShop(t)
	d.breakWith("inventory=down")
	id := d.submit("rope")
	d.Await("the order to reach the last retry topic", func() bool { return strings.Contains(d.Log(), "a partition is paused") })
	d.wantOrder(id, "null")

	d.breakWith("")
	d.wantCompletedOnce(id)
	if listed := d.dlq("list", "--json"); listed != "" {
		t.Errorf("the outage left dead letters: %s", listed)
	}
}

func TestDemoReplaysADeadLetterAndReservesItsStockOnce(t *testing.T) {
	t.Parallel()
	d := startDemoShop(t)
	d.breakWith("Mutation.completeOrder=FAILED_PRECONDITION;reason=CLOSED")
	refused, soldOut := d.submit("rope"), d.submit("fender")
	var listed string
	d.Await("two dead letters", func() bool {
		listed = d.dlq("list")
		return strings.Contains(listed, "2 records in orders.DLQ")
	})
	for _, want := range []string{refused, "CLOSED", soldOut, "Dock fender has 0 in stock."} {
		if !strings.Contains(listed, want) {
			t.Errorf("the list lacks %q:\n%s", want, listed)
		}
	}
	d.wantOrder(refused, "null")
	d.Query(t, `{ product(sku: "rope") { stock } }`).Want(`{"product": {"stock": 138}}`)

	d.breakWith("")
	d.dlq("replay", "--code", "CLOSED")
	d.wantCompletedOnce(refused)
	if listed = d.dlq("list"); strings.Contains(listed, refused) || !strings.Contains(listed, soldOut) {
		t.Errorf("want only %s to be left:\n%s", soldOut, listed)
	}
}
