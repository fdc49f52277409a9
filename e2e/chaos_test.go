//go:build unix

package e2e

import (
	"flag"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/breakwater-graphql/breakwater/e2e/harness"
)

var chaosSeed = flag.Uint64("chaos.seed", 1, "the seed of TestChaos's faults and requests")

const (
	chaosRequests = 20_000
	chaosClients  = 16
	// chaosCeiling bounds the load of a run that is stuck.
	chaosCeiling = 500_000
	// The breakers are quick, so that they open and close many times in a short run.
	chaosConfig = "admin: 127.0.0.1:0\npolicy: {breaker: {after: 100ms, delay: 100ms}}"
)

// chaos is a shop under load. Its steps go by counts of answers and not by the
// clock, so a slow machine runs the same test for longer.
type chaos struct {
	t        *testing.T
	services map[string]*harness.ShopService
	gateway  *harness.Gateway
	audit    writeAudit

	stopped         atomic.Bool
	answered, whole atomic.Int64

	mu       sync.Mutex
	failures map[symptom]int
}

type symptom struct{ upstream, code string }

type blow struct {
	upstream string
	fault    harness.Fault
}

func TestChaos(t *testing.T) {
	t.Logf("-chaos.seed=%d", *chaosSeed)
	c := &chaos{
		t: t, services: harness.StartShop(t), failures: map[symptom]int{},
		audit: writeAudit{applied: map[string][]string{}, receipts: map[string]receipt{}},
	}
	c.gateway = serveShop(t, c.services, chaosConfig, func(string) string { return "400ms" })
	admin := c.gateway.Admin()
	atRest := restingGoroutines(t, admin)

	c.run(chaosSchedule(rand.New(rand.NewPCG(*chaosSeed, 0)), slices.Sorted(maps.Keys(c.services))))

	t.Logf("%d requests, %d with no error; errors: %v", c.answered.Load(), c.whole.Load(), c.failures)
	if c.whole.Load() < chaosRequests/2 {
		t.Errorf("only %d requests had no error", c.whole.Load())
	}
	c.audit.collect(t, c.services["orders"])
	c.audit.check(t)
	awaitWholeShop(t, c.gateway)
	awaitRest(t, admin, atRest)
}

// chaosSchedule gives each service each fault once, two services at a time.
func chaosSchedule(random *rand.Rand, upstreams []string) (rounds [][]blow) {
	faults := harness.Faults()
	order := map[string][]int{}
	for _, upstream := range upstreams {
		order[upstream] = random.Perm(len(faults))
	}
	for sweep := range faults {
		var blows []blow
		for _, i := range random.Perm(len(upstreams)) {
			blows = append(blows, blow{upstreams[i], faults[order[upstreams[i]][sweep]]})
		}
		for pair := range slices.Chunk(blows, 2) {
			// Most calls lie beneath those to orders, so its fault would hide the other.
			if pair[0].upstream == "orders" {
				slices.Reverse(pair)
			}
			rounds = append(rounds, pair)
		}
	}
	return rounds
}

func (c *chaos) run(rounds [][]blow) {
	var clients sync.WaitGroup
	defer clients.Wait()
	defer c.stopped.Store(true)
	for id := range uint64(chaosClients) {
		clients.Go(func() { c.client(id + 1) })
	}
	for i, round := range rounds {
		for _, b := range round {
			c.strike(b)
		}
		c.awaitAnswers(c.answered.Load() + 300)
		for _, b := range round {
			c.services[b.upstream].Heal()
		}
		awaitWholeShop(c.t, c.gateway)
		c.awaitAnswers(max(c.answered.Load()+chaosRequests/int64(len(rounds))*2/3, int64((i+1)*chaosRequests/len(rounds))))
	}
}

// strike returns once clients have felt the fault.
func (c *chaos) strike(b blow) {
	felt := func() int {
		c.mu.Lock()
		defer c.mu.Unlock()
		return c.failures[symptom{b.upstream, categoryOf(b.fault)}]
	}
	before := felt()
	if b == (blow{"orders", harness.Killed}) {
		c.audit.kill(c.t, c.services[b.upstream])
	} else {
		c.services[b.upstream].Strike(b.fault)
	}
	c.await(fmt.Sprintf("clients to find that %s is %s", b.upstream, b.fault), func() bool { return felt() >= before+3 })
}

// awaitAnswers waits in steps, so that it gives up only if the load has all but stopped.
func (c *chaos) awaitAnswers(total int64) {
	for c.answered.Load() < total {
		step := min(total, c.answered.Load()+100)
		c.await("more answers", func() bool { return c.answered.Load() >= step })
	}
}

func (c *chaos) await(what string, done func() bool) {
	c.gateway.Await(what, func() bool { return c.t.Failed() || done() })
	if c.t.Failed() {
		c.t.FailNow()
	}
}

func (c *chaos) client(id uint64) {
	client := harness.Attach(c.gateway.Process)
	defer client.HangUp()
	random, reads := rand.New(rand.NewPCG(*chaosSeed, id)), chaosReads()
	for n := 0; !c.stopped.Load() && !c.t.Failed() && c.answered.Load() < chaosCeiling; n++ {
		// The shop keeps 10,000 orders, and the audit needs them all.
		if random.IntN(30) == 0 && c.answered.Load() < 10*chaosRequests {
			c.count(c.audit.write(c.t, client, fmt.Sprintf("w-%d-%d", id, n)))
			continue
		}
		read := reads[random.IntN(len(reads))]
		answer := client.Query(c.t, read.query)
		checkChaosAnswer(c.t, answer, read.data)
		if slices.ContainsFunc(answer.Errors, func(e harness.Error) bool { return e["retryable"] != true }) {
			c.t.Errorf("a read that met an outage is not retryable: %s", answer.Body)
		}
		c.count(answer)
	}
}

func (c *chaos) count(answer *harness.Response) {
	c.answered.Add(1)
	if len(answer.Errors) == 0 {
		c.whole.Add(1)
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, e := range answer.Errors {
		c.failures[symptom{e.Text("upstream"), e.Text("code")}]++
	}
}

func goroutineStacks(t *testing.T, admin *harness.Gateway) []string {
	t.Helper()
	return strings.Split(admin.Do(t, http.MethodGet, "/debug/pprof/goroutine?debug=2", nil, "").Body, "\n\n")
}

// restingGoroutines leaves out those of idle REST connections, which will
// close, and takes the least of several counts, since others come and go.
func restingGoroutines(t *testing.T, admin *harness.Gateway) int {
	t.Helper()
	least := math.MaxInt
	for range 10 {
		least = min(least, len(slices.DeleteFunc(goroutineStacks(t, admin), func(stack string) bool {
			return strings.Contains(stack, "persistConn")
		})))
	}
	return least
}

var somethingInFlight = regexp.MustCompile(`(?m)^breakwater_\w+_in_flight.* [^0\s]\S*$`)

func awaitRest(t *testing.T, admin *harness.Gateway, goroutines int) {
	t.Helper()
	var stacks []string
	defer func() {
		if len(stacks) > goroutines {
			t.Logf("%d goroutines are left, and there were %d:\n%s", len(stacks), goroutines, strings.Join(stacks, "\n\n"))
		}
	}()
	admin.Await("the goroutines to end", func() bool {
		stacks = goroutineStacks(t, admin)
		return len(stacks) <= goroutines
	})
	if held := somethingInFlight.FindAllString(admin.Do(t, http.MethodGet, "/metrics", nil, "").Body, -1); held != nil {
		t.Errorf("at rest, the gateway counts %q", held)
	}
}
