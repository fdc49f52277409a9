// Package deadline is context.WithDeadline for contexts that are seldom waited on.
//
// A request has a deadline and so does each attempt, and their timers, channels
// and registrations were a fifth of the gateway's own work on a small request.
// Here none of those exists until something asks for Done.
package deadline

import (
	"context"
	"sync"
	"time"
)

// Context is its parent with a deadline. Cancel it when it is no longer needed.
type Context struct {
	parent context.Context
	at     time.Time

	mu        sync.Mutex
	armed     context.Context
	disarm    context.CancelFunc
	cancelled bool
}

// At returns a context that ends with parent, or at the given time. If parent is
// a Context, the new one must be cancelled first: it watches only what that does.
func At(parent context.Context, at time.Time) *Context {
	if earlier, bounded := parent.Deadline(); bounded && earlier.Before(at) {
		at = earlier
	}
	if outer, ok := parent.(*Context); ok {
		parent = outer.parent
	}
	return &Context{parent: parent, at: at}
}

// Deadline implements context.Context.
func (c *Context) Deadline() (time.Time, bool) { return c.at, true }

// Done implements context.Context.
func (c *Context) Done() <-chan struct{} { return c.arm().Done() }

func (c *Context) arm() context.Context {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.armed == nil {
		if c.armed, c.disarm = context.WithDeadline(c.parent, c.at); c.cancelled {
			c.disarm()
		}
	}
	return c.armed
}

// Err implements context.Context.
func (c *Context) Err() error {
	c.mu.Lock()
	armed, cancelled := c.armed, c.cancelled
	c.mu.Unlock()
	if armed == nil && !cancelled && c.parent.Err() == nil && time.Until(c.at) > 0 {
		return nil
	}
	return c.arm().Err()
}

// Value implements context.Context. Through it, package context finds the armed
// context, and so can derive others from this one without a goroutine.
func (c *Context) Value(key any) any {
	c.mu.Lock()
	armed := c.armed
	c.mu.Unlock()
	if armed != nil {
		return armed.Value(key)
	}
	return c.parent.Value(key)
}

// Cancel ends the context.
func (c *Context) Cancel() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.cancelled = true; c.armed != nil {
		c.disarm()
	}
}
