package server

import (
	"net"
	"testing"
)

func TestQuiesceKeepsTheQueueAndLetsNothingJoinIt(t *testing.T) {
	listener, err := Listen(t.Context(), "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	queued, err := net.Dial("tcp", listener.Addr().String())
	if err != nil {
		t.Fatal(err)
	}
	defer queued.Close()

	quiesce(listener)
	if late, err := net.DialTimeout("tcp", listener.Addr().String(), handshakeTime); err == nil {
		late.Close()
		t.Error("a connection joined the queue")
	}
	if _, err := queued.Write([]byte{1}); err != nil {
		t.Fatal(err)
	}
	accepted, err := listener.Accept()
	if err != nil {
		t.Fatal(err)
	}
	defer accepted.Close()
	if _, err := accepted.Read(make([]byte, 1)); err != nil {
		t.Error(err)
	}
}
