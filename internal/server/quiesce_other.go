//go:build !linux

package server

import "net"

// quiesce needs the socket filters of Linux.
func quiesce(net.Listener) {}
