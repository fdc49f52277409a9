//go:build !unix

package rest

// canCheckIdle is false where a socket cannot be read without waiting.
const canCheckIdle = false

func (*watchedConn) isQuiet() bool { return false }
