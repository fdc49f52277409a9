package server

import (
	"net"
	"time"

	"golang.org/x/sys/unix"
)

// handshakeTime is ample for the handshakes under way to finish and be accepted.
const handshakeTime = 100 * time.Millisecond

// quiesce empties a listener's queue and keeps it empty. The kernel completes
// connections ahead of Accept, and closing the listener resets them along with
// the requests that they carry. So new handshakes are ignored first: their
// clients try again, are refused, and know that they sent nothing.
func quiesce(listener net.Listener) {
	socket, ok := listener.(*net.TCPListener)
	if !ok {
		return
	}
	raw, err := socket.SyscallConn()
	if err != nil {
		return
	}
	const tcpFlags, syn = 13, 0x02
	dropSYN := []unix.SockFilter{
		{Code: unix.BPF_LD | unix.BPF_B | unix.BPF_ABS, K: tcpFlags},
		{Code: unix.BPF_JMP | unix.BPF_JSET | unix.BPF_K, K: syn, Jf: 1},
		{Code: unix.BPF_RET | unix.BPF_K, K: 0},
		{Code: unix.BPF_RET | unix.BPF_K, K: ^uint32(0)},
	}
	program := &unix.SockFprog{Len: uint16(len(dropSYN)), Filter: &dropSYN[0]}
	filtered := false
	_ = raw.Control(func(fd uintptr) { // it fails only on a closed listener
		filtered = unix.SetsockoptSockFprog(int(fd), unix.SOL_SOCKET, unix.SO_ATTACH_FILTER, program) == nil
	})
	if filtered {
		time.Sleep(handshakeTime)
	}
}
