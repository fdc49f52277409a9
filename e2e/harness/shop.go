//go:build unix

package harness

import (
	"fmt"
	"math/rand/v2"
	"net"
	"strings"
	"syscall"
	"testing"

	"github.com/Shopify/toxiproxy/v2"
	"github.com/rs/zerolog"

	"github.com/breakwater-graphql/breakwater/internal/shop"
)

// Fault is something real that happens to a [ShopService].
type Fault string

// The first two befall the process, and the others its network.
const (
	// Killed is SIGKILL. Healing starts a new process, with only the sample data.
	Killed Fault = "killed"
	// Frozen is SIGSTOP: connections are accepted, and nothing answers.
	Frozen Fault = "frozen"
	// Reset delivers what the gateway sends, and resets the connection in place of an answer.
	Reset Fault = "reset"
	// Slow lets an answer through a few bytes at a time, over more than a second.
	Slow Fault = "slow"
	// CutOff closes each connection part of the way through its first reply.
	CutOff Fault = "cut off"
)

// Faults lists every fault.
func Faults() []Fault { return []Fault{Killed, Frozen, Reset, Slow, CutOff} }

// ShopService is one of the shop's services: a process of its own, behind Toxiproxy.
type ShopService struct {
	// Name is the upstream's.
	Name string
	// URL is the proxy's, and DirectURL the process's. Neither ever changes.
	URL, DirectURL string

	t                   testing.TB
	scheme, front, back string
	process             *Process
	proxy               *toxiproxy.Proxy
	fault               Fault
}

// StartShop starts the shop's services, and returns them by name. It leaves out the
// broker, whose clients would learn its own address and go round a proxy.
func StartShop(t testing.TB) map[string]*ShopService {
	t.Helper()
	services := map[string]*ShopService{}
	for _, service := range shop.Services() {
		if service.Scheme == "kafka" {
			continue
		}
		s := &ShopService{Name: service.Name, t: t, scheme: service.Scheme, back: SpareAddress(t)}
		s.start()
		s.front = SpareAddress(t)
		s.URL, s.DirectURL = s.scheme+"://"+s.front, s.scheme+"://"+s.back
		s.replaceProxy("")
		t.Cleanup(func() { s.proxy.Stop() })
		services[s.Name] = s
	}
	return services
}

// Strike starts a fault, which lasts until [ShopService.Heal].
func (s *ShopService) Strike(fault Fault) {
	s.t.Helper()
	s.fault = fault
	// These sizes put the fault past the headers of a reply, and inside its body.
	slice, cut := 4, 130
	if s.scheme == "grpc" {
		slice, cut = 1, 85
	}
	switch fault {
	case Killed:
		s.process.Kill()
		s.proxy.Stop() // So that the gateway is refused, as by the dead process's own port.
	case Frozen:
		s.process.Signal(syscall.SIGSTOP)
		var status syscall.WaitStatus
		_, err := syscall.Wait4(s.process.cmd.Process.Pid, &status, syscall.WUNTRACED, nil)
		must(s.t, err)
	case Reset:
		s.replaceProxy(`{"type": "reset_peer"}`)
	case Slow:
		s.replaceProxy(fmt.Sprintf(`{"type": "slicer", "attributes": {"average_size": %d, "delay": 20000}}`, slice))
	case CutOff:
		s.CutAfter(cut)
	}
}

// CutAfter is [CutOff] once a connection has brought the gateway so many bytes.
func (s *ShopService) CutAfter(bytes int) {
	s.t.Helper()
	s.fault = CutOff
	s.replaceProxy(fmt.Sprintf(`{"type": "limit_data", "attributes": {"bytes": %d}}`, bytes))
}

// Heal ends the fault.
func (s *ShopService) Heal() {
	s.t.Helper()
	if s.fault == Frozen {
		s.process.Signal(syscall.SIGCONT)
		return
	}
	if s.fault == Killed {
		s.start()
	}
	s.replaceProxy("")
}

func (s *ShopService) start() {
	s.t.Helper()
	s.process = StartProcess(s.t, Command(s.t, "demo", "service", s.Name, "--listen", s.back))
	s.process.Address()
}

// replaceProxy drops the open connections, and serves new ones with a toxic, if
// given. Toxiproxy can deadlock when the toxics of a busy connection are changed.
func (s *ShopService) replaceProxy(toxic string) {
	s.t.Helper()
	next := toxiproxy.NewProxy(toxiproxy.NewServer(toxiproxy.NewMetricsContainer(nil), zerolog.Nop()), s.Name, s.front, s.back)
	if toxic != "" {
		_, err := next.Toxics.AddToxicJson(strings.NewReader(toxic))
		must(s.t, err)
	}
	if s.proxy != nil {
		s.proxy.Stop()
	}
	s.proxy = next
	// A child that is being started holds a copy of the old listener for a moment.
	Await(s.t, "the proxy's port", func() bool { return next.Start() == nil })
}

// SpareAddress returns a free loopback host:port for a server that will be
// restarted. It is below the ports that the system hands out, so that no
// connection or other test is given it while the server is down.
func SpareAddress(t testing.TB) (address string) {
	t.Helper()
	Await(t, "a free port", func() bool {
		address = fmt.Sprintf("127.0.0.1:%d", 12000+rand.IntN(20000))
		socket, err := net.Listen("tcp", address)
		return err == nil && socket.Close() == nil
	})
	return address
}
