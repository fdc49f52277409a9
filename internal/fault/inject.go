package fault

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"strconv"
	"time"

	"google.golang.org/genproto/googleapis/rpc/errdetails"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/protoadapt"
	"google.golang.org/protobuf/types/known/durationpb"

	"github.com/breakwater-graphql/breakwater/errmap"
)

// StatusReader classifies an HTTP reply, by any rules that its upstream has.
type StatusReader func(status int, header http.Header, body []byte) *errmap.Error

// Inject stands in for the start of an attempt. It returns the faults that
// struck and, unless the call is to go ahead, the failure. That is built as the
// upstream would have sent it, and classified as a real one is.
func (l List) Inject(ctx context.Context, upstream errmap.Upstream, fromHTTP StatusReader) (struck List, failure *errmap.Error) {
	for _, f := range l {
		if rand.Float64()*100 >= f.Percent { //nolint:gosec // not a secret
			continue
		}
		struck = append(struck, f)
		if failure = f.strike(ctx, upstream, fromHTTP); failure != nil {
			break
		}
	}
	return struck, failure
}

func (f Fault) strike(ctx context.Context, upstream errmap.Upstream, fromHTTP StatusReader) *errmap.Error {
	var delay <-chan time.Time
	switch f.Kind {
	case Code:
		return upstream.FromStatus(f.rpcStatus(), nil)
	case Status:
		header, body := f.problem()
		return fromHTTP(f.Status, header, body)
	case Drop:
		return upstream.Unreachable(errors.New("injected fault: the connection was reset"), errmap.MaybeApplied)
	case Down:
		return upstream.Unreachable(errors.New("injected fault: the connection was refused"), errmap.NotSent)
	case Malformed:
		return upstream.BadReply(errors.New("injected fault: the reply is malformed"))
	case Latency:
		delay = time.After(f.Delay)
	case Hang:
	}
	select {
	case <-delay:
		return nil
	case <-ctx.Done():
		return upstream.Interrupted(ctx, errmap.MaybeApplied)
	}
}

func (f Fault) rpcStatus() *status.Status {
	var details []protoadapt.MessageV1
	if f.Reason != "" {
		details = append(details, &errdetails.ErrorInfo{Reason: f.Reason})
	}
	if f.RetryAfter > 0 {
		details = append(details, &errdetails.RetryInfo{RetryDelay: durationpb.New(f.RetryAfter)})
	}
	st, _ := status.New(codes.Code(f.Category), "injected fault").WithDetails(details...) // fails only for OK
	return st
}

func (f Fault) problem() (http.Header, []byte) {
	header := http.Header{"Content-Type": {"application/problem+json"}}
	if f.RetryAfter > 0 {
		header.Set("Retry-After", strconv.FormatFloat(f.RetryAfter.Seconds(), 'f', -1, 64))
	}
	body, _ := json.Marshal(struct { // strings always encode
		Detail string `json:"detail"`
		Code   string `json:"code,omitempty"`
	}{fmt.Sprintf("injected fault: HTTP %d", f.Status), f.Reason})
	return header, body
}
