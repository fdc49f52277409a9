package kafkatest

import (
	"bytes"
	"encoding/binary"
	"io"
	"net"
	"net/netip"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/twmb/franz-go/pkg/kmsg"
)

// proxy gives one scenario faults of a broker that all of them share. It puts its
// own address in the broker's replies, so that no client learns a way around it.
type proxy struct {
	listener net.Listener
	broker   string
	// withholdAcks lets records through, and drops the replies to them.
	withholdAcks atomic.Bool
	// accepted counts all connections, and fetching the open ones that have fetched.
	accepted, fetching atomic.Int32

	mu     sync.Mutex
	isDown bool
	conns  []net.Conn
}

func newProxy(t *testing.T, broker string) *proxy {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	p := &proxy{listener: listener, broker: broker}
	t.Cleanup(func() {
		listener.Close()
		p.setDown(true)
	})
	go func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			p.accepted.Add(1)
			go p.serve(client)
		}
	}()
	return p
}

func (p *proxy) address() string { return p.listener.Addr().String() }

// setDown closes every connection, and while down each new one.
func (p *proxy) setDown(isDown bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, conn := range p.conns {
		conn.Close()
	}
	p.isDown, p.conns = isDown, nil
}

func (p *proxy) admit(client net.Conn) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.conns = append(p.conns, client)
	return !p.isDown
}

func (p *proxy) serve(client net.Conn) {
	defer client.Close()
	if !p.admit(client) {
		return
	}
	broker, err := net.Dial("tcp", p.broker)
	if err != nil {
		return
	}
	defer broker.Close()
	var hasProduced atomic.Bool // a client has a connection just for that
	go func() {
		defer client.Close()
		theirs, ours := advertised(p.broker), advertised(p.address())
		relay(client, broker, func(reply []byte) []byte {
			if hasProduced.Load() && p.withholdAcks.Load() {
				return nil
			}
			return bytes.ReplaceAll(reply, theirs, ours)
		})
	}()
	hasFetched := false
	relay(broker, client, func(request []byte) []byte {
		key := kmsg.Key(binary.BigEndian.Uint16(request[4:]))
		if key == kmsg.Produce {
			hasProduced.Store(true)
		} else if key == kmsg.Fetch && !hasFetched {
			hasFetched = true
			p.fetching.Add(1)
		}
		return request
	})
	if hasFetched {
		p.fetching.Add(-1)
	}
}

// advertised is an address as the protocol writes it: the host, and then the port.
func advertised(address string) []byte {
	parsed := netip.MustParseAddrPort(address)
	return binary.BigEndian.AppendUint32([]byte(parsed.Addr().String()), uint32(parsed.Port()))
}

// relay copies whole messages, each with its length, until either side fails.
func relay(to io.Writer, from io.Reader, edit func([]byte) []byte) {
	for {
		var message bytes.Buffer
		if _, err := io.CopyN(&message, from, 4); err != nil {
			return
		}
		if _, err := io.CopyN(&message, from, int64(binary.BigEndian.Uint32(message.Bytes()))); err != nil {
			return
		}
		if _, err := to.Write(edit(message.Bytes())); err != nil {
			return
		}
	}
}
