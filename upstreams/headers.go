package upstreams

import (
	"fmt"
	"strings"

	"golang.org/x/net/http/httpguts"
)

// CheckHeaderName says why a user may not send an upstream a header of this
// name, in any case of letters. It returns nil if they may.
func CheckHeaderName(name string) error {
	switch lower := strings.ToLower(name); lower {
	case "connection", "keep-alive", "proxy-connection", "te", "trailer", "transfer-encoding", "upgrade":
		return fmt.Errorf("header %q belongs to a single connection; remove it", name)
	case "accept-encoding", "content-length", "traceparent", "tracestate":
		return fmt.Errorf("header %q is written by the gateway itself; remove it", name)
	default:
		if strings.HasPrefix(lower, "grpc-") || strings.HasPrefix(lower, ":") {
			return fmt.Errorf("header %q is reserved by the protocol; remove it", name)
		}
	}
	if !httpguts.ValidHeaderFieldName(name) {
		return fmt.Errorf("%q is not a header name; use letters, digits and hyphens", name)
	}
	return nil
}
