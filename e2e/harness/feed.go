package harness

import (
	"testing"
	"time"

	"google.golang.org/grpc/codes"
)

// Feed is one call to a gRPC method that streams its replies.
type Feed struct {
	Call
	t       testing.TB
	replies chan Reply
}

// Feeds hands a test each call to a method that streams its replies.
type Feeds struct{ opened chan *Feed }

// HandleFeeds takes the calls to a method that streams its replies.
func (u *Upstream) HandleFeeds(path string) Feeds {
	feeds := Feeds{make(chan *Feed, 1000)}
	u.Handle(path, Func(func(call Call) Reply {
		feed := &Feed{Call: call, t: u.t, replies: make(chan Reply)}
		feeds.opened <- feed
		return Reply{feed: feed}
	}))
	return feeds
}

// Next waits for a call.
func (f Feeds) Next(t testing.TB) *Feed {
	t.Helper()
	select {
	case feed := <-f.opened:
		return feed
	case <-time.After(patience):
		t.Fatal("no stream was opened")
		return nil
	}
}

// Send streams a [JSON] reply, or ends the call with [Fail] or [Drop]. It waits
// while the caller is behind, and returns false if that has gone.
func (f *Feed) Send(reply Reply) bool {
	select {
	case f.replies <- reply:
		return true
	case <-f.Done:
		return false
	}
}

// End ends the call with success.
func (f *Feed) End() { close(f.replies) }

// AwaitCancel waits for the caller to give up.
func (f *Feed) AwaitCancel() {
	f.t.Helper()
	select {
	case <-f.Done:
	case <-time.After(patience):
		f.t.Fatal("the stream was not cancelled")
	}
}

// play sends each reply until one ends the call.
func (f *Feed) play(send func(Reply) error) error {
	for {
		select {
		case reply, open := <-f.replies:
			if !open {
				return nil
			}
			if err := send(reply); err != nil || reply.drop {
				return err
			}
		case <-f.Done:
			return Fail(codes.Canceled, "the caller has gone").failure.Err()
		}
	}
}
