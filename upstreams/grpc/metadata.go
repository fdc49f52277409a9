package grpc

import (
	"context"
	"encoding/base64"
	"fmt"
	"net/http"
	"strings"

	"golang.org/x/net/http/httpguts"
	"google.golang.org/grpc/metadata"

	"github.com/breakwater-graphql/breakwater/errmap"
	"github.com/breakwater-graphql/breakwater/upstreams"
)

// withMetadata adds a call's headers to ctx, and returns the authority that a
// host header asks for. It refuses what gRPC would fail as INTERNAL, since a
// client could open a breaker with that.
func withMetadata(ctx context.Context, headers []upstreams.Header, attempt upstreams.Attempt) (_ context.Context, authority string, _ *errmap.Error) {
	pairs := make([]string, 0, 16)
	if attempt.Traceparent != "" {
		pairs = append(pairs, "traceparent", attempt.Traceparent)
	}
	// A trace's state is never worth failing a call for.
	if attempt.Tracestate != "" && isPrintable(attempt.Tracestate) {
		pairs = append(pairs, "tracestate", attempt.Tracestate)
	}
	var room [1]string
	for _, h := range headers {
		switch h.Name {
		case "connection", "content-length", "keep-alive", "proxy-connection", "transfer-encoding", "upgrade":
			continue // These describe another connection, and make servers reset the stream.
		case "traceparent", "tracestate":
			if attempt.Traceparent != "" {
				continue
			}
		}
		values, ok := appendValues(room[:0], h)
		switch {
		case !ok:
			return nil, "", errmap.Invalid(errmap.CodeBadRequest, fmt.Sprintf("the header %s holds characters that cannot be passed on", h.Name))
		case h.Name == "host":
			authority = h.Value
		default:
			for _, text := range values {
				pairs = append(pairs, h.Name, text)
			}
		}
	}
	if len(pairs) > 0 {
		ctx = metadata.AppendToOutgoingContext(ctx, pairs...)
	}
	return ctx, authority, nil
}

// appendValues returns false for a header that gRPC cannot carry.
func appendValues(values []string, h upstreams.Header) ([]string, bool) {
	switch {
	case h.Name == "" || strings.ContainsFunc(h.Name, isForeignToNames):
		return nil, false
	case h.Name == "host":
		return values, httpguts.ValidHostHeader(h.Value)
	case strings.HasSuffix(h.Name, "-bin"):
		// Such a header is a list in base64, and gRPC will encode each item again.
		for item := range strings.SplitSeq(h.Value, ",") {
			decoded, err := base64.RawStdEncoding.DecodeString(strings.TrimRight(strings.TrimSpace(item), "="))
			if err != nil {
				return nil, false
			}
			values = append(values, string(decoded))
		}
		return values, true
	}
	// HTTP/2 forbids spaces at either end.
	return append(values, strings.Trim(h.Value, " ")), isPrintable(h.Value)
}

func isForeignToNames(c rune) bool {
	return (c < 'a' || c > 'z') && (c < '0' || c > '9') && c != '-' && c != '_' && c != '.'
}

func isPrintable(text string) bool {
	return !strings.ContainsFunc(text, func(c rune) bool { return c < ' ' || c > '~' })
}

// asHeader gives binary values in base64, as they were on the wire.
func asHeader(parts ...metadata.MD) http.Header {
	header := http.Header{}
	for name, values := range metadata.Join(parts...) {
		for _, text := range values {
			if strings.HasSuffix(name, "-bin") {
				text = base64.StdEncoding.EncodeToString([]byte(text))
			}
			header.Add(name, text)
		}
	}
	return header
}
