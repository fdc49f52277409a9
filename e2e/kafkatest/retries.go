package kafkatest

import (
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/breakwater-graphql/breakwater/e2e/harness"
)

func aRetryableFailureGoesThroughEveryTopic(s *scene) {
	s.createRoute()
	s.stock.Handle("/a", unavailable)
	s.stock.Handle("/b", unavailable, unavailable, unavailable, succeeds)
	original := s.record("k", sku("a"), "traceparent", traceparent, "tenant", "acme", "code", "MINE", "code", "MINE_TOO", "retries", "40", "originTopic", s.topic)
	s.produce(s.record("k", sku("fine")), original)
	g := harness.Start(s, s.consumer(noBreaker+withRetries, reserve))

	var moves []*kgo.Record
	for i, suffix := range []string{firstRetry, secondRetry, dead} {
		moved := s.read(suffix, 1)[0]
		moves = append(moves, moved)
		s.want("the key and value", []string{string(moved.Key), string(moved.Value)}, []string{"k", sku("a")})
		s.want("the headers in "+suffix, headersOf(moved), map[string]string{
			"traceparent": traceparent, "tenant": "acme", "code": "RESTOCKING", "category": "UNAVAILABLE", "message": "stock is unavailable",
			"retryable": "true", "traceId": traceID, "violations": "[]", "retries": strconv.Itoa(2 + i), "outcomeUnknown": "true",
			"originTopic": s.topic, "originPartition": "0", "originOffset": "1", "originGroup": s.topic,
			"originTimestamp": strconv.FormatInt(original.Timestamp.UnixMilli(), 10),
		})
	}
	for i, delay := range []time.Duration{200 * time.Millisecond, 400 * time.Millisecond} {
		if waited := moves[i+1].Timestamp.Sub(moves[i].Timestamp); waited < delay {
			s.Errorf("it left %s after %v", moves[i].Topic, waited)
		}
	}
	s.want("calls", len(s.calls("/a")), 5)
	for _, call := range s.calls("/a") {
		s.want("$record.id", call.Header.Get("Idempotency-Key"), idOf(original))
		s.want("$record", call.Body, s.expand(`{"key":"k","topic":"TOPIC","partition":0,"offset":1}`))
		s.wantText(call.Header.Get("Traceparent"), traceID)
	}

	s.send(sku("b"))
	s.settle(live, firstRetry, secondRetry)
	s.wantMoved(2, 1, 1)
	for series, want := range map[string]int{
		`"applied",topic="TOPIC`: 1, `"delayed",topic="TOPIC`: 2, `"applied",topic="TOPIC` + firstRetry: 1,
		`"delayed",topic="TOPIC` + firstRetry: 1, `"dead",topic="TOPIC` + secondRetry: 1,
	} {
		s.want(series, s.metric(g, `breakwater_records_total{consumer="reserve",outcome=`+series+`"}`), want)
	}
}

func threeTriesWhateverThePolicy(s *scene) {
	s.createRoute()
	config, attempts := noBreaker+"consumers:\n", []int{1, 2, 5}
	schema, files := "type Mutation {\n", map[string]string{}
	for _, n := range attempts {
		config += fmt.Sprintf("  c%d: {upstream: events, topic: TOPIC, group: TOPIC-%[1]d, operation: %[1]d.graphql, retry_topics: [200ms, 400ms]}\n", n)
		schema += fmt.Sprintf(`put%d: Boolean @rest(upstream: "stock", method: PUT, path: "/%[1]d", policy: {retry: {attempts: %[1]d}})`+"\n", n)
		files[fmt.Sprint(n, ".graphql")] = fmt.Sprintf("mutation { put%d }", n)
	}
	s.stock.Handle("*", unavailable)
	s.send(`{}`)
	project := s.project(config, schema+"}")
	project.Files = files
	harness.Start(s, project)
	for _, moved := range s.read(firstRetry, 3) {
		s.wantHeaders(moved, "retries", "2")
	}
	s.read(dead, 3)
	for _, n := range attempts {
		s.want(fmt.Sprint("calls with retry.attempts of ", n), len(s.calls(fmt.Sprint("/", n))), 5)
	}
}

func otherFailuresGoStraightToTheDeadLetters(s *scene) {
	s.createRoute()
	s.stock.Handle("/refused", harness.Problem(http.StatusUnprocessableEntity, `{"code":"NO_SUCH_SKU","detail":"We have none.","errors":[{"field":"sku","message":"is unknown"}]}`))
	s.stock.Handle("/dropped", harness.Drop())
	poison := []string{`{"sku":`, "\xff\x00", "", `[1]`, `null`, `{}`, `{"sku":{"a":1}}`}
	s.send(poison...)
	s.produce(&kgo.Record{Topic: s.topic})
	s.send(sku("refused"), sku("dropped"), `{"sku":"fine","unused":1}`)
	g := harness.Start(s, s.consumer(noBreaker+withRetries, charge))
	s.settle(live)
	s.wantMoved(0, 0, 10)

	letters := s.read(dead, 10)
	for i, value := range append(poison, "") {
		s.want("the value", string(letters[i].Value), value)
		s.wantHeaders(letters[i], "code", "BAD_USER_INPUT", "category", "INVALID_ARGUMENT", "retryable", "false", "retries", "0", "outcomeUnknown", "")
	}
	s.want("a tombstone's key and value", [][]byte{letters[7].Key, letters[7].Value}, [][]byte{nil, nil})
	s.wantText(headersOf(letters[5])["message"], "sku")
	s.wantHeaders(letters[8], "code", "NO_SUCH_SKU", "message", "We have none.", "violations", `[{"field":"sku","message":"is unknown"}]`, "outcomeUnknown", "")
	s.wantHeaders(letters[9], "retryable", "false", "outcomeUnknown", "true", "retries", "0")
	s.stock.TakeCalls(s, 3)
	s.wantText(g.Log(), headersOf(letters[9])["traceId"])
}

