package rest_test

import (
	"bufio"
	"context"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"sync/atomic"
	"testing"

	"github.com/breakwater-graphql/breakwater/errmap"
	"github.com/breakwater-graphql/breakwater/upstreams"
	"github.com/breakwater-graphql/breakwater/upstreams/rest"
)

// rawServer answers each request with the bytes that reply gives, and then hangs
// up if told to. It returns an endpoint, and the count of connections.
func rawServer(t *testing.T, reply func(*http.Request) (text string, hangUp bool)) (upstreams.Endpoint, *atomic.Int32) {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	var connections atomic.Int32
	go func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			connections.Add(1)
			go func() {
				defer conn.Close()
				for reader, hangUp := bufio.NewReader(conn), false; !hangUp; {
					request, err := http.ReadRequest(reader)
					if err != nil {
						return
					}
					var text string
					text, hangUp = reply(request)
					_, _ = conn.Write([]byte(text))
				}
			}()
		}
	}()
	client := rest.New(rest.Options{URL: &url.URL{Scheme: "http", Host: listener.Addr().String()}, Errors: errmap.Upstream{Name: "up"}, MaxReplySize: 20})
	t.Cleanup(func() { _, _ = client.Close(), listener.Close() })
	return client.Endpoint(http.MethodGet), &connections
}

// Reads and writes take different transports, which must agree.
func eachTransport(t *testing.T, test func(*testing.T, *upstreams.Call)) {
	t.Run("read", func(t *testing.T) { test(t, &upstreams.Call{Target: "/", Idempotent: true}) })
	t.Run("write", func(t *testing.T) { test(t, &upstreams.Call{Target: "/"}) })
}

func TestEveryFramingOfAReply(t *testing.T) {
	const ok, bad, lost = "HTTP/1.1 200 OK\r\n", "BAD_UPSTREAM_RESPONSE", "UNAVAILABLE"
	for _, c := range []struct {
		name, reply string
		hangUp      bool
		want        string
	}{
		{"length", ok + "Content-Length: 3\r\n\r\n[1]", false, "[1]"},
		{"chunks and a trailer", ok + "Transfer-Encoding: chunked\r\n\r\n2\r\n[1\r\n1\r\n]\r\n0\r\nX-Sum: 1\r\n\r\n", false, "[1]"},
		{"until closed", "HTTP/1.0 200 OK\r\n\r\n[1]", true, "[1]"},
		{"after early hints", "HTTP/1.1 103 Early Hints\r\nLink: </a>\r\n\r\n" + ok + "Content-Length: 3\r\n\r\n[1]", false, "[1]"},
		{"no content", "HTTP/1.1 204 No Content\r\n\r\n", false, "null"},
		{"cut body", ok + "Content-Length: 9\r\n\r\n[1]", true, lost},
		{"cut chunks", ok + "Transfer-Encoding: chunked\r\n\r\n3\r\n[1]\r\n", true, lost},
		{"cut error", "HTTP/1.1 404 Not Found\r\nContent-Length: 9\r\n\r\n{", true, "NOT_FOUND"},
		{"nothing", "", true, lost},
		{"not HTTP", "SSH-2.0-OpenSSH\r\n\r\n", false, bad},
		{"too long", ok + "Content-Length: 21\r\n\r\n", false, bad},
		{"too many chunks", ok + "Transfer-Encoding: chunked\r\n\r\n15\r\n[1,1,1,1,1,1,1,1,1,1]\r\n0\r\n\r\n", false, bad},
	} {
		t.Run(c.name, func(t *testing.T) {
			eachTransport(t, func(t *testing.T, call *upstreams.Call) {
				endpoint, _ := rawServer(t, func(*http.Request) (string, bool) { return c.reply, c.hangUp })
				for range 2 { // the second time, on the same connection if it was kept
					reply, err := endpoint.Do(t.Context(), call, upstreams.Attempt{})
					if err != nil && err.Code != c.want || err == nil && reply.Root.String() != c.want {
						t.Fatalf("got %v and %v, want %s", reply, err, c.want)
					}
				}
			})
		})
	}
}

func TestSurplusBytesAreNeverTheNextReply(t *testing.T) {
	const reply = "HTTP/1.1 200 OK\r\nContent-Length: 1\r\n\r\n"
	endpoint, connections := rawServer(t, func(*http.Request) (string, bool) { return reply + "1" + reply + "2", false })
	for range 2 {
		if doc, err := endpoint.Do(t.Context(), &upstreams.Call{Target: "/", Idempotent: true}, upstreams.Attempt{}); err != nil || doc.Root.String() != "1" {
			t.Fatalf("got %v and %v", doc, err)
		}
	}
	if connections.Load() != 2 {
		t.Errorf("%d connections were made", connections.Load())
	}
}

func TestLateBytesAreNeverTheNextReply(t *testing.T) {
	const reply = "HTTP/1.1 200 OK\r\nContent-Length: 1\r\n\r\n"
	conns := make(chan net.Conn, 2)
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "1") }))
	server.Config.ConnContext = func(ctx context.Context, conn net.Conn) context.Context { conns <- conn; return ctx }
	server.Start()
	defer server.Close()
	client := rest.New(rest.Options{URL: &url.URL{Scheme: "http", Host: server.Listener.Addr().String()}, MaxReplySize: 20})
	defer client.Close()
	for i := range 3 {
		if i == 2 {
			if len(conns) != 1 {
				t.Fatal("a quiet connection was not used again")
			}
			_, _ = io.WriteString(<-conns, reply+"2")
		}
		if doc, err := client.Endpoint(http.MethodGet).Do(t.Context(), &upstreams.Call{Target: "/", Idempotent: true}, upstreams.Attempt{}); err != nil || doc.Root.String() != "1" {
			t.Fatalf("call %d got %v and %v", i, doc, err)
		}
	}
}

func TestCancellingEndsACall(t *testing.T) {
	eachTransport(t, func(t *testing.T, call *upstreams.Call) {
		ctx, cancel := context.WithCancel(t.Context())
		endpoint, _ := rawServer(t, func(*http.Request) (string, bool) { cancel(); return "", false })
		if _, err := endpoint.Do(ctx, call, upstreams.Attempt{}); err == nil || err.Category != errmap.Cancelled {
			t.Errorf("got %v", err)
		}
	})
}

func TestHeadersGoAsGiven(t *testing.T) {
	eachTransport(t, func(t *testing.T, call *upstreams.Call) {
		seen := make(chan *http.Request, 1)
		endpoint, _ := rawServer(t, func(r *http.Request) (string, bool) { seen <- r; return "HTTP/1.1 204 No Content\r\n\r\n", false })
		call.Target, call.Headers = "/a%2Fb//c?x[y]=1", []upstreams.Header{{Name: "cookie", Value: `a="b c"; d`}, {Name: "host", Value: "other"}, {Name: "user-agent", Value: "mine"}}
		if _, err := endpoint.Do(t.Context(), call, upstreams.Attempt{}); err != nil {
			t.Fatal(err)
		}
		if r := <-seen; r.RequestURI != call.Target || r.Host != "other" || r.Header.Get("Cookie") != `a="b c"; d` || len(r.Header["User-Agent"]) != 1 || r.UserAgent() != "mine" {
			t.Errorf("got %s for %s with %v", r.RequestURI, r.Host, r.Header)
		}
	})
}
