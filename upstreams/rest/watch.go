package rest

import (
	"context"
	"time"
)

const (
	// unwatchedTime is how late a call may notice that its context has ended.
	unwatchedTime = 10 * time.Millisecond
	// A request this small goes into the socket's buffer without waiting.
	sureToFit = 4 << 10
)

// contextWatch breaks off a connection when a context ends. Watching has a cost,
// so it begins only once a read has had to wait, and a quick call never pays it.
type contextWatch struct {
	ctx  context.Context
	conn *watchedConn
	stop func() bool
}

func watchLater(ctx context.Context, conn *watchedConn) *contextWatch {
	w := &contextWatch{ctx: ctx, conn: conn}
	conn.overdue = w.begin
	_ = conn.SetReadDeadline(time.Now().Add(unwatchedTime)) // a read would fail too
	return w
}

func (w *contextWatch) begin() {
	w.conn.overdue = nil
	_ = w.conn.SetReadDeadline(time.Time{})
	w.stop = context.AfterFunc(w.ctx, func() { _ = w.conn.SetDeadline(time.Unix(1, 0)) })
}

// end reports whether the connection is unharmed.
func (w *contextWatch) end() bool {
	w.conn.overdue = nil
	return w.stop == nil || w.stop()
}
