package grpc

import (
	"context"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"

	"github.com/breakwater-graphql/breakwater/errmap"
)

// echoWindow is how long before our deadline a server may report it: some
// round a timeout down to whole milliseconds, or keep a little back.
const echoWindow = 10 * time.Millisecond

// classifier judges the failed calls to one service.
type classifier struct {
	errors       errmap.Upstream
	maxReplySize int
}

// classify tells the upstream's own status from one that the gRPC client made.
// Both are the same type of error, so it goes by what else the call left behind.
func (c classifier) classify(ctx context.Context, err error, x *exchange) *errmap.Error {
	st := status.Convert(err)
	outcome := errmap.NotSent
	if x.wasSent() {
		outcome = errmap.MaybeApplied
	}
	if st.Code() == codes.DeadlineExceeded || st.Code() == codes.Canceled {
		if deadline, ok := ctx.Deadline(); ok && time.Until(deadline) < echoWindow {
			<-ctx.Done() // So that the caller, too, finds that its time is up.
		}
	}
	// A status that comes in place of headers brings their content type along.
	// It is the upstream's whatever it says, unless it was a bare OK.
	answered := len(x.trailer["content-type"]) > 0

	switch {
	case ctx.Err() != nil:
		return c.errors.Interrupted(ctx, outcome)
	case !x.wasSent() && says(st, "header list size to send"):
		return errmap.Invalid(errmap.CodeBadRequest, "the request's headers are too large for "+c.errors.Name)
	case !x.wasSent():
		return c.errors.Unreachable(err, outcome)
	case says(st, "cardinality violation"):
		return c.errors.BadReply(err)
	case answered:
		return c.remoteFailure(st, x.trailer)
	}
	if local := c.localFailure(st, len(x.trailer) > 0); local != nil {
		return local
	}
	return c.remoteFailure(st, x.trailer)
}

// sizeLimit is how gRPC's libraries word their own limits on a message.
var sizeLimit = regexp.MustCompile(`(?i)\b(?:(sen[dt])|received) message larger than max`)

// remoteFailure tells a server's limit on sizes from a quota, whose code it shares.
// No retry can pass it and no breaker should count it, and a reply that is too
// large to send comes after the work has been done.
func (c classifier) remoteFailure(st *status.Status, trailer metadata.MD) *errmap.Error {
	failure := c.errors.FromStatus(st, trailer)
	if st.Code() != codes.ResourceExhausted {
		return failure
	}
	found := sizeLimit.FindStringSubmatch(st.Message())
	switch {
	case found == nil:
		return failure
	case found[1] != "":
		failure = errmap.BadValue(c.errors.Name, c.errors.Name+" has a reply that is too large for it to send")
	default:
		failure.Message, failure.Retryable = "the request is too large for "+c.errors.Name, false
	}
	failure.Origin, failure.Cause = errmap.OriginGateway, st.Err()
	return failure
}

// localFailure recognises what the gRPC client reports about a call that was
// sent. Only its wording tells these apart, so a test pins each.
func (c classifier) localFailure(st *status.Status, hasTrailer bool) *errmap.Error {
	switch {
	case c.isOversized(st):
		return c.errors.ReplyTooLarge(c.maxReplySize)
	case says(st, "unexpected HTTP status code received from server: 2"),
		st.Code() == codes.Internal && says(st, "grpc: ", "unexpected EOF", "server closed the stream without", "peer header list size"),
		says(st, "transport: malformed", "malformed header"):
		return c.errors.BadReply(st.Err())
	case says(st, "unexpected HTTP status code"):
		// A proxy's error page: gRPC's code for it stands, and its text does not.
		page := *c.errors.FromStatus(status.New(st.Code(), ""), nil)
		page.Cause = st.Err()
		return &page
	case says(st, "stream terminated by RST_STREAM", "grpc: the client connection is closing"),
		st.Code() == codes.Unavailable && !hasTrailer:
		return c.errors.Unreachable(st.Err(), errmap.MaybeApplied)
	}
	return nil
}

func (c classifier) isOversized(st *status.Status) bool {
	return st.Code() == codes.ResourceExhausted && says(st, "grpc: received message") &&
		strings.HasSuffix(strings.TrimSuffix(st.Message(), ")"), " "+strconv.Itoa(c.maxReplySize))
}

func says(st *status.Status, openings ...string) bool {
	return slices.ContainsFunc(openings, func(opening string) bool { return strings.HasPrefix(st.Message(), opening) })
}
