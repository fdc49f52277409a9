//go:build unix

package rest

import (
	"errors"
	"syscall"
)

// canCheckIdle says that isQuiet works, which directTransport needs.
const canCheckIdle = true

// isQuiet reports, without waiting, whether the peer has neither sent anything
// nor hung up. A connection that is not quiet may have lost a byte.
func (c *watchedConn) isQuiet() bool {
	raw, err := c.Conn.(syscall.Conn).SyscallConn()
	if err != nil {
		return false
	}
	var readErr error
	// Unlike Read, Control is not stopped by the last call's deadline.
	err = raw.Control(func(fd uintptr) {
		var one [1]byte
		_, readErr = syscall.Read(int(fd), one[:])
	})
	return err == nil && errors.Is(readErr, syscall.EAGAIN)
}