func onlyRootFieldsDecide(s *scene) {
	s.createRoute()
	s.stock.Handle("/price", unavailable)
	s.stock.Handle("/down", unavailable)
	s.stock.Handle("/refused", harness.Problem(http.StatusConflict, `{"code":"SOLD_OUT"}`))
	s.send(`{"a":"1","b":"2"}`, `{"a":"3","b":"down"}`, `{"a":"refused","b":"never"}`, `{"a":"4","b":"never","stop":true}`)
	project := s.consumer(noBreaker+withRetries, `mutation ($a: ID!, $b: ID!, $stop: Boolean! = false) {
  charge(sku: "always") { price }
  first: step(sku: $a) { id price @include(if: $stop) }
  last: step(sku: $b) { price }
}`)
	// The failure of a step, or of its price, makes a null of the whole of data.
	project.Schema += `extend type Mutation { step(sku: ID!): Hold! @rest(upstream: "stock", method: POST, path: "/{$args.sku}") }`
	harness.Start(s, project)
	s.settle(live)
	// A second try would repeat the writes, which have no key.
	s.wantMoved(0, 0, 3)
	for i, code := range []string{"RESTOCKING", "SOLD_OUT", "RESTOCKING"} {
		s.wantHeaders(s.read(dead, 3)[i], "originOffset", strconv.Itoa(i+1), "code", code, "retryable", "false")
	}
	for path, n := range map[string]int{"/always": 4, "/1": 1, "/2": 1, "/3": 1, "/4": 1, "/never": 0} {
		s.want("calls to "+path, len(s.calls(path)), n)
	}
}

func liveRecordsDoNotWait(s *scene) {
	s.createRoute()
	s.stock.Handle("/later", unavailable.With("Retry-After", "120"))
	s.stock.Handle("/slow", harness.Hang(), succeeds)
	s.send(sku("slow"), sku("later"), sku("next"))
	g := harness.Start(s, s.consumer("policy: {timeout: 1s, breaker: {enabled: false}}\n"+withRetries, reserve))
	s.settle(live)
	s.wantMoved(1, 0, 0)
	s.wantHeaders(s.read(firstRetry, 1)[0], "retryAfter", "120", "retries", "0")
	s.want("calls after a timeout, with a key", len(s.calls("/slow")), 2)

	// This one outlasts the delay of the retry topic, where the other waits for longer.
	s.stock.Handle("/slow", harness.Hang(), succeeds)
	s.send(sku("slow"))
	s.settle(live)
	g.Terminate()
	s.want("calls to a service that asked for time", len(s.calls("/later")), 1)
	s.want("commits of a record that waits", s.committed(s.topic, firstRetry), 0)
}

func aRecordTooLargeToMoveLeavesAPointer(s *scene) {
	s.create(1, nil, live)
	s.create(1, maxBytes("2000"), firstRetry, secondRetry)
	s.create(1, maxBytes("12000"), dead)
	s.stock.Handle("/a", unavailable)
	large, huge := s.record("k", `{"sku":"a","pad":"`+noise(6000)+`"}`), s.record("k", noise(100_000), "tenant", "acme")
	// The reasons for this one's failure are too large as well.
	wordy := s.record("k", `{"sku":"a","n":"`+noise(100_000)+`"}`)
	var violations []string
	for range 200 {
		violations = append(violations, fmt.Sprintf(`{"field":%q,"message":%q}`, noise(100), noise(200)))
	}
	s.stock.Handle("/faulty", harness.Problem(http.StatusUnprocessableEntity, `{"errors":[`+strings.Join(violations, ",")+`]}`))
	s.produce(large, huge, wordy, s.record("k", sku("faulty")), s.record("k", sku("next")))
	config := s.consumer(noBreaker+withRetries, reserve).Write(s)
	harness.StartFile(s, config)
	s.settle(live)
	letters := s.read(dead, 4)
	s.want("a value that only the dead letters have room for", letters[0].Value, large.Value)
	s.want("the pointer's value", len(letters[1].Value), 0)
	s.wantHeaders(letters[1], "valueOmitted", "true", "code", "BAD_USER_INPUT", "originOffset", "1", "tenant", "")
	s.want("calls for the next record", len(s.calls("/next")), 1)
	s.wantText(s.dlq(config, "list"), idOf(huge), "too large to move")
	s.wantText(s.dlq(config, "replay", "--code", "BAD_USER_INPUT"), "Sent 0 records")
}
