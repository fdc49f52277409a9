package rest

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"errors"
	"io"
	"net/http"
	"strings"

	"github.com/breakwater-graphql/breakwater/upstreams"
)

// exchange is one request and its reply.
type exchange struct {
	method, target, accept string
	call                   *upstreams.Call
	attempt                upstreams.Attempt
	format                 *ErrorFormat

	// What the transport learns, also when it fails. status is 0 until a reply
	// begins. header need only be set if wantsHeader says so.
	connected, reused bool
	status            int
	header            http.Header
	encoding          string
	body              []byte
	// declaredLength is net/http's ContentLength, which only a [Relay] needs.
	declaredLength int64
}

func (x *exchange) wantsHeader(hasLink bool) bool {
	head := x.attempt.Head
	return !isSuccess(x.status) || head != nil && (hasLink || !head.OnlyIfLinked) || x.format.Rules != nil
}

func (x *exchange) size() int {
	size := len(x.target) + len(x.call.Body)
	for _, h := range x.call.Headers {
		size += len(h.Name) + len(h.Value)
	}
	return size
}

// eachHeader gives the headers to send. Those of the call replace the defaults.
func (x *exchange) eachHeader(add func(name, value string)) {
	accept, agent, contentType := cmp.Or(x.accept, acceptJSON), "breakwater", ""
	if x.call.Body != nil {
		contentType = cmp.Or(x.call.ContentType, "application/json")
	}
	for _, h := range x.call.Headers {
		switch add(h.Name, h.Value); h.Name {
		case "accept":
			accept = ""
		case "user-agent":
			agent = ""
		case "content-type":
			contentType = ""
		}
	}
	for _, h := range [...]upstreams.Header{
		{Name: "accept", Value: accept},
		{Name: "user-agent", Value: agent},
		{Name: "content-type", Value: contentType},
		{Name: "traceparent", Value: x.attempt.Traceparent},
		{Name: "tracestate", Value: x.attempt.Tracestate},
	} {
		if h.Value != "" {
			add(h.Name, h.Value)
		}
	}
}

// decompress serves the services that compress without being asked.
func (x *exchange) decompress(limit int) error {
	if !strings.EqualFold(x.encoding, "gzip") {
		return nil
	}
	reader, err := gzip.NewReader(bytes.NewReader(x.body))
	if err == nil {
		x.body, err = readAll(nil, reader, limit)
	}
	if err != nil && !errors.Is(err, errTooLarge) {
		return malformedError{err}
	}
	return err
}

func readAll(dst []byte, r io.Reader, limit int) ([]byte, error) {
	buffer := bytes.NewBuffer(dst)
	n, err := buffer.ReadFrom(io.LimitReader(r, int64(limit)+1))
	if n > int64(limit) {
		err = errTooLarge
	}
	return buffer.Bytes(), err
}

func isSuccess(status int) bool { return status/100 == 2 }
