package consumer

import (
	"encoding/json"
	"net/http"
	"slices"
	"strconv"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
	"golang.org/x/net/http/httpguts"

	"github.com/breakwater-graphql/breakwater/errmap"
	"github.com/breakwater-graphql/breakwater/upstreams/kafka"
)

// The headers that a moved record gains.
const (
	codeHeader       = "code"
	categoryHeader   = "category"
	messageHeader    = "message"
	retryableHeader  = "retryable"
	traceIDHeader    = "traceId"
	violationsHeader = "violations"
	retriesHeader    = "retries"
	// These three are there only if they apply.
	retryAfterHeader = "retryAfter"
	unknownHeader    = "outcomeUnknown"
	omittedHeader    = "valueOmitted"

	topicHeader     = "originTopic"
	partitionHeader = "originPartition"
	offsetHeader    = "originOffset"
	timestampHeader = "originTimestamp"
	groupHeader     = "originGroup"
)

var (
	failureHeaders = []string{
		codeHeader, categoryHeader, messageHeader, retryableHeader, traceIDHeader, violationsHeader, retriesHeader, retryAfterHeader, unknownHeader, omittedHeader,
	}
	originHeaders = []string{topicHeader, partitionHeader, offsetHeader, timestampHeader, groupHeader}
)

// letter is a record, and what its headers tell of its way so far.
type letter struct {
	*kgo.Record
	origin kafka.Position
	group  string
	// tries counts those that have failed.
	tries      int
	retryAfter time.Duration
	headers    http.Header
}

// readLetter believes an origin only if it is in the route's own topic, and names
// a group. Any other is some service's own, or was copied from an unrelated record.
func readLetter(record *kgo.Record, route Route) *letter {
	l := &letter{Record: record, origin: kafka.PositionOf(record), group: route.Group}
	if header(record, topicHeader) != route.Topic || !hasHeader(record, groupHeader) {
		return l
	}
	number := func(name string) int64 {
		n, _ := strconv.ParseInt(header(record, name), 10, 64) // the gateway wrote it
		return n
	}
	l.origin = kafka.Position{Topic: route.Topic, Partition: int32(number(partitionHeader)), Offset: number(offsetHeader), Timestamp: number(timestampHeader)}
	l.group = header(record, groupHeader)
	if record.Topic != route.Topic {
		l.tries = int(number(retriesHeader)) + 1
		l.retryAfter, _ = time.ParseDuration(header(record, retryAfterHeader) + "s") // zero if there is none
	}
	return l
}

func header(r *kgo.Record, name string) string {
	for _, h := range slices.Backward(r.Headers) {
		if h.Key == name {
			return string(h.Value)
		}
	}
	return ""
}

func hasHeader(r *kgo.Record, name string) bool { return header(r, name) != "" }

// requestHeaders are those of the record that a call could carry.
func (l *letter) requestHeaders() http.Header {
	if l.headers == nil {
		l.headers = make(http.Header, len(l.Headers))
		for _, h := range l.Headers {
			if httpguts.ValidHeaderFieldName(h.Key) && httpguts.ValidHeaderFieldValue(string(h.Value)) {
				l.headers.Add(h.Key, string(h.Value))
			}
		}
	}
	return l.headers
}

// without returns the record for topic, less the named headers.
func (l *letter) without(topic string, names ...string) *kgo.Record {
	headers := slices.DeleteFunc(slices.Clone(l.Headers), func(h kgo.RecordHeader) bool { return slices.Contains(names, h.Key) })
	return &kgo.Record{Topic: topic, Key: l.Key, Value: l.Value, Headers: headers}
}

// failed returns the record to move to topic.
func (l *letter) failed(topic string, err *errmap.Error, traceID string) *kgo.Record {
	moved := l.without(topic, slices.Concat(failureHeaders, originHeaders)...)
	add := func(name, text string) {
		moved.Headers = append(moved.Headers, kgo.RecordHeader{Key: name, Value: []byte(text)})
	}
	violations, _ := json.Marshal(append([]errmap.Violation{}, err.Violations...)) // strings always encode
	add(codeHeader, err.Code)
	add(categoryHeader, err.Category.String())
	add(messageHeader, err.Message)
	add(retryableHeader, strconv.FormatBool(err.Retryable))
	add(traceIDHeader, traceID)
	add(violationsHeader, string(violations))
	add(retriesHeader, strconv.Itoa(l.tries-1))
	if err.Retryable && err.RetryAfter > 0 {
		add(retryAfterHeader, strconv.FormatFloat(err.RetryAfter.Seconds(), 'f', -1, 64))
	}
	if err.OutcomeUnknown || l.tries > 1 && l.Topic != l.origin.Topic && hasHeader(l.Record, unknownHeader) {
		add(unknownHeader, "true")
	}
	add(topicHeader, l.origin.Topic)
	add(partitionHeader, strconv.Itoa(int(l.origin.Partition)))
	add(offsetHeader, strconv.FormatInt(l.origin.Offset, 10))
	add(timestampHeader, strconv.FormatInt(l.origin.Timestamp, 10))
	add(groupHeader, l.group)
	return moved
}

// pointer stands in for a record that the dead letters have no room for. The
// record itself stays where its origin says.
func (l *letter) pointer(moved *kgo.Record) *kgo.Record {
	headers := slices.DeleteFunc(slices.Clone(moved.Headers), func(h kgo.RecordHeader) bool {
		return !slices.Contains(failureHeaders, h.Key) && !slices.Contains(originHeaders, h.Key)
	})
	return &kgo.Record{Topic: moved.Topic, Key: []byte(l.origin.ID()), Headers: append(headers, kgo.RecordHeader{Key: omittedHeader, Value: []byte("true")})}
}
