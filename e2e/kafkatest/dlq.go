package kafkatest

import (
	"encoding/json"
	"net/http"
	"slices"
	"strings"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/breakwater-graphql/breakwater/e2e/harness"
)

// dlq runs a command that must succeed, and returns its output.
func (s *scene) dlq(config string, args ...string) string {
	s.Helper()
	result := harness.Run(s, slices.Concat([]string{"dlq"}, args, []string{"-c", config})...)
	if result.ExitCode != 0 {
		s.Fatalf("gateway dlq %v: %+v", args, result)
	}
	return result.Stdout
}

// wantListed checks the values that `dlq list --json` prints, in any order.
func (s *scene) wantListed(config string, flags []string, values ...string) {
	s.Helper()
	var listed []string
	for line := range strings.Lines(s.dlq(config, append([]string{"list", "--json"}, flags...)...)) {
		var letter struct{ Value string }
		s.must(json.Unmarshal([]byte(line), &letter))
		listed = append(listed, letter.Value)
	}
	s.want("listed", slices.Sorted(slices.Values(listed)), slices.Sorted(slices.Values(values)))
}

func deadLettersAreListedAndReplayed(s *scene) {
	s.create(2, nil, live, dead)
	project := s.consumer(noBreaker+noRetries, charge)
	project.Schema = strings.Replace(project.Schema, `path: "/{$args.sku}")`, `path: "/{$args.sku}", headers: {id: "$record.id"})`, 1)
	config := project.Write(s)
	s.wantText(s.dlq(config, "list"), "0 records in TOPIC.DLQ")
	s.stock.Handle("/refused", harness.Problem(http.StatusConflict, `{"code":"SOLD_OUT","detail":"None left.","errors":[{"field":"sku","message":"is gone"}]}`), succeeds)
	s.stock.Handle("/doubt1", harness.Drop(), succeeds)
	s.stock.Handle("/doubt2", harness.Drop(), succeeds)
	const poison = "\x1b[2Jpoison"
	refused, doubted := s.record("a", sku("refused"), "tenant", "acme", "traceparent", traceparent), s.record("d", sku("doubt1"))
	s.produce(s.record("a", poison), refused, doubted, s.record("d", sku("doubt2")))
	harness.StartFile(s, config)
	s.settle(live)

	for _, r := range s.read(dead, 4) { // as when a replica is killed before it commits
		s.produce(&kgo.Record{Topic: r.Topic, Key: r.Key, Value: r.Value, Headers: r.Headers})
	}
	listing := s.dlq(config, "list")
	s.wantText(listing, idOf(refused), "SOLD_OUT", "None left.", "sku: is gone", traceID, sku("refused"), "may have been applied", "4 records in TOPIC.DLQ")
	s.want("escapes in the listing", strings.Count(listing, "\x1b"), 0)
	s.wantListed(config, []string{"--code", "FAILED_PRECONDITION,BAD_USER_INPUT"}, poison, sku("refused"))

	s.wantText(s.dlq(config, "replay", "--code", "SOLD_OUT"), "Sent 1 record back to TOPIC.")
	s.wantListed(config, nil, poison, sku("doubt1"), sku("doubt2"))
	s.wantText(s.dlq(config, "replay"), "Sent 1 record back", "Kept 2 records")
	s.wantText(s.dlq(config, "replay", "--id", idOf(doubted)), "Sent 1 record back")
	s.wantText(s.dlq(config, "replay", "--outcome-unknown", "--code", "UNAVAILABLE"), "Sent 1 record back")
	s.settle(live)
	s.wantListed(config, nil, poison) // which has died again
	s.want("the exit code for an id that has gone", harness.Run(s, "dlq", "replay", "-c", config, "--id", idOf(doubted)).ExitCode, 1)

	s.want("calls", len(s.stock.Calls()), 6)
	s.want("$record.id in a replay", s.calls("/refused")[1].Header.Get("Id"), idOf(refused))
	for _, r := range s.read(live, 8) {
		if string(r.Value) == sku("refused") {
			s.wantHeaders(r, "tenant", "acme", "code", "")
		}
	}
}

func aReplayKeepsOrderThoughItsBatchIsTooLarge(s *scene) {
	s.create(1, maxBytes("4000"), live)
	s.create(1, nil, dead)
	var values []string
	for range 20 {
		values = append(values, noise(1000))
		s.send(values[len(values)-1])
	}
	config := s.consumer(noRetries, reserve).Write(s)
	g := harness.StartFile(s, config)
	s.settle(live)
	g.Stop()
	s.wantText(s.dlq(config, "replay"), "Sent 20 records")
	for i, r := range s.read(live, 40)[20:] {
		s.want("a replayed value", string(r.Value), values[i])
	}
}
