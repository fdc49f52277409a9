package kafka

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/breakwater-graphql/breakwater/errmap"
)

// codeUnknownTopic is the code of the failure for a topic that does not exist.
const codeUnknownTopic = "UNKNOWN_TOPIC_OR_PARTITION"

var (
	refusedCredentials = []error{
		kerr.SaslAuthenticationFailed, kerr.UnsupportedSaslMechanism, kerr.IllegalSaslState,
		kerr.TopicAuthorizationFailed, kerr.GroupAuthorizationFailed, kerr.ClusterAuthorizationFailed,
	}
	refusedRecords = []error{kerr.MessageTooLarge, kerr.RecordListTooLarge, kerr.InvalidRecord, kerr.InvalidTimestamp, kerr.CorruptMessage}
)

// IsRefusedRecord reports whether err is the fault of the record itself, or of
// another in its batch. Most often that is too large.
func IsRefusedRecord(err error) bool { return isAny(err, refusedRecords) }

// HasLostTopic reports whether a topic has been deleted under the client that
// fetched. That client would refuse any other of the same name.
func HasLostTopic(fetches kgo.Fetches) bool {
	return slices.ContainsFunc(fetches.Errors(), func(e kgo.FetchError) bool { return errors.Is(e.Err, kerr.UnknownTopicID) })
}

func isAny(err error, targets []error) bool {
	return slices.ContainsFunc(targets, func(target error) bool { return errors.Is(err, target) })
}

// classify takes the outcome to assume where err does not tell.
func (c *Client) classify(ctx context.Context, topic string, err error, outcome errmap.Outcome) *errmap.Error {
	u := c.options.Errors
	refusal, isFromBroker := errors.AsType[*kerr.Error](err)
	switch {
	case errors.Is(err, kgo.ErrMaxBuffered):
		return u.Refused("too many records are waiting for the broker")
	case errors.Is(err, errNoTurn):
		return u.Refused(err.Error())
	case errors.Is(err, kerr.UnknownTopicOrPartition), errors.Is(err, kerr.UnknownTopicID):
		return c.missing(topic)
	case isAny(err, refusedCredentials):
		return u.AuthFailed(u.Unreachable(err, errmap.NotSent))
	case isFromBroker && IsRefusedRecord(err):
		return c.refusal(errmap.InvalidArgument, refusal.Message, u.Name+" refused the record as too large or invalid", err)
	case isFromBroker && !refusal.Retriable:
		failure := c.refusal(errmap.Internal, refusal.Message, u.Name+" had an internal error", err)
		failure.Outcome = outcome
		return failure
	case ctx.Err() != nil:
		return u.Interrupted(ctx, outcome)
	}
	return u.Unreachable(err, outcome)
}

// missing is UNIMPLEMENTED, like a missing route: no fault of the client's, and
// nothing for nullOn to hide.
func (c *Client) missing(topics ...string) *errmap.Error {
	message := fmt.Sprintf("%s has no topic %s", c.options.Errors.Name, strings.Join(topics, ", and no topic "))
	return c.refusal(errmap.Unimplemented, codeUnknownTopic, message, nil)
}

func (c *Client) refusal(category errmap.Category, code, message string, cause error) *errmap.Error {
	e := errmap.New(category, message)
	e.Code, e.Upstream, e.Origin, e.Outcome, e.Cause = code, c.options.Errors.Name, errmap.OriginUpstream, errmap.NotApplied, cause
	return e
}
