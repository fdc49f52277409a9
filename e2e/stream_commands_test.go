package e2e_test

import (
	"strings"
	"testing"
)

func TestDrillAndExplainTakeStreamingOperations(t *testing.T) {
	t.Parallel()
	h := newHarbour(t, "")
	h.project.Config = strings.Replace(h.project.Config, "timeout: 20s", "timeout: 1s", 1)
	h.project.Files["ops.graphql"] = "subscription Moves { moved { id berth } }\nquery Page " + deferBerth
	h.project.Files["moves.yaml"] = "scenarios: [{name: moves, file: ops.graphql, operation: Moves, faults: berths=down}]"
	config := h.project.Write(t)

	wantContains(t, runIn(t, config, 0, "explain", "ops.graphql"),
		"subscription Moves", "tracker: port.Tracker/Watch", "If berths fails, null is left at:\n  moved.berth", "for each event",
		"If berths fails, null is left at:\n  ship.berth")
	wantRows(t, runIn(t, config, 0, "drill", "ops.graphql"), "Page | ", "Subscriptions skipped, since a drill cannot cause their events: Moves")
	wantContains(t, runIn(t, config, 1, "drill", "moves.yaml"), "moves.yaml:1:", "name a query or a mutation")
	h.tracker.TakeCalls(t, 0)
}
