package deadline_test

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"github.com/breakwater-graphql/breakwater/internal/deadline"
)

func TestAContextEndsAsAStandardOneDoes(t *testing.T) {
	for name, c := range map[string]struct {
		end  func(cancelParent func(), inner *deadline.Context)
		want error
	}{
		"at the outer deadline": {func(func(), *deadline.Context) { time.Sleep(time.Second) }, context.DeadlineExceeded},
		"with its parent":       {func(cancelParent func(), _ *deadline.Context) { cancelParent() }, context.Canceled},
		"when cancelled":        {func(_ func(), inner *deadline.Context) { inner.Cancel() }, context.Canceled},
	} {
		for _, watched := range []bool{false, true} {
			synctest.Test(t, func(t *testing.T) {
				type key struct{}
				parent, cancel := context.WithCancel(context.WithValue(t.Context(), key{}, 1))
				defer cancel()
				outer := deadline.At(parent, time.Now().Add(time.Second))
				defer outer.Cancel()
				inner := deadline.At(outer, time.Now().Add(time.Hour))
				defer inner.Cancel()
				var ctx context.Context = inner
				if watched {
					child, stop := context.WithCancel(inner)
					defer stop()
					ctx = child
				}
				if ctx.Err() != nil || ctx.Value(key{}) != 1 {
					t.Fatalf("%s: began with %v and %v", name, ctx.Err(), ctx.Value(key{}))
				}
				c.end(cancel, inner)
				synctest.Wait()
				if !errors.Is(ctx.Err(), c.want) {
					t.Fatalf("%s, watched %v: got %v", name, watched, ctx.Err())
				}
				<-ctx.Done()
			})
		}
	}
}
