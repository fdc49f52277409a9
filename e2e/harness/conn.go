package harness

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"testing"
	"time"
)

// Conn is a connection to a gateway, on which a test writes HTTP by hand.
type Conn struct {
	net.Conn
	t      testing.TB
	reader *bufio.Reader
}

// Dial opens a connection, and sends nothing.
func (g *Gateway) Dial(t testing.TB) *Conn {
	t.Helper()
	conn, err := net.Dial("tcp", g.Address())
	must(t, err)
	t.Cleanup(func() { conn.Close() })
	must(t, conn.SetDeadline(time.Now().Add(patience)))
	return &Conn{conn, t, bufio.NewReader(conn)}
}

// RawPost returns the text of a request for an operation that is plain ASCII.
func RawPost(query string) string {
	body := fmt.Sprintf(`{"query":%q}`, query)
	return fmt.Sprintf("POST /graphql HTTP/1.1\r\nHost: gateway\r\nContent-Type: application/json\r\nContent-Length: %d\r\n\r\n%s", len(body), body)
}

// Send writes text.
func (c *Conn) Send(text string) {
	c.t.Helper()
	_, err := io.WriteString(c, text)
	must(c.t, err)
}

// Receive reads one response.
func (c *Conn) Receive() *Response {
	c.t.Helper()
	answer, err := http.ReadResponse(c.reader, nil)
	must(c.t, err)
	defer answer.Body.Close()
	content, err := io.ReadAll(answer.Body)
	must(c.t, err)
	if answer.Close { // net/http has taken the header out.
		answer.Header.Set("Connection", "close")
	}
	return newResponse(c.t, answer.StatusCode, answer.Header, string(content))
}

// AwaitClose reads until the gateway closes the connection, and returns how
// many bytes that was.
func (c *Conn) AwaitClose() int64 {
	c.t.Helper()
	n, err := io.Copy(io.Discard, c.reader)
	if errors.Is(err, os.ErrDeadlineExceeded) {
		c.t.Fatal("the gateway did not close the connection")
	}
	return n
}
